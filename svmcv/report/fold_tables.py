"""The tables of `cv` and `nested`: a line for each fold, and then the scores of the whole run."""

from collections.abc import Iterator, Sequence

from svmcv.report import findings
from svmcv.report.delimited import Records, whole_run
from svmcv.report.documents import Document
from svmcv.report.page import Fact, Page
from svmcv.report.parts import baseline_facts, copies_facts, show_confusion
from svmcv.report.text import fold_titles, score_text, spread_text, status_text
from svmcv.resampling.evidence import Evidence
from svmcv.resampling.run import Run
from svmcv.scoring.assessment import Assessment, MetricScores
from svmcv.scoring.metrics import ACCURACY, Metric
from svmcv.words import counted, figure_text

_MAX_FOLDS = 30
Columns = dict[str, Sequence[str]]  # by title


def show_folds(page: Page, run: Run, assessment: Assessment, more: Columns, prefix: str = "") -> None:
    folds = assessment.tested
    if len(folds) > _MAX_FOLDS:
        page.line(f"{len(folds):,} folds are too many to list; --format csv has them all.")
    is_only_the_total = run.division.folds == 1 and not more
    if is_only_the_total or not 0 < len(folds) <= _MAX_FOLDS:
        return
    columns: Columns = {}
    if run.study.experiment.resampling.repeats > 1:
        columns["repeat"] = [str(fold.repeat) for fold in folds]
    titles = fold_titles(run, [fold.fold for fold in folds])
    columns["group" if run.fold_names else "fold"] = [titles[place] for place in range(len(folds))]
    fixed = len(columns)
    columns |= {"rows": [f"{len(fold.rows):,}" for fold in folds], **more}
    if assessment.scorer.tunes_threshold:
        columns["threshold"] = ["" if fold.threshold is None else figure_text(fold.threshold) for fold in folds]
    if assessment.scorer.metric is ACCURACY:
        columns["correct"] = [f"{tally.correct:,}" for tally in assessment.tallies]
    for metric in assessment.scorer.metrics:
        columns[prefix + metric.name] = [
            score_text(metric.score(tally), metric) if tally.rows else "empty" for tally in assessment.tallies
        ]
    rows = list(zip(*columns.values(), strict=True))
    page.table(list(columns), [rows[place] for place in titles], fixed=fixed, left=1 if run.fold_names else 0)


def show_totals(page: Page, run: Run, assessment: Assessment, evidence: Evidence, more: list[Fact]) -> None:
    metric = run.scorer.metric
    scores = assessment.scores()
    if not assessment.pooled.rows:
        return
    name = findings.metric_title(assessment, metric) + (
        " so far" if run.ending.interrupted and not run.ending.has_scored else ""
    )
    facts = [(name, score_text(scores.score, metric), findings.how_pooled(assessment, metric))]
    facts += [*findings.interval_facts(evidence, metric), *copies_facts(evidence.copies, metric)]
    if 1 < len(scores.folds) < assessment.pooled.rows and scores.defined:
        facts += _spread_facts(scores, metric)
        if len(scores.folds) > _MAX_FOLDS:
            low, high = (score_text(pick(scores.defined), metric) for pick in (min, max))
            facts.append(("Range", f"{low} to {high}", ""))
    facts += [*more, *baseline_facts(run), *findings.permutation_facts(evidence)]
    page.line()
    page.facts([*facts, *findings.other_metric_facts(assessment, evidence), *findings.threshold_facts(assessment)])
    findings.show_selected(page, findings.selected_in(assessment, run.study.data.schema))
    if run.study.experiment.scoring.confusion:
        show_confusion(page, assessment.pooled, run.study.data.schema)


def _spread_facts(scores: MetricScores, metric: Metric) -> Iterator[Fact]:
    """How the folds' scores vary. Their mean is shown only where it reads otherwise than the score."""
    spread, folds = spread_text(scores, metric), counted(len(scores.defined), "fold")
    if not score_is_mean(scores, metric):
        yield "Mean ± sd", spread, f"over {folds}"
    elif scores.std is not None:
        yield "Spread", spread[spread.index("±") :], f"the sd of {folds}"


def score_is_mean(scores: MetricScores, metric: Metric) -> bool:
    """Whether the score and the folds' mean read alike, so that one can stand for both."""
    return scores.mean is not None and score_text(scores.mean, metric) == status_text(scores, metric)


def fold_records(document: Document) -> Records:
    whole = {"pooled": document["score"]} | whole_run(document, "mean", "std", "metric", "baseline", "optimism")
    later = ("group", "threshold")  # new columns come after the old ones
    return [
        {key: value for key, value in fold.items() if key not in later}
        | whole
        | {key: fold[key] for key in later if key in fold}
        | findings.finding_columns(fold)
        | findings.finding_columns(document, "pooled_")
        | whole_run(document, "last_label_baseline")
        for fold in document["folds"]
    ]
