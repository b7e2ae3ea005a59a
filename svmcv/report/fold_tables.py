"""The tables of `cv` and `nested`: a line for each fold, and then the scores of the whole run."""

from collections.abc import Sequence

from svmcv.jobs.cv import CvResult
from svmcv.jobs.nested import NestedResult
from svmcv.report.page import Fact, Page
from svmcv.report.parts import baseline_fact, copies_facts, show_confusion, show_heading
from svmcv.report.text import score_text, spread_text
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.metrics import ACCURACY, Metric
from svmcv.words import counted, number_text

_MAX_FOLDS = 30
Columns = dict[str, Sequence[str]]  # by title


def show_cv(page: Page, result: CvResult) -> None:
    show_heading(page, result.run)
    _show_folds(page, result, {})
    _show_totals(page, result, [])


def show_nested(page: Page, result: NestedResult) -> None:
    space, metric = result.space, result.run.scorer.metric
    detail = f"; in each, {space.strategy} search on {result.inner} inner folds"
    show_heading(page, result.run, [axis.field for axis in space.axes], detail)
    chosen: Columns = {
        axis.title: [number_text(cell.point[place]) if cell else "" for cell in result.winners]
        for place, axis in enumerate(space.axes)
    }
    chosen["inner"] = [score_text(cell.scores.score, metric) if cell else "" for cell in result.winners]
    _show_folds(page, result, chosen, "outer ")
    optimism = score_text(result.optimism, metric, unit=False)
    facts = [
        ("Inner scores", score_text(result.inner_mean, metric), "the mean of the searches' best"),
        ("Optimism", f"{optimism} points" if metric.percentage else optimism, "how much better they looked"),
    ]
    _show_totals(page, result, facts)


def _show_folds(page: Page, result: CvResult | NestedResult, more: Columns, prefix: str = "") -> None:
    assessment = result.assessment
    folds = assessment.tested
    if len(folds) > _MAX_FOLDS:
        page.line(f"{len(folds):,} folds are too many to list; --format csv has them all.")
    if not 0 < len(folds) <= _MAX_FOLDS:
        return
    columns: Columns = {}
    if result.run.experiment.resampling.repeats > 1:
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


def _show_totals(page: Page, result: CvResult | NestedResult, more: list[Fact]) -> None:
    run, assessment = result.run, result.assessment
    metric, scores = run.scorer.metric, assessment.scores()
    if not assessment.pooled.rows:
        return
    name, value, remark = score_fact(assessment, metric)
    facts = [(f"{name} so far" if run.ending.interrupted else name, value, remark)]
    facts += copies_facts(result.copies, metric)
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
