"""Scores from predictions: for each fold, and for all of them together."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.engine.outcome import FoldResult, Outcome
from svmcv.learners.learner import Predictions, Verdict
from svmcv.learners.threshold import Threshold
from svmcv.recipe.recipe import FittedRecipe
from svmcv.scoring.metrics import Metric
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tally import Tally


class Scores(NamedTuple):
    """One metric's. `score` is pooled over all rows, as LIBSVM pools it, or for a metric that ranks the folds' mean."""

    score: float | None = None
    folds: tuple[float | None, ...] = ()
    verdict: Verdict = Verdict()
    threshold: float | None = None  # at which the predictions were made

    @property
    def defined(self) -> list[float]:
        return [score for score in self.folds if score is not None]

    @property
    def mean(self) -> float | None:
        return math.fsum(self.defined) / len(self.defined) if self.defined else None

    @property
    def std(self) -> float | None:
        """The sample standard deviation of the folds."""
        defined, mean = self.defined, self.mean
        if mean is None or len(defined) < 2:
            return None
        return math.hypot(*(score - mean for score in defined)) / math.sqrt(len(defined) - 1)


class Tested(NamedTuple):
    """One fold's test rows, and what was predicted for them."""

    repeat: int  # from 1
    fold: int  # from 1
    train_rows: int
    rows: Ints
    labels: Floats
    predictions: Predictions
    recipe: FittedRecipe = FittedRecipe()
    threshold: float | None = None

    @classmethod
    def of(cls, result: FoldResult, data: Dataset) -> "Tested":
        partition = result.partition
        rows = result.partition.test(result.fold)
        train_rows = len(partition.order) - len(partition.untrained(result.fold))
        labels = data.labels[rows]
        return cls(result.repeat + 1, result.fold + 1, train_rows, rows, labels, result.predictions, result.recipe)

    def decided_by(self, threshold: Threshold | None) -> "Tested":
        if threshold is None:
            return self
        return self._replace(predictions=threshold.apply(self.predictions), threshold=threshold.value)

    def take(self, places: Ints) -> "Tested":
        """Only the test rows at these places."""
        return self._replace(
            rows=self.rows[places], labels=self.labels[places], predictions=self.predictions.take(places)
        )

    def add_to(self, tally: Tally) -> Tally:
        labels, decisions, _ = self.predictions
        return tally.add(self.labels, labels, decisions[:, 0] if decisions.shape[1] else None)


class Assessment(NamedTuple):
    """A setting's results fold by fold, from which any of the scorer's metrics can be read."""

    scorer: Scorer
    tested: Sequence[Tested]
    tallies: Sequence[Tally]  # one for each fold
    pooled: Tally
    verdict: Verdict

    @property
    def threshold(self) -> float | None:
        """Where each fold has its own, the middle one."""
        values = sorted(fold.threshold for fold in self.tested if fold.threshold is not None)
        return values[len(values) // 2] if values else None

    def joined(self) -> Tested:
        """All folds as one."""
        return self.tested[0]._replace(
            rows=np.concatenate([fold.rows for fold in self.tested]),
            labels=np.concatenate([fold.labels for fold in self.tested]),
            predictions=Predictions.join([fold.predictions for fold in self.tested]),
        )

    def scores(self, metric: Metric | None = None) -> Scores:
        """By default, of the metric that tunes."""
        metric = metric or self.scorer.metric
        scores = Scores(None, tuple(map(metric.score, self.tallies)), self.verdict, self.threshold)
        return scores._replace(score=metric.score(self.pooled) if self.scorer.pools(metric) else scores.mean)


def assess(tested: Iterable[Tested], scorer: Scorer, verdict: Verdict | None = None) -> Assessment:
    folds, pooled = list(tested), scorer.tally()
    for fold in folds:
        fold.add_to(pooled)
    return Assessment(scorer, folds, [fold.add_to(scorer.tally()) for fold in folds], pooled, verdict or Verdict())


def assess_outcome(outcome: Outcome, data: Dataset, scorer: Scorer) -> Assessment:
    """An outcome that is not ok has no folds, and so no scores."""
    results = outcome.folds() if outcome.verdict.ok else ()
    return assess((Tested.of(result, data).decided_by(scorer.threshold) for result in results), scorer, outcome.verdict)
