"""--interval: how far a score could be from the truth, by a bootstrap of the tested rows or their groups.

The models are not trained again, so it shows the luck of the test rows and not that of the training rows.
"""

import math

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.metrics import Metric
from svmcv.scoring.tally import Tally

Interval = tuple[float, float]
Intervals = dict[str, Interval | None]  # by metric
RESAMPLES = 1000
_TAIL = 0.025


def bootstrap_intervals(assessment: Assessment, groups: Ints | None, seed: int) -> Intervals:
    """`groups` has each row's. With repeats, a row that is drawn brings all of its predictions."""
    metrics = assessment.scorer.metrics
    if not assessment.pooled.rows:
        return dict.fromkeys((metric.name for metric in metrics), None)
    bootstrap = _Bootstrap(assessment, groups, seed)
    scores = np.array([bootstrap.draw() for _ in range(RESAMPLES)], float)
    intervals = {metric.name: _interval(*scores[:, :, place].T) for place, metric in enumerate(metrics)}
    for metric in metrics:
        score = assessment.scores(metric).score
        if metric.regression and score is not None and (interval := intervals[metric.name]):
            intervals[metric.name] = _widened(interval, score, bootstrap.units, metric)
    return intervals


def _widened(interval: Interval, score: float, units: int, metric: Metric) -> Interval | None:
    """Resamples of a few rows or groups vary too little. This allows for that, as Student's t does for a mean."""
    from scipy.special import ndtri, stdtrit

    if units < 2:
        return None
    factor = float(stdtrit(units - 1, _TAIL) / ndtri(_TAIL)) * math.sqrt(units / (units - 1))
    low, high = (score + factor * (end - score) for end in interval)
    return (max(low, 0), high) if metric.minimised else (low, min(high, 1))


def _interval(worse: Floats, better: Floats) -> Interval | None:
    worse = worse[~np.isnan(worse)]
    better = better[~np.isnan(better)]
    if min(len(worse), len(better)) < RESAMPLES / 2:
        return None
    return float(np.quantile(worse, _TAIL)), float(np.quantile(better, 1 - _TAIL))


class _Bootstrap:
    """Resampling alone would call 20 right answers of 20 a certain 100%.

    So for classes the lower end comes from resamples that may also draw one wrong row or group of their own making,
    and the upper end from those that may draw a right one. The Clopper-Pearson interval does the same for a proportion.
    """

    def __init__(self, assessment: Assessment, groups: Ints | None, seed: int) -> None:
        folds, self._scorer = assessment.tested, assessment.scorer
        self._random = np.random.default_rng(seed)
        self._repeats = folds[-1].repeat
        self._all = assessment.joined()
        self._unit_of = np.unique(self._all.rows if groups is None else groups[self._all.rows], return_inverse=True)[1]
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
        ends = []
        for prediction in (other, label):
            decision = np.inf if prediction == scorer.positive else -np.inf
            rows = [np.full(extra, value) for value in (label, prediction, decision)]
            whole = pooled.copy().add(*(np.tile(column, self._repeats) for column in rows))
            parts = [fold.copy().add(*rows) if number in chosen else fold for number, fold in enumerate(folds)]
            ends.append([self._score(metric, whole, parts) for metric in scorer.metrics])
        return ends

    def _tally(self, places: Ints) -> Tally:
        return self._all.take(places).add_to(self._scorer.tally())

    def _two_classes(self) -> tuple[float, float]:
        """A made row's label, and what a wrong prediction for it would be."""
        classes = self._classes if len(self._classes) > 1 else [self._classes[0], -self._classes[0] or 1.0]
        label, other = self._random.permutation(classes)[:2].tolist()
        return label, other

    def _score(self, metric: Metric, pooled: Tally, folds: list[Tally]) -> float | None:
        if self._scorer.pools(metric):
            return metric.score(pooled)
        defined = [score for score in map(metric.score, folds) if score is not None]
        return sum(defined) / len(defined) if defined else None
