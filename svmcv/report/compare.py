"""The report of `compare`."""

from svmcv.data.schema import Schema
from svmcv.jobs.compare import CompareResult, Contender
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.spelling import plain_values, setting_options
from svmcv.report import documents
from svmcv.report.delimited import Records, whole_run
from svmcv.report.documents import Document
from svmcv.report.page import Page, Title
from svmcv.report.parts import baseline_fact, show_recipe
from svmcv.report.show import Report
from svmcv.report.text import data_text, score_text, share_text, splits_text, spread_text, status_text

_SIGNIFICANCE = 0.05


def show_compare(page: Page, result: CompareResult) -> None:
    run, ranking = result.run, result.ranking
    scorer, metric = run.scorer, run.scorer.metric
    page.line(data_text(run.data), "bold")
    page.line(f"{scorer.title(metric)} with untuned settings; {splits_text(run)}")
    given = run.svm if "gamma" in run.experiment.model.given else run.svm._replace(gamma=0.0)
    is_table = bool(run.data.schema.columns)
    show_recipe(page, run.recipe if is_table else ())
    if shared := setting_options(given, () if is_table else run.recipe, run.data.schema):
        page.line(f"Given to each model that takes them: {' '.join(shared)}")
    if not ranking:
        return
    columns: dict[Title, list[str]] = {
        "model": [each.name for each in ranking],
        (share_text(result.holdout), "hold-out"): [status_text(each.holdout, metric) for each in ranking],
        ("k-fold", "pooled" if scorer.pools(metric) else "mean"): [
            status_text(each.scores, metric) for each in ranking
        ],
        ("k-fold", "mean ± sd"): [spread_text(each.scores, metric) for each in ranking],
        ("p against", "the best"): [_p_text(each, is_first=each is ranking[0]) for each in ranking],
    }
    if any(each.copies.moves for each in ranking):
        columns["without", "copies"] = [score_text(each.copies.score_without, metric) for each in ranking]
    page.table(list(columns), list(zip(*columns.values(), strict=True)), left=1)
    page.line()
    page.line("{} {}, by {}.".format(*baseline_fact(run)))
    if any(each.p_value is not None and each.p_value < _SIGNIFICANCE for each in ranking):
        page.line(f"* Differs from the best (corrected paired t-test, p < {_SIGNIFICANCE}).")
    page.line("The settings are untuned, and tuning can change the order: see `svmcv nested`.")


def _p_text(contender: Contender, *, is_first: bool) -> str:
    if is_first and contender.scores.score is not None:
        return "best  "
    if (p := contender.p_value) is None:
        return ""
    return f"{p:.3f}".replace("0.000", "<0.001") + (" *" if p < _SIGNIFICANCE else "  ")


def _contender(contender: Contender, schema: Schema) -> Document:
    learner, recipe = contender.setting
    return {
        "name": contender.name,
        "status": contender.scores.verdict.status,
        "holdout": contender.holdout.score,
        **documents.score_keys(contender.scores),
        "p_value": contender.p_value,
        "folds": list(contender.scores.folds),
        "settings": plain_values(learner, recipe, schema) if isinstance(learner, Svm) else None,
        **documents.copies_keys(contender.copies),
    }


def compare_document(result: CompareResult) -> Document:
    document = documents.scored("compare", result.run)
    document["settings"]["splits"]["holdout"] = result.holdout
    return (
        document
        | {"models": [_contender(each, result.run.data.schema) for each in result.ranking]}
        | documents.method_keys(result.run)
    )


def model_records(document: Document) -> Records:
    return [model | whole_run(document, "metric", "baseline") for model in document["models"]]


REPORT = Report(show_compare, compare_document, model_records)
