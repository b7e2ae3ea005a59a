"""The counts and sums of labels and predictions from which every metric is read."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, Ints, Mask, count_labels
from svmcv.learners.learner import Details, Predictions

_LEAST_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn, a certain mistake has a finite log loss
_MANY_ROWS = 200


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


class Curve(NamedTuple):
    """The positive and the negative rows above a threshold, as it falls from above all decision values."""

    hits: Ints
    false_alarms: Ints

    @classmethod
    def of(cls, is_positive: Mask, decisions: Floats) -> "Curve":
        order = np.argsort(-decisions)
        falling = decisions[order]
        rows = np.concatenate(([True], falling[1:] != falling[:-1], [True])).nonzero()[0]  # ties pass together
        hits = np.concatenate(([0], is_positive[order].cumsum()))[rows]
        return cls(hits, rows - hits)

    @property
    def auc(self) -> float:
        hits, false_alarms = self
        widths, heights = false_alarms[1:] - false_alarms[:-1], hits[1:] + hits[:-1]
        return int(widths @ heights) / 2 / int(hits[-1] * false_alarms[-1])

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.hits) @ self.precisions / self.hits[-1])

    @property
    def precisions(self) -> Floats:
        """The precision from the second point on, since at the first no row is called positive."""
        return np.asarray(self.hits[1:] / (self.hits + self.false_alarms)[1:])


def _count_pairs(labels: Floats, predictions: Floats) -> Counter[tuple[float, float]]:
    """Most predictions are right, and numpy counts many of those far sooner than Python does."""
    if len(labels) < _MANY_ROWS:
        return Counter(zip(labels.tolist(), predictions.tolist(), strict=True))
    wrong = labels != predictions
    pairs = Counter(zip(labels[wrong].tolist(), predictions[wrong].tolist(), strict=True))
    pairs.update({(label, label): rows for label, rows in count_labels(labels[~wrong]).items()})
    return pairs


class Tally:
    """Counts predictions, in any number of steps. It grows with the rows only if they bring decision values.

    `details` says which classes the predictions' columns are about.
    """

    def __init__(self, *, regression: bool, positive: float | None, details: Details) -> None:
        self._details = details
        self.regression = regression
        self.positive = positive
        self.rows = 0
        self.pairs: Counter[tuple[float, float]] = Counter()  # by label and prediction
        self._ranked: list[tuple[Floats, Floats]] = []
        self._squared = self._absolute = self._surprise = 0.0
        # Of labels and predictions, less the first row's: sums around zero would cancel under a large offset.
        self._origin = np.zeros((2, 1))
        self._sums = np.zeros(2)
        self._products = np.zeros((2, 2))

    def add(self, labels: Floats, found: Predictions) -> "Tally":
        predictions = found.labels
        if not self.regression:
            self.pairs.update(_count_pairs(labels, predictions))
            if found.decisions.size:
                self._ranked.append((labels, found.decisions))
            if found.probabilities.size:
                own = (found.probabilities * (labels[:, None] == self._details.probabilities)).sum(axis=1)
                self._surprise -= float(np.log(own.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)).sum())
        elif len(labels):
            both = np.stack((labels, predictions))
            errors = labels - predictions
            if not self.rows:
                self._origin = both[:, :1].copy()
            both -= self._origin
            self._sums += both.sum(axis=1)
            self._products += both @ both.T
            self._squared += float(errors @ errors)
            self._absolute += float(np.abs(errors).sum())
        self.rows += len(labels)
        return self

    def add_counts(self, pairs: Mapping[tuple[float, float], int]) -> "Tally":
        """Count so many more rows with each label and prediction."""
        self.pairs.update({pair: int(count) for pair, count in pairs.items() if count})
        self.rows = self.pairs.total()
        return self

    def copy(self) -> "Tally":
        """A separate tally with the same counts of classes."""
        other = Tally(regression=False, positive=self.positive, details=self._details).add_counts(self.pairs)
        other._ranked, other._surprise = list(self._ranked), self._surprise
        return other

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
        classes = self.classes().values()
        square = self.rows**2
        agreement = self.correct * self.rows - sum(each.actual * each.predicted for each in classes)
        spreads = (
            square - sum(each.actual**2 for each in classes),
            square - sum(each.predicted**2 for each in classes),
        )
        return ratio(agreement, math.sqrt(spreads[0] * spreads[1]))

    def kappa(self) -> float | None:
        """Cohen's: the share of the errors of guessing, with the same class counts, that is avoided."""
        by_chance = sum(each.actual * each.predicted for each in self.classes().values())
        return ratio(self.correct * self.rows - by_chance, self.rows**2 - by_chance)

    def log_loss(self) -> float:
        return self._surprise / self.rows

    def specificity(self) -> float | None:
        positives = self.positives()
        negatives = self.rows - positives.actual
        return ratio(negatives - (positives.predicted - positives.hits), negatives)

    def curves(self) -> dict[float, Curve]:
        """The curve of the positive class against the rest or, if there is none, that of each class.

        A class has a curve only if some rows are of it and some are not.
        """
        if not self._ranked:
            return {}
        labels, decisions = map(np.concatenate, zip(*self._ranked, strict=True))
        return {
            label: Curve.of(labels == label, column)
            for label, column in zip(self._details.decisions, decisions.T, strict=True)
            if self.positive in (None, label)
            and 0 < np.count_nonzero(labels == label) < len(labels)
            and not np.isnan(column).any()
        }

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
