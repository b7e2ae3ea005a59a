"""The metrics. Each is one record in METRICS, which says all that the rest of svmcv knows about it."""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from svmcv.scoring.tally import Tally


class Trivial(Enum):
    """The best that can be done without the features."""

    COMMONEST_CLASS = auto()
    POSITIVE_CLASS = auto()
    MEAN = auto()
    MEDIAN = auto()
    GUESSING = auto()


class Metric(NamedTuple):
    name: str
    formula: Callable[[Tally], float | None]  # None where it is undefined
    trivial: Trivial = Trivial.COMMONEST_CLASS
    guess: float | None = None  # what guessing scores
    percentage: bool = False
    minimised: bool = False  # an error, in the labels' units
    about_one_class: bool = False
    ranks: bool = False  # it ranks decision values, which only the same model puts on one scale
    has_trivial_best: bool = False  # a constant reaches its best value, so no model can beat the baseline

    @property
    def regression(self) -> bool:
        return self.trivial in (Trivial.MEAN, Trivial.MEDIAN)

    @property
    def is_libsvms(self) -> bool:
        """Whether it is one that LIBSVM's own programs print."""
        return self in (ACCURACY, MSE)

    def score(self, tally: Tally) -> float | None:
        value = self.formula(tally) if tally.rows else None
        return value if value is not None and math.isfinite(value) else None

    def loss(self, score: float | None) -> float:
        """Lower is better. Scores that differ only by the order of a sum tie."""
        return math.inf if score is None else float(f"{score if self.minimised else -score:.13g}")


def _mean(values: list[float | None]) -> float:
    defined = [value for value in values if value is not None]
    return math.fsum(defined) / len(defined)


def _of_one_class(name: str, formula: Callable[[Tally], float | None], *, has_trivial_best: bool = False) -> Metric:
    return Metric(
        name, formula, Trivial.POSITIVE_CLASS, percentage=True, about_one_class=True, has_trivial_best=has_trivial_best
    )


ACCURACY = Metric("accuracy", lambda tally: tally.correct / tally.rows, percentage=True)
MSE = Metric("mse", Tally.mse, Trivial.MEAN, minimised=True)
METRICS = {
    metric.name: metric
    for metric in (
        ACCURACY,
        Metric("balanced-accuracy", lambda tally: _mean([c.recall for c in tally.classes().values()]), percentage=True),
        _of_one_class("f1", lambda tally: tally.positives().f1),
        Metric("macro-f1", lambda tally: _mean([c.f1 for c in tally.classes().values()]), percentage=True),
        _of_one_class("precision", lambda tally: tally.positives().precision),
        _of_one_class("recall", lambda tally: tally.positives().recall, has_trivial_best=True),
        Metric("mcc", Tally.mcc, Trivial.GUESSING, guess=0.0),
        Metric("auc", Tally.auc, Trivial.GUESSING, guess=0.5, about_one_class=True, ranks=True),
        MSE,
        Metric("rmse", lambda tally: math.sqrt(tally.mse()), Trivial.MEAN, minimised=True),
        Metric("mae", Tally.mae, Trivial.MEDIAN, minimised=True),
        Metric("r2", Tally.r2, Trivial.MEAN),
    )
}
