"""The report of `compare`."""

from collections import Counter
from collections.abc import Callable

from svmcv.jobs.compare import ComparedModel, CompareResult
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.spelling import plain_values, setting_options
from svmcv.report import documents, findings
from svmcv.report.delimited import Records, whole_run
from svmcv.report.documents import Document
from svmcv.report.fold_tables import score_is_mean
from svmcv.report.nested import inner_search_text
from svmcv.report.page import Page, Title
from svmcv.report.parts import baseline_facts, show_data, show_deciding, show_recipe
from svmcv.report.show import Report
from svmcv.report.text import (
    p_text,
    place_text,
    score_text,
    share_text,
    solver_text,
    splits_text,
    spread_text,
    status_text,
)
from svmcv.resampling.run import Run
from svmcv.scoring.metrics import Metric
from svmcv.scoring.significance import SIGNIFICANCE
from svmcv.search.cell import winner


def show_compare(page: Page, result: CompareResult) -> None:
    run, ranking = result.run, result.ranking
    _show_heading(page, result)
    if not ranking:
        return
    columns = _columns(result)
    page.table(list(columns), list(zip(*columns.values(), strict=True)), left=1)
    page.line()
    for fact in baseline_facts(run):
        page.line("{} {}, by {}.".format(*fact))
    if any(each.p_value is not None and each.p_value < SIGNIFICANCE for each in ranking):
        page.line(f"* Differs from the best (corrected paired t-test, p < {SIGNIFICANCE}).")
    for each in ranking:
        _show_usual_winner(page, each)
    if not run.scorer.folds_carry(run.scorer.metric):
        page.line(f"These folds are too small to have a {run.scorer.metric.name} each, so the models are not tested.")
    if any(each.needs_tuning for each in ranking):
        page.line("An SVM depends on C and γ, so one that loses untuned is not tested: add --tune.")
    elif not result.tuning:
        page.line("The settings are untuned, and tuning can change the order: add --tune.")
    elif untuned := [each.name for each in ranking if not each.folds.procedure.space]:
        page.line(f"Not tuned: {', '.join(untuned)}.")
    findings.show_selected(page, findings.selected_in(ranking[0].folds.assessment, run.study.data.schema))


def _show_heading(page: Page, result: CompareResult) -> None:
    run = result.run
    tuned = next((each.folds.procedure for each in result.ranking if each.folds.procedure.space), None)
    title = run.scorer.title(run.scorer.metric)
    is_table = bool(run.study.data.schema.columns)
    show_data(page, run.study.summary)
    if tuned and tuned.space and tuned.inner:
        search = inner_search_text(tuned.space, tuned.inner, tuned.sample)
        page.line(f"{title}; {splits_text(run)}{solver_text(run.study)}; in each, the SVMs are tuned by {search}")
    else:
        page.line(f"{title}; {splits_text(run)}{solver_text(run.study)}")
    given = run.study.svm if "gamma" in run.study.experiment.model.given else run.study.svm._replace(gamma=0.0)
    show_recipe(page, run.study.recipe if is_table else ())
    if shared := setting_options(given, () if is_table else run.study.recipe, run.study.data.schema):
        page.line(f"Given to each model that takes them: {' '.join(shared)}")
    show_deciding(page, run.study.data.schema, run.scorer.threshold)


def _columns(result: CompareResult) -> dict[Title, list[str]]:
    ranking = result.ranking
    scorer = result.run.scorer
    metric = result.run.scorer.metric
    scoring = result.run.study.experiment.scoring

    def column(entry: Callable[[ComparedModel], str]) -> list[str]:
        return list(map(entry, ranking))

    def intervals(of: Metric) -> list[str]:
        return column(
            lambda each: findings.interval_text(
                each.evidence.intervals and each.evidence.intervals.by_metric[of.name], of
            )
        )

    score_title = "k-fold", "pooled" if scorer.pools(metric) else "mean"
    columns: dict[Title, list[str]] = {
        "model": column(lambda each: each.name),
        (share_text(result.holdout), "hold-out"): column(lambda each: status_text(each.holdout, metric)),
        score_title: column(lambda each: status_text(each.scores, metric)),
        ("k-fold", "mean ± sd"): column(lambda each: spread_text(each.scores, metric)),
        ("p against", "the best"): column(lambda each: _against_best(each, is_first=each is ranking[0])),
    }
    if not scorer.folds_carry(metric):
        del columns["k-fold", "mean ± sd"]
    elif all(score_is_mean(each.scores, metric) for each in ranking):
        del columns[score_title]
    if not scorer.folds_carry(metric) or len(ranking) == 1:
        del columns["p against", "the best"]
    if any(each.evidence.copies and each.evidence.copies.moves for each in ranking):
        columns["without", "copies"] = column(
            lambda each: score_text(each.evidence.copies and each.evidence.copies.score_without, metric)
        )
    if scoring.interval:
        columns["k-fold", "95% interval"] = intervals(metric)
    if scoring.permutations:
        tests = (each.evidence.permutations for each in ranking)
        columns["p against", "chance"] = [p_text(test.p_value) if test else "" for test in tests]
    for other in scorer.metrics[1:]:
        columns["k-fold", other.name] = [status_text(each.folds.assessment.scores(other), other) for each in ranking]
        if scoring.interval:
            columns[other.name, "95% interval"] = intervals(other)
    return columns


def _against_best(model: ComparedModel, *, is_first: bool) -> str:
    if is_first and model.scores.score is not None:
        return "best  "
    if (p := model.p_value) is None:
        return "untuned  " if model.needs_tuning else ""
    return p_text(p) + (" *" if p < SIGNIFICANCE else "  ")


def _show_usual_winner(page: Page, model: ComparedModel) -> None:
    points = Counter(cell.point for cell in map(winner, model.folds.rankings) if cell)
    if points and (space := model.folds.procedure.space):
        [(point, count)] = points.most_common(1)
        page.line(f"{model.name} chose {place_text(space, point)} in {count:,} of {points.total():,} folds.")


def _model(model: ComparedModel, run: Run) -> Document:
    (learner, recipe), space, schema = model.folds.procedure.setting, model.folds.procedure.space, run.study.data.schema
    settings = plain_values(learner, recipe, schema) if isinstance(learner, Svm) else None
    return {
        "name": model.name,
        "status": model.scores.verdict.status,
        "holdout": model.holdout.score,
        **documents.score_keys(model.scores),
        "p_value": model.p_value,
        "folds": list(model.scores.folds),
        "settings": settings and settings | documents.search_keys(run, space),
        **documents.copies_keys(model.evidence.copies),
        **findings.finding_keys(model.folds.assessment, model.evidence, schema),
        **({"winners": [documents.coordinates(space, winner(each)) for each in model.folds.rankings]} if space else {}),
    }


def compare_document(result: CompareResult) -> Document:
    run = result.run
    document = documents.scored("compare", result.run)
    document["settings"]["splits"]["holdout"] = result.holdout
    if result.tuning:
        document["settings"]["splits"]["inner"] = result.tuning.inner
    document |= {"models": [_model(each, run) for each in result.ranking]} | documents.method_keys(run)
    return document | {"tuned": bool(result.tuning)} | ({"groups": list(run.fold_names)} if run.fold_names else {})


def model_records(document: Document) -> Records:
    whole = whole_run(document, "metric", "baseline")
    return [model | whole | findings.finding_columns(model) for model in document["models"]]


REPORT = Report(show_compare, compare_document, model_records)
