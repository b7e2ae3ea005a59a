"""The metrics. Each is read off a tally of labels and predictions, and is None where it is undefined."""

import math
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import Floats
from svmcv.errors import UsageError
from svmcv.settings import SvmType
from svmcv.words import number_text


class Metric(NamedTuple):
    name: str
    positive: float | None = None

    @property
    def for_regression(self) -> bool:
        return self.name in _REGRESSION

    @property
    def is_default(self) -> bool:
        """Whether it is the one that LIBSVM's own programs print."""
        return self.name in map(default_metric, SvmType)

    @property
    def minimised(self) -> bool:
        return self.name in ("mse", "rmse", "mae")

    @property
    def decisions_for(self) -> float | None:
        """The label that decision values should favour, if this metric needs them."""
        return self.positive if self.name == "auc" else None

    def loss(self, score: float | None) -> float:
        """Lower is better. Scores that differ only by the order of a sum tie."""
        return math.inf if score is None else float(f"{score if self.minimised else -score:.13g}")


class ClassCounts(NamedTuple):
    hits: int
    actual: int
    predicted: int

    @property
    def precision(self) -> float | None:
        return _ratio(self.hits, self.predicted)

    @property
    def recall(self) -> float | None:
        return _ratio(self.hits, self.actual)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.hits, self.actual + self.predicted)


class Tally:
    """Takes rows in any number of steps. Only for auc does it grow with them."""

    def __init__(self, metric: Metric) -> None:
        self.metric, self.rows = metric, 0
        self.pairs: Counter[tuple[float, float]] = Counter()  # by label and prediction
        self._ranked: list[tuple[Floats, Floats]] = []
        self._squared = self._absolute = 0.0
        # Of labels and predictions, less the first row's: sums around zero would cancel under a large offset.
        self._origin, self._sums, self._products = np.zeros((2, 1)), np.zeros(2), np.zeros((2, 2))

    def add(self, labels: Floats, predictions: Floats, decisions: Floats | None = None) -> "Tally":
        if not self.metric.for_regression:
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

    def score(self) -> float | None:
        value = _ALL[self.metric.name](self) if self.rows else None
        return value if value is not None and math.isfinite(value) else None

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
        counts = (counts for label, counts in self.classes().items() if label == self.metric.positive)
        return next(counts, ClassCounts(0, 0, 0))

    def mcc(self) -> float | None:
        classes, square = self.classes().values(), self.rows**2
        agreement = self.correct * self.rows - sum(each.actual * each.predicted for each in classes)
        spreads = (
            square - sum(each.actual**2 for each in classes),
            square - sum(each.predicted**2 for each in classes),
        )
        return _ratio(agreement, math.sqrt(spreads[0] * spreads[1]))

    def auc(self) -> float | None:
        labels, decisions = map(np.concatenate, zip(*self._ranked, strict=True))
        positives, negatives = (decisions[labels == self.metric.positive], decisions[labels != self.metric.positive])
        if np.isnan(decisions).any():
            return None
        negatives.sort()
        beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
        return _ratio(int(beaten.sum()) / 2, len(positives) * len(negatives))

    def mse(self) -> float:
        return self._squared / self.rows

    def mae(self) -> float:
        return self._absolute / self.rows

    def r2(self) -> float | None:
        unexplained = _ratio(self._squared, self._scatter()[0][0])
        return None if unexplained is None else 1 - unexplained

    def squared_correlation(self) -> float | None:
        (labels, both), (_, predictions) = self._scatter()
        return _ratio(both * both, labels * predictions)

    def _scatter(self) -> list[list[float]]:
        scatter: list[list[float]] = (self._products - np.outer(self._sums, self._sums) / self.rows).tolist()
        return scatter


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole > 0 else None


def _mean(values: list[float | None]) -> float:
    defined = [value for value in values if value is not None]
    return math.fsum(defined) / len(defined)


_Formula = Callable[[Tally], float | None]
_CLASSIFICATION: dict[str, _Formula] = {
    "accuracy": lambda tally: tally.correct / tally.rows,
    "balanced-accuracy": lambda tally: _mean([each.recall for each in tally.classes().values()]),
    "f1": lambda tally: tally.positives().f1,
    "macro-f1": lambda tally: _mean([each.f1 for each in tally.classes().values()]),
    "precision": lambda tally: tally.positives().precision,
    "recall": lambda tally: tally.positives().recall,
    "mcc": Tally.mcc,
    "auc": Tally.auc,
}
_REGRESSION: dict[str, _Formula] = {
    "mse": Tally.mse,
    "rmse": lambda tally: math.sqrt(tally.mse()),
    "mae": Tally.mae,
    "r2": Tally.r2,
}
_ALL = _CLASSIFICATION | _REGRESSION
_ABOUT_ONE_LABEL = ("f1", "precision", "recall", "auc")
NAMES = tuple(_ALL)


class Scoring(NamedTuple):
    """What the user asked for; `choose_metric` fills in the rest."""

    metric: str | None = None
    positive: float | None = None
    confusion: bool = False


def default_metric(svm_type: SvmType) -> str:
    return "mse" if svm_type.regresses else "accuracy"


def check_scoring(scoring: Scoring, svm_type: SvmType) -> None:
    name = scoring.metric or default_metric(svm_type)
    if (name in _REGRESSION) != svm_type.regresses:
        suitable = ", ".join(_REGRESSION if svm_type.regresses else _CLASSIFICATION)
        raise UsageError(f"--metric {name} does not apply to -s {svm_type.word}. Its metrics are {suitable}.")
    if scoring.positive is not None and name not in _ABOUT_ONE_LABEL:
        raise UsageError(f"--positive applies only to --metric {', '.join(_ABOUT_ONE_LABEL)}; not to {name}.")
    if scoring.confusion and svm_type.regresses:
        raise UsageError("--confusion applies to classes, not to regression.")


def choose_metric(scoring: Scoring, svm_type: SvmType, classes: Collection[float]) -> Metric:
    check_scoring(scoring, svm_type)
    name, positive = scoring.metric or default_metric(svm_type), scoring.positive
    if name not in _ABOUT_ONE_LABEL:
        return Metric(name)
    classes = (-1, 1) if svm_type is SvmType.ONE_CLASS else classes
    if name == "auc" and len(classes) != 2:
        raise UsageError(f"--metric auc needs two classes, not {len(classes)}. Try macro-f1 or mcc.")
    if positive is None and len(classes) > 2:
        raise UsageError(
            f"--metric {name} scores one class of {len(classes)}. Name it with --positive, or use macro-f1."
        )
    if positive is not None and positive not in classes:
        raise UsageError(f"--positive {number_text(positive)} is not a class. {list_labels(classes)}")
    return Metric(name, max(classes) if positive is None else positive)


def list_labels(classes: Collection[float]) -> str:
    shown = ", ".join(map(number_text, sorted(classes)[:12]))
    return f"The labels are {shown}{', ...' if len(classes) > 12 else '.'}"
