"""The heat map of a search, its best cells fold by fold, and the winner."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import product

from rich.text import Text

from svmcv.jobs.grid import GridResult
from svmcv.jobs.test import TestResult
from svmcv.learners.libsvm.svm import SYMBOLS
from svmcv.report.commands import winner_commands
from svmcv.report.page import Entry, Fact, Page, Title
from svmcv.report.parts import baseline_fact, copies_facts, show_confusion, show_heading
from svmcv.report.text import score_text, spread_text, status_text
from svmcv.scoring.scorer import Scorer
from svmcv.search.search import Cell
from svmcv.search.space import Axis, Space
from svmcv.words import counted, number_text

_MAX_MAP_CELLS = 2500
_MAX_FOLD_COLUMNS = 20
# Best first. Each has its own ink and paper, so it reads on a dark terminal and on a light one.
_HEAT = (
    "color(16) on color(226)",
    "color(16) on color(149)",
    "color(16) on color(72)",
    "color(231) on color(30)",
    "color(231) on color(24)",
    "color(231) on color(53)",
)


def show_grid(page: Page, result: GridResult, top: int) -> None:
    run, space, best = result.run, result.space, result.best
    detail = "" if space.strategy == "grid" else f"; {space.strategy} search"
    show_heading(page, run, [axis.field for axis in space.axes], f"{detail}; {counted(len(result.ranking), 'cell')}")
    if result.ranking and not space.continuous:
        show_map(page, space, run.scorer, result.ranking)
    if best is None:
        return
    _show_best_cells(page, space, run.scorer, result.ranking[:top])
    metric = run.scorer.metric
    title = f"Best {metric.name} so far" if run.ending.interrupted else f"Best {metric.name}"
    facts = [(title, score_text(best.scores.score, metric), f"at {_place_text(space, best)}")]
    facts += [*copies_facts(result.copies, metric), baseline_fact(run)]
    if result.test:
        facts += _test_facts(result.test)
    page.line()
    page.facts(facts)
    if run.experiment.scoring.confusion and result.assessment:
        page.line()
        page.line("The winner in cross-validation")
        show_confusion(page, result.assessment.pooled, run.data.schema)
    if run.experiment.scoring.confusion and result.test:
        page.line()
        page.line("The winner in the test")
        show_confusion(page, result.test.assessment.pooled, result.test.data.schema)
    page.line()
    page.line("To score the winner again, or to train it:")
    for command in winner_commands(result, best).values():
        page.line(command, "bold", wrap=False)


def _place_text(space: Space, cell: Cell) -> str:
    return ", ".join(
        f"{SYMBOLS[axis.field]} = {'2^' if axis.logarithmic else ''}{number_text(at)}"
        for axis, at in zip(space.axes, cell.point, strict=True)
    )


def _test_facts(test: TestResult) -> Iterator[Fact]:
    metric = test.assessment.scorer.metric
    rows = f"on {counted(len(test.data), 'row')} of {test.data.name}"
    yield f"Test {metric.name}", score_text(test.assessment.scores().score, metric), rows
    yield from copies_facts(test.copies, metric)
    yield "Test baseline", score_text(test.baseline, metric), ""


def _caption(scorer: Scorer) -> str:
    metric = scorer.metric
    if metric.percentage:
        return f"{scorer.title(metric)} in %"
    return f"{scorer.title(metric)}, lower is better" if metric.minimised else scorer.title(metric)


def show_map(page: Page, space: Space, scorer: Scorer, ranking: Sequence[Cell]) -> None:
    """Each cell's score at its place. `ranking` has the cells that have finished, best first."""
    metric = scorer.metric
    page.line()
    if space.cells > _MAX_MAP_CELLS:
        page.line("The grid is too large to show. See it with --plot, or --format csv.")
        return
    cells = {cell.point: cell for cell in ranking}
    losses = [metric.loss(cell.scores.score) for cell in ranking if cell.scores.score is not None]

    def entry(place: dict[Axis, float]) -> Entry:
        if (cell := cells.get(tuple(place[axis] for axis in space.axes))) is None:
            return "·"
        if cell.scores.score is None:
            return status_text(cell.scores, metric).replace("undefined", "undef.")
        # By rank, and finest near the top, because a few hopeless cells would flatten a linear scale.
        rank = bisect_left(losses, metric.loss(cell.scores.score)) / len(losses)
        text, style = score_text(cell.scores.score, metric, unit=False), _HEAT[int(rank**0.6 * len(_HEAT))]
        return Text(f"*{text}", f"{style} bold") if cell is ranking[0] else Text(text, style)

    page.line(f"{'Pooled' if scorer.pools(metric) else 'Mean'} {_caption(scorer)}; * marks the best")
    down, across, layers = space.layout()
    if across is None:
        page.table([down.title, metric.name], [[number_text(at), entry({down: at})] for at in down.steps.values()])
        return
    ticks = across.steps.values()
    header = [(across.title, down.title), *((number_text(tick), "") for tick in ticks)]
    for layer in product(*(axis.steps.values() for axis in layers)):
        place = dict(zip(layers, layer, strict=True))
        if place:
            page.line()
            page.line(", ".join(f"{axis.title} = {number_text(at)}" for axis, at in place.items()))
        rows = [
            [number_text(at), *(entry({down: at, across: tick, **place}) for tick in ticks)]
            for at in down.steps.values()
        ]
        page.table(header, rows, gap=1)


def _show_best_cells(page: Page, space: Space, scorer: Scorer, cells: Sequence[Cell]) -> None:
    metric, folds = scorer.metric, len(cells[0].scores.folds)
    columns: dict[Title, list[str]] = {
        axis.title: [number_text(cell.point[place]) for cell in cells] for place, axis in enumerate(space.axes)
    }
    columns["pooled" if scorer.pools(metric) else "mean"] = [status_text(c.scores, metric, unit=False) for c in cells]
    if folds > 1 and cells[0].scores.defined:
        columns["mean ± sd"] = [spread_text(cell.scores, metric, unit=False) for cell in cells]
    for fold in range(folds if 1 < folds <= _MAX_FOLD_COLUMNS else 0):
        columns[f"fold {fold + 1}"] = [
            score_text(cell.scores.folds[fold], metric, unit=False) if cell.scores.folds else "" for cell in cells
        ]
    page.line()
    page.line(f"The best {counted(len(cells), 'cell')}, {_caption(scorer)}")
    page.table(list(columns), list(zip(*columns.values(), strict=True)), fixed=len(space.axes))
