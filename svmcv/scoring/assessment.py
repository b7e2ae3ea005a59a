"""Scores from predictions: for each fold, and for all of them together."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.engine.outcome import FoldResult, Outcome
from svmcv.learners.learner import Predictions, Verdict
from svmcv.scoring.metrics import Metric
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tally import Tally


class Scores(NamedTuple):
    """One metric's. `score` is pooled over all rows, as LIBSVM pools it, or for a metric that ranks the folds' mean."""

    score: float | None = None
    folds: tuple[float | None, ...] = ()
    verdict: Verdict = Verdict()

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

    @classmethod
    def of(cls, result: FoldResult, data: Dataset) -> "Tested":
        partition, rows = result.partition, result.partition.test(result.fold)
        train_rows = len(partition.order) - len(partition.untrained(result.fold))
        return cls(result.repeat + 1, result.fold + 1, train_rows, rows, data.labels[rows], result.predictions)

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

    def scores(self, metric: Metric | None = None) -> Scores:
        """By default, of the metric that tunes."""
        metric = metric or self.scorer.metric
        scores = Scores(None, tuple(map(metric.score, self.tallies)), self.verdict)
        return scores._replace(score=metric.score(self.pooled) if self.scorer.pools(metric) else scores.mean)


def assess(tested: Iterable[Tested], scorer: Scorer, verdict: Verdict | None = None) -> Assessment:
    folds, pooled = list(tested), scorer.tally()
    for fold in folds:
        fold.add_to(pooled)
    return Assessment(scorer, folds, [fold.add_to(scorer.tally()) for fold in folds], pooled, verdict or Verdict())


def assess_outcome(outcome: Outcome, data: Dataset, scorer: Scorer) -> Assessment:
    """An outcome that is not ok has no folds, and so no scores."""
    results = outcome.folds() if outcome.verdict.ok else ()
    return assess((Tested.of(result, data) for result in results), scorer, outcome.verdict)
