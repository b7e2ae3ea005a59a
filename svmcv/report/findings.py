"""What stands beside a score, in a table and in JSON: other metrics, intervals, shuffles, and what was selected."""

from collections.abc import Iterator, Sequence

from svmcv.data.schema import Schema
from svmcv.report.documents import Document
from svmcv.report.page import Fact, Page
from svmcv.report.text import p_text, score_text
from svmcv.resampling.evidence import Evidence
from svmcv.resampling.interval import Interval
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.metrics import ACCURACY, Metric
from svmcv.scoring.selection import SelectedFeature, selection_shares
from svmcv.words import counted, figure_text, listed

_SHOWN_FEATURES = 10


def metric_title(assessment: Assessment, metric: Metric) -> str:
    return assessment.scorer.title(metric).replace(metric.name, metric.title, 1)


def how_pooled(assessment: Assessment, metric: Metric) -> str:
    tally = assessment.pooled
    scores = assessment.scores(metric)
    rows = counted(tally.rows, "prediction" if assessment.tested[-1].repeat > 1 else "row")
    if not assessment.scorer.pools(metric):
        return f"the mean of {counted(len(scores.defined), 'fold')}" if len(scores.folds) > 1 else f"on {rows}"
    return f"pooled: {tally.correct:,} of {rows}" if metric is ACCURACY else f"pooled over {rows}"


def interval_text(interval: Interval | None, metric: Metric) -> str:
    return " to ".join(score_text(end, metric) for end in interval) if interval else "undefined"


def interval_facts(evidence: Evidence, metric: Metric) -> Iterator[Fact]:
    if evidence.intervals:
        how = f"by bootstrap of {evidence.intervals.units}" if evidence.intervals.units else "by bootstrap"
        yield "95% interval", interval_text(evidence.interval(metric), metric), how


def other_metric_facts(assessment: Assessment, evidence: Evidence, prefix: str = "") -> Iterator[Fact]:
    for metric in assessment.scorer.metrics[1:]:
        title = f"{prefix} {assessment.scorer.title(metric)}" if prefix else metric_title(assessment, metric)
        remark = "" if assessment.scorer.pools(metric) else how_pooled(assessment, metric)
        if evidence.intervals:
            remark = f"95% interval {interval_text(evidence.interval(metric), metric)}"
        yield title, score_text(assessment.scores(metric).score, metric), remark


def permutation_facts(evidence: Evidence) -> Iterator[Fact]:
    if found := evidence.permutations:
        remark = f"{found.as_good:,} of {counted(found.counted, 'shuffle')} scored as well"
        yield "p against chance", p_text(found.p_value), remark if found.scores else "the score is undefined"


def threshold_facts(assessment: Assessment) -> Iterator[Fact]:
    """The lines about the threshold, where each fold has tuned its own."""
    if assessment.scorer.tunes_threshold and assessment.threshold is not None:
        yield "Threshold", figure_text(assessment.threshold), "the middle one of the folds'"


def selected_in(assessment: Assessment | None, schema: Schema) -> list[SelectedFeature]:
    return selection_shares((fold.recipe for fold in assessment.tested), schema) if assessment else []


def show_selected(page: Page, selected: Sequence[SelectedFeature]) -> None:
    if not selected:
        return
    always = sum(each.share == 1 for each in selected)
    shown = [f"{each.feature} ({each.share:.0%})" for each in selected]
    page.line()
    page.line(f"Of the {counted(len(selected), 'feature')} that were selected, {always:,} were in every fold.")
    more = " --format json has them all." if len(selected) > _SHOWN_FEATURES else ""
    page.line(f"Most often: {listed(shown, _SHOWN_FEATURES)}.{more}")


def all_scores(assessment: Assessment) -> Document:
    return {metric.name: assessment.scores(metric).score for metric in assessment.scorer.metrics}


def finding_keys(assessment: Assessment, evidence: Evidence, schema: Schema) -> Document:
    """Apart from `scores`, each key is there only if its option was given."""
    document: Document = {"scores": all_scores(assessment)}
    if evidence.intervals:
        intervals = {name: interval and list(interval) for name, interval in evidence.intervals.by_metric.items()}
        document |= {"interval": intervals[assessment.scorer.metric.name], "intervals": intervals}
    if found := evidence.permutations:
        document["permutations"] = {"p_value": found.p_value, "scores": list(found.scores)}
    if assessment.threshold is not None:
        document["threshold"] = assessment.threshold
    if selected := selected_in(assessment, schema):
        document["selected"] = [each._asdict() for each in selected]
    return document


def finding_columns(document: Document, prefix: str = "") -> Document:
    """The findings as columns of a CSV."""
    columns = {f"{prefix}{name}": score for name, score in list((document.get("scores") or {}).items())[1:]}
    if "interval" in document:
        columns |= zip((f"{prefix}interval_low", f"{prefix}interval_high"), document["interval"] or (), strict=False)
    if "permutations" in document:
        columns["permutation_p_value"] = document["permutations"]["p_value"]
    return columns
