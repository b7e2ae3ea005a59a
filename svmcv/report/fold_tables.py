"""The tables of `cv` and `nested`: a line for each fold, and then the scores of the whole run."""

from collections.abc import Sequence

from svmcv.jobs.run import Run
from svmcv.report.delimited import Records, whole_run
from svmcv.report.documents import Document
from svmcv.report.page import Fact, Page
from svmcv.report.parts import baseline_fact, copies_facts, show_confusion
from svmcv.report.text import score_text, spread_text
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.copies import Copies
from svmcv.scoring.metrics import ACCURACY, Metric
from svmcv.words import counted

_MAX_FOLDS = 30
Columns = dict[str, Sequence[str]]  # by title


def show_folds(page: Page, run: Run, assessment: Assessment, more: Columns, prefix: str = "") -> None:
    folds = assessment.tested
    if len(folds) > _MAX_FOLDS:
        page.line(f"{len(folds):,} folds are too many to list; --format csv has them all.")
    if not 0 < len(folds) <= _MAX_FOLDS:
        return
    columns: Columns = {}
    if run.experiment.resampling.repeats > 1:
        columns["repeat"] = [str(fold.repeat) for fold in folds]
    columns["fold"] = [str(fold.fold) for fold in folds]
    fixed = len(columns)
    columns |= {"rows": [f"{len(fold.rows):,}" for fold in folds], **more}
    if assessment.scorer.metric is ACCURACY:
        columns["correct"] = [f"{tally.correct:,}" for tally in assessment.tallies]
    for metric in assessment.scorer.metrics:
        columns[prefix + metric.name] = [
            score_text(metric.score(tally), metric) if tally.rows else "empty" for tally in assessment.tallies
        ]
    page.table(list(columns), list(zip(*columns.values(), strict=True)), fixed=fixed)


def show_totals(page: Page, run: Run, assessment: Assessment, copies: Copies, more: list[Fact]) -> None:
    metric, scores = run.scorer.metric, assessment.scores()
    if not assessment.pooled.rows:
        return
    name, value, remark = score_fact(assessment, metric)
    facts = [(f"{name} so far" if run.ending.interrupted else name, value, remark)]
    facts += copies_facts(copies, metric)
    if 1 < len(scores.folds) < assessment.pooled.rows and scores.defined:
        facts.append(("Mean ± sd", spread_text(scores, metric), f"over {counted(len(scores.defined), 'fold')}"))
        if len(scores.folds) > _MAX_FOLDS:
            low, high = (score_text(pick(scores.defined), metric) for pick in (min, max))
            facts.append(("Range", f"{low} to {high}", ""))
    page.line()
    page.facts([*facts, *more, baseline_fact(run)])
    if run.experiment.scoring.confusion:
        show_confusion(page, assessment.pooled, run.data.schema)


def score_fact(assessment: Assessment, metric: Metric) -> Fact:
    scorer, tally, scores = assessment.scorer, assessment.pooled, assessment.scores(metric)
    rows = counted(tally.rows, "prediction" if assessment.tested[-1].repeat > 1 else "row")
    if not scorer.pools(metric):
        remark = f"the mean of {counted(len(scores.defined), 'fold')}" if len(scores.folds) > 1 else f"on {rows}"
    else:
        remark = f"pooled: {tally.correct:,} of {rows}" if metric is ACCURACY else f"pooled over {rows}"
    name = metric.name.upper() if len(metric.name) <= 4 else metric.name.capitalize()
    return scorer.title(metric).replace(metric.name, name, 1), score_text(scores.score, metric), remark


def fold_records(document: Document) -> Records:
    whole = {"pooled": document["score"]} | whole_run(document, "mean", "std", "metric", "baseline", "optimism")
    return [fold | whole for fold in document["folds"]]
