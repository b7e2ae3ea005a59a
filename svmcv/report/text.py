"""Users' text, scores and splits as a person reads them."""

import math
import re
from collections.abc import Sequence

from svmcv.data.schema import Schema
from svmcv.data.summary import Summary
from svmcv.learners.libsvm.svm import SYMBOLS
from svmcv.learners.threshold import Threshold
from svmcv.resampling.run import Run
from svmcv.scoring.assessment import MetricScores
from svmcv.scoring.metrics import Metric
from svmcv.search.space import Point, Space
from svmcv.settings import EngineName
from svmcv.study.study import Study
from svmcv.words import SHOWN_DIGITS, counted, figure_text, listed, number_text


def score_text(score: float | None, metric: Metric, *, unit: bool = True) -> str:
    if score is None:
        return "undefined"
    if metric.percentage:
        return f"{100 * score:z.2f}%" if unit else f"{100 * score:z.2f}"
    return figure_text(score, keep_zeros=True) if metric.minimised or abs(score) >= 100 else f"{score:z.4f}"


def p_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def place_text(space: Space, point: Point) -> str:
    return ", ".join(
        f"{SYMBOLS[axis.field]} = {'2^' if axis.logarithmic else ''}{number_text(at)}"
        for axis, at in zip(space.axes, point, strict=True)
    )


def fold_titles(run: Run, folds: Sequence[int]) -> dict[int, str]:
    """What these folds are called, by their places, in the order in which to show them."""
    if not run.fold_names:
        return dict(enumerate(map(str, folds)))
    titles = enumerate(run.fold_names[fold - 1] for fold in folds)
    # So that site2 comes before site10.
    return dict(sorted(titles, key=lambda item: re.sub(r"\d+", lambda digits: digits[0].zfill(20), item[1])))


def deciding_text(schema: Schema, threshold: Threshold | None) -> list[str]:
    """How a model's answers become classes, where that is not LIBSVM's own way."""
    parts = []
    if schema.normal is not None:
        name = schema._replace(normal=None).class_text(schema.normal)
        parts.append(f"trained on class {name} alone{'' if schema.classes else ' (now +1; outliers are -1)'}")
    if threshold:
        reading = "probability" if threshold.of_probability else "decision value"
        value = "a tuned threshold" if threshold.value is None else threshold.text
        parts.append(f"class {schema.class_word(threshold.positive)} where its {reading} is above {value}")
    return parts


def status_text(scores: MetricScores, metric: Metric, *, unit: bool = True) -> str:
    """The score, or why there is none."""
    return score_text(scores.score, metric, unit=unit) if scores.verdict.ok else scores.verdict.status.value


def spread_text(scores: MetricScores, metric: Metric, *, unit: bool = True) -> str:
    """The folds' mean and deviation, and how many folds that is if some have no score."""
    if not (scores.folds and scores.folds_carry_it):
        return ""
    text = score_text(scores.mean, metric, unit=unit)
    if scores.std is not None:
        text += f" ± {_beside(scores.std, scores.mean or 0, metric)}"
    if 0 < len(scores.defined) < len(scores.folds):
        text += f" ({len(scores.defined):,} of {len(scores.folds):,})"
    return text


def _beside(deviation: float, mean: float, metric: Metric) -> str:
    """An error's deviation ends at the same decimal place as its mean, but keeps two digits."""
    if not (metric.minimised and 0 < deviation < mean):
        return score_text(deviation, metric, unit=False)
    fewer = math.floor(math.log10(mean)) - math.floor(math.log10(deviation))
    return figure_text(deviation, max(SHOWN_DIGITS - fewer, 2), keep_zeros=True)


def data_text(data: Summary) -> str:
    classes = f", {counted(data.classes, 'class')}" if data.classes else ""
    if data.schema.label is not None:
        classes += f" of {data.schema.label}" if classes else f", to predict {data.schema.label}"
    spelled = f" ({listed(data.no_label, 4)})" if data.no_label else ""
    left_out = f"; {counted(data.unlabelled, 'row')} without a label{spelled} left out" if data.unlabelled else ""
    return f"{data.name}: {counted(data.rows, 'row')}, {counted(data.features, 'feature')}{classes}{left_out}"


def solver_text(study: Study) -> str:
    """What follows the setting in a heading. LIBSVM is the default, and needs no word."""
    return ", fast solver" if study.engine.used is EngineName.SCREENED else ""


def share_text(share: float) -> str:
    return f"{100 * share:.4g}%" if share < 1 else f"{share:.0f}-row"


def splits_text(run: Run, why: str | None = None) -> str:
    """How the rows were split, and `why` by group or by time, if svmcv chose that."""
    reason = f" (since {why})" if why else ""
    resampling = run.study.experiment.resampling
    if resampling.holdout:
        parts = [f"{share_text(resampling.holdout)} hold-out"]
    elif resampling.loo or (resampling.folds >= run.split_rows and not resampling.time):
        parts = ["leave one group out" if resampling.groups else "leave-one-out"]
    else:
        parts = [f"{resampling.folds} folds"]
    if resampling.repeats > 1:
        parts[0] += f" × {resampling.repeats} repeats"
    if run.split_rows < run.study.summary.rows:
        parts[0] += f" of a sample of {run.split_rows:,} rows"
    if resampling.groups:
        parts.append(f"{'stratified ' if resampling.stratify else ''}groups from {resampling.groups}{reason}")
    if run.division.rebalanced:
        parts.append("rebalanced")
    if resampling.time:
        gap = [f"gap of {counted(resampling.gap, 'row')}"] if resampling.gap else []
        return ", ".join([*parts, f"forward in time by {resampling.time}{reason}", *gap])
    return ", ".join([*parts, f"seed {resampling.seed}" if resampling.shuffle else "not shuffled"])
