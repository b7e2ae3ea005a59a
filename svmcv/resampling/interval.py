"""--interval: how far a score could be from the truth, by a bootstrap of the tested rows or their groups.

The models are not trained again, so it shows the luck of the test rows and not that of the training rows.
"""

import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.engine.outcome import TestedFold
from svmcv.learners.learner import Predictions
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.metrics import Metric, mean_of_defined
from svmcv.scoring.tally import Tally
from svmcv.splits.forward import Timeline
from svmcv.splits.splitter import Splitter
from svmcv.words import counted

Interval = tuple[float, float]
RESAMPLES = 1000
_TAIL = 0.025
# Each fold's model has learned from the other folds' test rows, so the errors are correlated and the score varies
# more than a resample does (Bates, Hastie and Tibshirani). This narrower tail widens the interval by about a quarter.
_TAIL_ACROSS_FOLDS = 0.008
_FEWEST_PERIODS = 8
_PERIOD_IN_MEMORIES = 5


class Intervals(NamedTuple):
    by_metric: Mapping[str, Interval | None]
    units: str | None = None  # what was resampled in place of rows, such as "12 groups"


def bootstrap_intervals(assessment: Assessment, splitter: Splitter, final_rows: int, seed: int) -> Intervals:
    """The 95% interval of each metric, for a model that is trained on `final_rows` rows.

    The `splitter` has the tested rows' groups or times. With repeats, a row that is drawn brings all its predictions.
    """
    metrics = assessment.scorer.metrics
    if not assessment.pooled.rows:
        return Intervals(dict.fromkeys((metric.name for metric in metrics), None))
    tested, groups, timeline = assessment.joined(), splitter.groups, splitter.timeline
    units, noun = tested.rows, None
    if groups is not None:
        units, noun = groups[tested.rows], "group"
    elif timeline:
        units, noun = _periods(tested, timeline, regression=assessment.pooled.regression), "period"
    bootstrap = _Bootstrap(assessment, units, seed)
    if bootstrap.units < 2:
        return Intervals(dict.fromkeys((metric.name for metric in metrics), None))
    growth = final_rows / np.mean([fold.train_rows for fold in assessment.tested])
    tail = _TAIL_ACROSS_FOLDS if len(assessment.tested) > assessment.tested[-1].repeat else _TAIL
    scores = np.array([bootstrap.draw() for _ in range(RESAMPLES)], float)
    intervals = {metric.name: _interval(scores[:, 0, n], scores[:, 1, n], tail) for n, metric in enumerate(metrics)}
    for metric in metrics:
        score = assessment.scores(metric).score
        if _is_unbounded(metric) and score is not None and (interval := intervals[metric.name]):
            intervals[metric.name] = _widened(interval, score, bootstrap.units, growth, metric)
    return Intervals(intervals, noun and counted(bootstrap.units, noun))


def _is_unbounded(metric: Metric) -> bool:
    """Whether a prediction can be wrong by any amount, so that no made-up row can stand for a wrong one."""
    return metric.regression or metric.needs_probabilities


