"""The report of `grid`: the heat map, the best cells fold by fold, and the winner."""

from collections.abc import Iterator, Sequence

from svmcv.jobs.grid import GridResult
from svmcv.learners.setting import Setting
from svmcv.models.held_out import TestResult
from svmcv.report import documents, findings
from svmcv.report.commands import winner_commands
from svmcv.report.delimited import Records, whole_run
from svmcv.report.documents import Document
from svmcv.report.fold_tables import score_is_mean
from svmcv.report.heat_map import caption, show_map
from svmcv.report.page import Fact, Page, Title
from svmcv.report.parts import baseline_facts, copies_facts, show_confusion, show_heading
from svmcv.report.show import Report
from svmcv.report.text import fold_titles, place_text, score_text, spread_text, status_text
from svmcv.resampling.run import Run
from svmcv.search.cell import Cell
from svmcv.search.space import Space
from svmcv.words import counted, number_text

_MAX_FOLD_COLUMNS = 20


def show_grid(page: Page, result: GridResult, top: int, model_path: str | None) -> None:
    run = result.run
    space = result.space
    best = result.best
    detail = "" if space.strategy == "grid" else f"; {space.strategy} search"
    detail += "; refined" if space.refine else ""
    show_heading(page, run, space.fields, f"{detail}; {counted(len(result.ranking), 'cell')}")
    if result.ranking and not space.continuous:
        show_map(page, space, run.scorer, result.ranking)
    if best is None:
        return
    _show_best_cells(page, space, run, result.ranking[:top])
    metric = run.scorer.metric
    title = f"Best {metric.name} so far" if run.ending.interrupted or run.ending.out_of_time else f"Best {metric.name}"
    is_sampled = run.split_rows < run.study.summary.rows
    facts = [
        (
            title,
            score_text(best.scores.score, metric),
            f"at {place_text(space, best.point)}{', on the sample' if is_sampled else ''}",
        )
    ]
    if run.scorer.tunes_threshold and best.scores.threshold is not None:
        facts.append(
            ("Threshold", number_text(best.scores.threshold), f"the best for {run.scorer.threshold_metric.name}")
        )
    facts += [
        *copies_facts(result.evidence.copies, metric),
        *baseline_facts(run),
        *findings.permutation_facts(result.evidence),
    ]
    if result.assessment:
        facts += findings.other_metric_facts(result.assessment, result.evidence)
    if result.test:
        facts += _test_facts(result.test)
    page.line()
    page.facts(facts)
    findings.show_selected(page, findings.selected_in(result.assessment, run.study.data.schema))
    if run.study.experiment.scoring.confusion and result.assessment:
        page.line()
        page.line("The winner in cross-validation")
        show_confusion(page, result.assessment.pooled, run.study.data.schema)
    if run.study.experiment.scoring.confusion and result.test:
        page.line()
        page.line("The winner in the test")
        show_confusion(page, result.test.assessment.pooled, result.test.data.schema)
    page.line()
    commands = _commands(result, best)
    again = f"score the winner {'on all rows' if is_sampled else 'again'}"
    if result.model and model_path:
        page.line(f"The model in {model_path} is the winner, trained on all rows. To {again}:")
        del commands["train"]
    else:
        page.line(f"To {again}, or to train it:")
    for command in commands.values():
        page.line(command, "bold", wrap=False)


def _commands(result: GridResult, best: Cell) -> dict[str, str]:
    winner = Setting(best.svm, result.run.study.recipe)
    return winner_commands(result.run, winner, best.scores.threshold, result.space.fields)


def _test_facts(test: TestResult) -> Iterator[Fact]:
    metric = test.assessment.scorer.metric
    rows = f"on {counted(len(test.data), 'row')} of {test.data.name}"
    yield f"Test {metric.name}", score_text(test.assessment.scores().score, metric), rows
    yield from findings.interval_facts(test.evidence, metric)
    yield from copies_facts(test.evidence.copies, metric)
    yield "Test baseline", score_text(test.baseline.score, metric), ""
    yield from findings.other_metric_facts(test.assessment, test.evidence, "Test")


