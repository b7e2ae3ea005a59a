"""The report of `nested`."""

from svmcv.jobs.nested import NestedResult
from svmcv.report import classic, documents
from svmcv.report.documents import Document
from svmcv.report.findings import finding_keys
from svmcv.report.fold_tables import Columns, fold_records, show_folds, show_totals
from svmcv.report.page import Fact, Page
from svmcv.report.parts import show_heading
from svmcv.report.show import Report
from svmcv.report.text import score_text
from svmcv.scoring.metrics import Metric
from svmcv.search.space import Space
from svmcv.words import number_text


def inner_search_text(space: Space, inner: int, sample: int | None) -> str:
    rows = f" of a sample of {sample:,} rows" if sample else ""
    return f"{space.strategy} search on {inner} inner folds{rows}{', refined' if space.refine else ''}"


def show_nested(page: Page, result: NestedResult) -> None:
    space, metric = result.space, result.run.scorer.metric
    detail = f"; in each, {inner_search_text(space, result.inner, result.sample)}"
    show_heading(page, result.run, space.fields, detail)
    chosen: Columns = {
        axis.title: [number_text(cell.point[place]) if cell else "" for cell in result.winners]
        for place, axis in enumerate(space.axes)
    }
    chosen["inner"] = [score_text(cell.scores.score, metric) if cell else "" for cell in result.winners]
    show_folds(page, result.run, result.assessment, chosen, "outer ")
    facts = [("Inner scores", score_text(result.inner_mean, metric), "the mean of the searches' best")]
    if result.optimism is not None:
        facts.append(_optimism_fact(result.optimism, metric))
    show_totals(page, result.run, result.assessment, result.evidence, facts)


def _optimism_fact(optimism: float, metric: Metric) -> Fact:
    amount = score_text(optimism, metric, unit=False)
    if optimism < 0 or amount == score_text(0, metric, unit=False):
        return "Optimism", "none", "they looked no better than the outer score"
    return "Optimism", f"{amount} points" if metric.percentage else amount, "how much better they looked"


def nested_document(result: NestedResult) -> Document:
    run = result.run
    document = documents.scored("nested", run, result.space) | documents.assessed(run, result.assessment)
    document["settings"]["splits"]["inner"] = result.inner
    for fold, cell in zip(document["folds"], result.winners, strict=True):
        fold |= documents.coordinates(result.space, cell) | {"inner_score": cell and cell.scores.score}
    return (
        document
        | {"inner_mean": result.inner_mean, "optimism": result.optimism, "sample": result.sample}
        | documents.method_keys(run)
        | documents.copies_keys(result.evidence.copies)
        | finding_keys(result.assessment, result.evidence, run.study.data.schema)
    )


REPORT = Report(
    show_nested, nested_document, fold_records, lambda result: classic.cv_lines(result.run, result.assessment.pooled)
)
