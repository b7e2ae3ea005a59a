"""Scores from predictions: for each fold, and pooled over all rows as LIBSVM pools them."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import Dataset, Floats, Ints
from svmcv.engine.outcome import Outcome
from svmcv.engine.tasks import Status
from svmcv.settings import SvmType
from svmcv.study.metrics import Metric, Tally
from svmcv.words import number_text


class Scores(NamedTuple):
    status: Status = Status.OK
    score: float | None = None
    folds: tuple[float | None, ...] = ()
    reason: str = ""  # why the status is not ok
    capped: bool = False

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


class Fold(NamedTuple):
    repeat: int  # from 1
    fold: int  # from 1
    train_rows: int
    test_rows: int
    correct: int | None
    score: float | None


class Assessment:
    """A setting's results fold by fold, for the reports that show more than scores."""

    def __init__(self, data: Dataset, metric: Metric) -> None:
        self._data, self._metric = data, metric
        self.folds: list[Fold] = []
        self.pooled = Tally(metric)
        self.capped = False
        self._predictions: list[tuple[Ints, Floats]] = []

    def add(self, outcome: Outcome, place: tuple[int, int] | None = None) -> "Assessment":
        """`place` is the repeat and fold, from 0, of an outcome that has one split."""
        self.capped |= outcome.capped
        for repeat, fold, rows, predictions, decisions in outcome.folds():
            labels, train_rows = self._data.labels[rows], len(outcome.partitions[repeat].order) - len(rows)
            tally = Tally(self._metric).add(labels, predictions, decisions)
            self.pooled.add(labels, predictions, decisions)
            repeat, fold = place or (repeat, fold)
            correct = None if self._metric.for_regression else tally.correct
            self.folds.append(Fold(repeat + 1, fold + 1, train_rows, len(rows), correct, tally.score()))
            self._predictions.append((rows, predictions))
        return self

    def scores(self) -> Scores:
        return Scores(Status.OK, self.pooled.score(), tuple(fold.score for fold in self.folds), "", self.capped)

    def predictions(self) -> Iterator[Floats]:
        """For each repeat, a table of row (from 1), fold, label, prediction and repeat, in the file's order."""
        for repeat, parts in groupby(zip(self.folds, self._predictions, strict=True), lambda part: part[0].repeat):
            table = np.concatenate(
                [
                    np.column_stack(np.broadcast_arrays(rows + 1, fold.fold, self._data.labels[rows], found, repeat))
                    for fold, (rows, found) in parts
                ]
            )
            yield table[np.argsort(table[:, 0])]


def score_outcome(outcome: Outcome, data: Dataset, metric: Metric) -> Scores:
    if outcome.status is not Status.OK:
        return Scores(outcome.status, reason=outcome.reason)
    return Assessment(data, metric).add(outcome).scores()


class Baseline(NamedTuple):
    """The score of ignoring the features."""

    how: str
    score: float | None


def baseline(data: Dataset, svm_type: SvmType, metric: Metric, tested: Iterable[Floats]) -> Baseline:
    """The best constant for the data, scored on the `tested` labels."""
    if metric.name in ("mcc", "auc"):
        return Baseline("guessing", 0.0 if metric.name == "mcc" else 0.5)
    if metric.for_regression:
        constant = float(np.median(data.labels) if metric.name == "mae" else data.labels.mean())
    elif metric.positive is not None:
        constant = metric.positive
    else:
        constant = max(data.classes if svm_type.classifies else (1, -1), key=lambda label: data.classes.get(label, 0))
    tally = Tally(metric)
    for labels in tested:
        tally.add(labels, np.full(len(labels), constant))
    shown = f"{constant:.6g}" if metric.for_regression else number_text(constant)
    return Baseline(f"always predicting {shown}", tally.score())
