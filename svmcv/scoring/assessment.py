"""Scores from predictions: for each fold, and for all of them together."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.engine.outcome import TestedFold
from svmcv.learners.learner import Predictions, Verdict
from svmcv.scoring.metrics import Metric, mean_of_defined
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tally import Tally


class MetricScores(NamedTuple):
    """One metric's. `score` is pooled over all rows, as LIBSVM pools it, or for a metric that ranks the folds' mean."""

    score: float | None = None
    folds: tuple[float | None, ...] = ()
    verdict: Verdict = Verdict()
    threshold: float | None = None  # at which the predictions were made
    folds_carry_it: bool = True  # else the folds are too small for the metric, and have no mean

    @property
    def defined(self) -> list[float]:
        """The folds' scores that can be averaged."""
        return [score for score in self.folds if score is not None and self.folds_carry_it]

    @property
    def mean(self) -> float | None:
        return mean_of_defined(self.defined)

    @property
    def std(self) -> float | None:
        """The sample standard deviation of the folds."""
        defined, mean = self.defined, self.mean
        if mean is None or len(defined) < 2:
            return None
        return math.hypot(*(score - mean for score in defined)) / math.sqrt(len(defined) - 1)


class Assessment(NamedTuple):
    """A setting's results fold by fold, from which any of the scorer's metrics can be read."""

    scorer: Scorer
    tested: Sequence[TestedFold]
    tallies: Sequence[Tally]  # one for each fold
    pooled: Tally
    verdict: Verdict

    @property
    def threshold(self) -> float | None:
        """The threshold of the predictions or, where each fold has its own, the middle one."""
        values = sorted(fold.threshold for fold in self.tested if fold.threshold is not None)
        return values[len(values) // 2] if values else None

    def joined(self) -> TestedFold:
        """All folds as one."""
        return self.tested[0]._replace(
            rows=np.concatenate([fold.rows for fold in self.tested]),
            labels=np.concatenate([fold.labels for fold in self.tested]),
            predictions=Predictions.join([fold.predictions for fold in self.tested]),
        )

    def scores(self, metric: Metric | None = None) -> MetricScores:
        """The scores by this metric or, by default, by the one that tunes."""
        metric = metric or self.scorer.metric
        folds = tuple(map(metric.score, self.tallies))
        scores = MetricScores(None, folds, self.verdict, self.threshold, self.scorer.folds_carry(metric))
        return scores._replace(score=metric.score(self.pooled) if self.scorer.pools(metric) else scores.mean)


def assess(tested: Iterable[TestedFold], scorer: Scorer, verdict: Verdict | None = None) -> Assessment:
    folds, pooled = list(tested), scorer.tally()
    for fold in folds:
        pooled.add(fold.labels, fold.predictions)
    tallies = [scorer.tally().add(fold.labels, fold.predictions) for fold in folds]
    return Assessment(scorer, folds, tallies, pooled, verdict or Verdict())