def _periods(tested: TestedFold, timeline: Timeline, *, regression: bool) -> Ints:
    """Each tested row's period of time. A period is several times as long as errors and labels remember their past."""
    errors = tested.labels - tested.predictions.labels
    series = (errors**2, tested.labels) if regression else (1.0 * (errors != 0), tested.labels)
    memory = max(map(_correlation_time, series))
    length = min(1 + _PERIOD_IN_MEMORIES * (memory - 1), len(errors) / _FEWEST_PERIODS)
    times = timeline.earlier[tested.rows]
    return np.asarray((times - times.min()) // max(length, 1), np.int64)


def _correlation_time(series: Floats) -> float:
    """How many neighbouring values are worth one independent value: 1 + twice the leading positive correlations."""
    spectrum = np.fft.rfft(series - series.mean(), 2 * len(series))
    covariances = np.fft.irfft(np.abs(spectrum) ** 2)[: len(series)]
    positive = covariances[1 : np.argmax(covariances <= 0)]
    return float(1 + 2 * positive.sum() / covariances[0]) if covariances[0] > 0 else 1.0


def _widened(interval: Interval, score: float, units: int, growth: float, metric: Metric) -> Interval:
    """An error's interval, with two allowances.

    Resamples of a few rows or groups vary too little, which Student's t makes up for. And the final model has `growth`
    times the folds' training rows, so the better end reaches that much further. Both stretch the error's logarithm, so
    no end reaches a perfect score. The error of R² is 1 − R².
    """
    from scipy.special import ndtri, stdtrit

    factor = float(stdtrit(units - 1, _TAIL) / ndtri(_TAIL)) * math.sqrt(units / (units - 1))
    error, *ends = (each if metric.minimised else 1 - each for each in (score, *interval))
    if error <= 0:
        return interval
    better, worse = sorted(max(end, 0) / error for end in ends)
    better, worse = error * better ** (factor * min(growth, 2)), error * worse**factor
    return (better, worse) if metric.minimised else (1 - worse, 1 - better)


def _interval(worse: Floats, better: Floats, tail: float) -> Interval | None:
    worse = worse[~np.isnan(worse)]
    better = better[~np.isnan(better)]
    if min(len(worse), len(better)) < RESAMPLES / 2:
        return None
    return float(np.quantile(worse, tail)), float(np.quantile(better, 1 - tail))


class _Bootstrap:
    """Draws resamples of the tested rows, unit by unit, and scores them.

    Resampling alone would call 20 right answers of 20 a certain 100%. So for classes the lower end comes from
    resamples that may also draw one wrong row or group of their own making, and the upper end from those that may draw
    a right one. The Clopper-Pearson interval does the same for a proportion.
    """

    def __init__(self, assessment: Assessment, units: Ints, seed: int) -> None:
        folds, self._scorer = assessment.tested, assessment.scorer
        self._random = np.random.default_rng(seed)
        self._repeats = folds[-1].repeat
        self._all = assessment.joined()
        self._unit_of = np.unique(units, return_inverse=True)[1]
        self.units = int(self._unit_of.max()) + 1
        self._unit_rows = max(round(len(self._unit_of) / (self.units * self._repeats)), 1)  # of an average one
        self._fold_starts = np.cumsum([len(fold.rows) for fold in folds])[:-1]
        self._classes = list(assessment.pooled.classes())

    def draw(self) -> list[list[float | None]]:
        """Each metric's score on one resample: for the lower end, and for the upper."""
        units, scorer = self.units, self._scorer
        times = np.bincount(self._random.integers(units, size=units), minlength=units)
        places = np.repeat(np.arange(len(self._unit_of)), times[self._unit_of])
        pooled, folds = self._tally(places), []
        if not all(map(scorer.pools, scorer.metrics)):
            folds = list(map(self._tally, np.split(places, np.searchsorted(places, self._fold_starts))))
        if pooled.regression:
            return [[metric.score(pooled) for metric in scorer.metrics]] * 2
        extra = round(self._random.exponential() * self._unit_rows)
        label, other = self._two_classes()
        chosen = self._random.permutation(len(folds))[: self._repeats].tolist()
        ends, score = [], cache(Metric.score)  # most folds are the same at both ends

        def overall(metric: Metric, whole: Tally, parts: list[Tally]) -> float | None:
            if not scorer.pools(metric):
                return mean_of_defined(score(metric, part) for part in parts)
            return score(metric, pooled if _is_unbounded(metric) else whole)

        for prediction in (other, label):
            whole = pooled.copy().add(*self._made_rows(extra * self._repeats, label, prediction))
            rows = self._made_rows(extra, label, prediction)
            parts = [fold.copy().add(*rows) if number in chosen else fold for number, fold in enumerate(folds)]
            ends.append([overall(metric, whole, parts) for metric in scorer.metrics])
        return ends

    def _tally(self, places: Ints) -> Tally:
        return self._scorer.tally().add(self._all.labels[places], self._all.predictions.take(places))

    def _made_rows(self, count: int, label: float, prediction: float) -> tuple[Floats, Predictions]:
        """Rows with this label, for which the model is certain of this prediction."""
        certain = [np.inf if each == prediction else -np.inf for each in self._scorer.details.decisions]
        decisions = np.full((count, len(certain)), certain)
        return np.full(count, label), Predictions.of(np.full(count, prediction))._replace(decisions=decisions)

    def _two_classes(self) -> tuple[float, float]:
        """A made row's label, and what a wrong prediction for it would be."""
        classes = self._classes if len(self._classes) > 1 else [self._classes[0], -self._classes[0] or 1.0]
        label, other = self._random.permutation(classes)[:2].tolist()
        return label, other
