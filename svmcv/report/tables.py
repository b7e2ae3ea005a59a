"""The tables of `cv`, `nested` and `compare`, and the parts that other tables share with them."""

from collections.abc import Sequence

from svmcv.engine.tasks import Status
from svmcv.report.commands import setting_options
from svmcv.report.page import Page
from svmcv.report.text import (
    data_text,
    is_percentage,
    metric_text,
    resampling_text,
    score_text,
    setting_text,
    share_text,
    spread_text,
)
from svmcv.study.compare import CompareResult
from svmcv.study.cv import CvResult
from svmcv.study.final import TrainResult
from svmcv.study.metrics import Metric, Tally
from svmcv.study.nested import NestedResult
from svmcv.study.scores import Baseline, Scores
from svmcv.study.space import SearchSpec
from svmcv.study.study import Run
from svmcv.words import counted, number_text

MAX_FOLDS = 30
_SIGNIFICANCE = 0.05


def show_heading(page: Page, run: Run, spec: SearchSpec | None = None, detail: str = "") -> None:
    page.line(data_text(run.data), "bold")
    searched = [axis.field for axis in spec.axes] if spec else []
    splits = resampling_text(run.request.resampling, run.data.rows)
    page.line(f"{setting_text(run.setting, searched)}; {splits}{detail}")


def status_text(scores: Scores, metric: Metric, *, unit: bool = True) -> str:
    return score_text(scores.score, metric, unit=unit) if scores.status is Status.OK else scores.status.value


def baseline_fact(baseline: Baseline, metric: Metric) -> tuple[str, str, str]:
    return "Baseline", score_text(baseline.score, metric), baseline.how


def show_confusion(page: Page, tally: Tally) -> None:
    classes, rate = tally.classes(), Metric("recall")
    rows = [
        [number_text(label), *(f"{tally.pairs[label, other]:,}" for other in classes)]
        + [score_text(share, rate) for share in (counts.precision, counts.recall)]
        for label, counts in classes.items()
    ]
    page.table(["predicted\nactual", *(f"{number_text(label)}\n" for label in classes), "precision", "recall"], rows)


def show_cv(page: Page, result: CvResult) -> None:
    show_heading(page, result.run)
    _show_folds(page, result, [], [[]] * len(result.assessment.folds))
    _show_totals(page, result, [])


def show_nested(page: Page, result: NestedResult) -> None:
    spec, metric = result.spec, result.run.metric
    show_heading(page, result.run, spec, f"; in each, a {spec.strategy} search on {result.inner} inner folds")
    chosen = [
        [*map(number_text, cell.point), score_text(cell.scores.score, metric)] if cell else [""] * (len(spec.axes) + 1)
        for cell in result.winners
    ]
    _show_folds(page, result, [*(axis.title for axis in spec.axes), "inner"], chosen)
    optimism = score_text(result.optimism, metric, unit=False) + " points" * is_percentage(metric)
    facts = [
        ("Inner scores", score_text(result.inner_mean, metric), "the mean of the searches' best"),
        ("Optimism", optimism, "how much better they looked"),
    ]
    _show_totals(page, result, facts)


def _show_folds(page: Page, result: CvResult | NestedResult, titles: list[str], more: Sequence[list[str]]) -> None:
    metric, folds = result.run.metric, result.assessment.folds
    if len(folds) > MAX_FOLDS:
        page.line(f"{len(folds):,} folds are too many to list; --format csv has them all.")
    elif folds:
        repeated, counts = result.run.request.resampling.repeats > 1, metric.name == "accuracy"
        header = ["repeat"] * repeated + ["fold", "rows", *titles] + ["correct"] * counts
        rows = [
            [str(fold.repeat)] * repeated
            + [str(fold.fold), f"{fold.test_rows:,}", *extra]
            + [f"{fold.correct or 0:,}"] * counts
            + [score_text(fold.score, metric) if fold.test_rows else "empty"]
            for fold, extra in zip(folds, more, strict=True)
        ]
        page.table([*header, ("outer " if titles else "") + metric.name], rows, fixed=1 + repeated)


def _show_totals(page: Page, result: CvResult | NestedResult, more: list[tuple[str, str, str]]) -> None:
    run, tally, scores = result.run, result.assessment.pooled, result.assessment.scores()
    if not tally.rows:
        return
    metric, unit = run.metric, "prediction" if run.request.resampling.repeats > 1 else "row"
    pooled = f"pooled over {counted(tally.rows, unit)}"
    if metric.name == "accuracy":
        pooled = f"pooled: {tally.correct:,} of {counted(tally.rows, unit)}"
    name = metric_text(metric) + " so far" * run.interrupted
    title = name.replace(metric.name, metric.name.upper() if len(metric.name) <= 4 else metric.name.capitalize())
    facts = [(title, score_text(scores.score, metric), pooled)]
    if len(scores.folds) > 1 and len(scores.folds) < tally.rows:
        over = f"over {counted(len(scores.defined), 'fold')}"
        facts.append(("Mean ± sd", spread_text(scores, metric), over))
        if len(scores.folds) > MAX_FOLDS and scores.defined:
            low, high = (score_text(pick(scores.defined), metric) for pick in (min, max))
            facts.append(("Range", f"{low} to {high}", ""))
    page.line()
    page.facts([*facts, *more, baseline_fact(result.baseline, metric)])
    if run.request.scoring.confusion:
        show_confusion(page, tally)


def show_compare(page: Page, result: CompareResult) -> None:
    run, metric = result.run, result.run.metric
    page.line(data_text(run.data), "bold")
    page.line(f"{metric_text(metric)} with untuned settings; {resampling_text(run.request.resampling, run.data.rows)}")
    if shared := setting_options(run.request.setting, ()):
        page.line(f"Given to each model that takes them: {' '.join(shared)}")
    if not result.ranking:
        return
    rows = []
    for rank, entry in enumerate(result.ranking):
        scores, p = entry.scores, entry.p_value
        verdict = "" if p is None else f"{p:.3f}".replace("0.000", "<0.001") + (" *" if p < _SIGNIFICANCE else "  ")
        rows.append(
            [
                entry.name,
                status_text(entry.holdout, metric),
                status_text(scores, metric),
                spread_text(scores, metric),
                "best  " if rank == 0 and scores.score is not None else verdict,
            ]
        )
    header = [
        "model",
        f"{share_text(result.holdout)}\nhold-out",
        "k-fold\npooled",
        "k-fold\nmean ± sd",
        "p against\nthe best",
    ]
    page.table(header, rows, left=1)
    page.line()
    page.line("{} {}, by {}.".format(*baseline_fact(result.baseline, metric)))
    page.line(f"* Differs from the best (corrected paired t-test, p < {_SIGNIFICANCE}).")
    page.line("The settings are untuned, and tuning can change the order: see `svmcv nested`.")


def show_train(page: Page, result: TrainResult) -> None:
    page.line(data_text(result.run.data), "bold")
    page.line(setting_text(result.run.setting))
    scaling = " and the scaling" if result.run.setting.scale else ""
    page.line(f"Wrote {result.path}, with {counted(result.model.support_vectors, 'support vector')}{scaling}.")
