"""The counts and sums of labels and predictions from which every metric is read."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats


class ClassCounts(NamedTuple):
    hits: int
    actual: int
    predicted: int

    @property
    def precision(self) -> float | None:
        return ratio(self.hits, self.predicted)

    @property
    def recall(self) -> float | None:
        return ratio(self.hits, self.actual)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.hits, self.actual + self.predicted)


class Tally:
    """Takes rows in any number of steps. It grows with them only if they bring decision values."""

    def __init__(self, *, regression: bool, positive: float | None = None) -> None:
        self.regression, self.positive, self.rows = regression, positive, 0
        self.pairs: Counter[tuple[float, float]] = Counter()  # by label and prediction
        self._ranked: list[tuple[Floats, Floats]] = []
        self._squared = self._absolute = 0.0
        # Of labels and predictions, less the first row's: sums around zero would cancel under a large offset.
        self._origin, self._sums, self._products = np.zeros((2, 1)), np.zeros(2), np.zeros((2, 2))

    def add(self, labels: Floats, predictions: Floats, decisions: Floats | None = None) -> "Tally":
        if not self.regression:
            self.pairs.update(zip(labels.tolist(), predictions.tolist(), strict=True))
            if decisions is not None:
                self._ranked.append((labels, decisions))
        elif len(labels):
            both, errors = np.stack((labels, predictions)), labels - predictions
            if not self.rows:
                self._origin = both[:, :1].copy()
            both -= self._origin
            self._sums += both.sum(axis=1)
            self._products += both @ both.T
            self._squared += float(errors @ errors)
            self._absolute += float(np.abs(errors).sum())
        self.rows += len(labels)
        return self

    @property
    def correct(self) -> int:
        return sum(count for (label, prediction), count in self.pairs.items() if label == prediction)

    def classes(self) -> dict[float, ClassCounts]:
        actual, predicted = Counter[float](), Counter[float]()
        for (label, prediction), count in self.pairs.items():
            actual[label] += count
            predicted[prediction] += count
        labels = sorted(actual.keys() | predicted.keys())
        return {label: ClassCounts(self.pairs[label, label], actual[label], predicted[label]) for label in labels}

    def positives(self) -> ClassCounts:
        counts = (counts for label, counts in self.classes().items() if label == self.positive)
        return next(counts, ClassCounts(0, 0, 0))

    def mcc(self) -> float | None:
        classes, square = self.classes().values(), self.rows**2
        agreement = self.correct * self.rows - sum(each.actual * each.predicted for each in classes)
        spreads = (
            square - sum(each.actual**2 for each in classes),
            square - sum(each.predicted**2 for each in classes),
        )
        return ratio(agreement, math.sqrt(spreads[0] * spreads[1]))

    def auc(self) -> float | None:
        labels, decisions = map(np.concatenate, zip(*self._ranked, strict=True))
        positives, negatives = (decisions[labels == self.positive], decisions[labels != self.positive])
        if np.isnan(decisions).any():
            return None
        negatives.sort()
        beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
        return ratio(int(beaten.sum()) / 2, len(positives) * len(negatives))

    def mse(self) -> float:
        return self._squared / self.rows

    def mae(self) -> float:
        return self._absolute / self.rows

    def r2(self) -> float | None:
        unexplained = ratio(self._squared, self._scatter()[0][0])
        return None if unexplained is None else 1 - unexplained

    def squared_correlation(self) -> float | None:
        (labels, both), (_, predictions) = self._scatter()
        return ratio(both * both, labels * predictions)

    def _scatter(self) -> list[list[float]]:
        scatter: list[list[float]] = (self._products - np.outer(self._sums, self._sums) / self.rows).tolist()
        return scatter


def ratio(part: float, whole: float) -> float | None:
    """None where the denominator is zero."""
    return part / whole if whole > 0 else None