def _show_best_cells(page: Page, space: Space, run: Run, cells: Sequence[Cell]) -> None:
    scorer = run.scorer
    metric = run.scorer.metric
    folds = len(cells[0].scores.folds)
    columns: dict[Title, list[str]] = {
        axis.title: [number_text(cell.point[place]) for cell in cells] for place, axis in enumerate(space.axes)
    }
    has_spread = folds > 1 and bool(cells[0].scores.defined)
    if not (has_spread and all(score_is_mean(cell.scores, metric) for cell in cells)):
        title = "pooled" if scorer.pools(metric) else "mean"
        columns[title] = [status_text(cell.scores, metric, unit=False) for cell in cells]
    if has_spread:
        columns["mean ± sd"] = [spread_text(cell.scores, metric, unit=False) for cell in cells]
    for fold, title in fold_titles(run, range(1, folds + 1) if 1 < folds <= _MAX_FOLD_COLUMNS else ()).items():
        columns[("group", title) if run.fold_names else f"fold {title}"] = [
            score_text(cell.scores.folds[fold], metric, unit=False) if cell.scores.folds else "" for cell in cells
        ]
    page.line()
    subject = "cell" if len(cells) == 1 else counted(len(cells), "cell")
    page.line(f"The best {subject}, {caption(scorer)}")
    page.table(list(columns), list(zip(*columns.values(), strict=True)), fixed=len(space.axes))


def cell_document(space: Space, cell: Cell) -> Document:
    verdict = cell.scores.verdict
    state = {"status": verdict.status, "reason": verdict.reason or None, "iteration_limit": verdict.capped}
    return (
        documents.coordinates(space, cell)
        | state
        | documents.score_keys(cell.scores)
        | {"folds": list(cell.scores.folds)}
        | ({} if cell.scores.threshold is None else {"threshold": cell.scores.threshold})
    )


def test_document(run: Run, test: TestResult) -> Document:
    return {
        "name": test.data.name,
        "rows": len(test.data),
        "score": test.assessment.scores().score,
        "baseline": test.baseline.score,
        **documents.confusion_if_asked(run, test.assessment, test.data.schema),
        **documents.copies_keys(test.evidence.copies),
        **findings.finding_keys(test.assessment, test.evidence, run.study.data.schema),
    }


def grid_document(result: GridResult) -> Document:
    run = result.run
    space = result.space
    best = result.best
    document = documents.scored("grid", run, space) | {
        "cells": [cell_document(space, cell) for cell in sorted(result.ranking, key=lambda cell: cell.point)],
        "best": best and cell_document(space, best),
        "commands": best and _commands(result, best),
        **documents.confusion_if_asked(run, result.assessment, run.study.data.schema),
    }
    if test := result.test:
        document["test"] = test_document(run, test)
    found: Document = {"scores": best and {run.scorer.metric.name: best.scores.score}}
    if best and best.scores.threshold is not None:
        found["threshold"] = best.scores.threshold
    if result.assessment:
        found |= findings.finding_keys(result.assessment, result.evidence, run.study.data.schema)
    if run.fold_names:
        found["groups"] = list(run.fold_names)
    return (
        document
        | {"sample": run.split_rows if run.split_rows < run.study.summary.rows else None}
        | documents.method_keys(run)
        | documents.copies_keys(result.evidence.copies)
        | found
    )


def grid_lines(result: GridResult) -> Iterator[str]:
    """A cell without a score has no line, and an unfinished search has no last line."""
    axes = result.space.axes

    def rate(score: float | None) -> float:
        return float(f"{(score or 0) * (1 if result.run.scorer.metric.regression else 100):g}")

    for cell in sorted(result.ranking, key=lambda cell: cell.point):
        if cell.scores.score is not None:
            place = " ".join(f"{axis.key}={number_text(at)}" for axis, at in zip(axes, cell.point, strict=True))
            yield f"{place} rate={rate(cell.scores.score)}"
    if (best := result.best) and not result.run.ending.interrupted:
        yield " ".join(map(str, [*(getattr(best.svm, axis.field) for axis in axes), rate(best.scores.score)]))


def cell_records(document: Document) -> Records:
    test = {"test": document["test"]["score"]} if "test" in document else {}
    test |= findings.finding_columns(document) | findings.finding_columns(document.get("test", {}), "test_")
    whole = whole_run(document, "metric", "baseline")
    best = document["best"]
    return [cell | whole | {"best": cell == best} | (test if cell == best else {}) for cell in document["cells"]]


def grid_report(top: int, model_path: str | None) -> Report[GridResult]:
    """The report of a search: the map, the `top` cells fold by fold, and where --refit has put the model."""
    return Report(
        lambda page, result: show_grid(page, result, top, model_path), grid_document, cell_records, grid_lines
    )
