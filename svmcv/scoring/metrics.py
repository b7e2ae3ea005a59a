"""The metrics. Each is one record in METRICS, which says all that the rest of svmcv knows about it."""

import math
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from svmcv.scoring.tally import Tally

_ACRONYMS = ("auc", "f1", "mae", "mcc", "mse", "r2", "rmse")


class TrivialPredictor(Enum):
    """The best that can be done without the features."""

    COMMONEST_CLASS = auto()
    POSITIVE_CLASS = auto()
    OTHER_CLASS = auto()
    MEAN = auto()
    MEDIAN = auto()
    GUESSING = auto()
    CLASS_SHARES = auto()


class Metric(NamedTuple):
    name: str
    formula: Callable[[Tally], float | None]  # None where it is undefined
    trivial: TrivialPredictor = TrivialPredictor.COMMONEST_CLASS
    guess: Callable[[int, int], float] = lambda positives, rows: 0.0  # what guessing scores, on average
    percentage: bool = False
    minimised: bool = False  # an error
    about_one_class: bool = False
    ranks: bool = False  # it ranks decision values, which only the same model puts on one scale
    has_trivial_best: bool = False  # a constant reaches its best value, so no model can beat the baseline
    one_sided: bool = False  # it counts one kind of error, so an extreme threshold always wins
    is_mean_of_rows: bool = False  # so that even a fold of one row has a meaningful score

    @property
    def regression(self) -> bool:
        return self.trivial in (TrivialPredictor.MEAN, TrivialPredictor.MEDIAN)

    @property
    def needs_probabilities(self) -> bool:
        return self.trivial is TrivialPredictor.CLASS_SHARES

    @property
    def counts_classes(self) -> bool:
        """Whether it reads only which class was predicted, as a threshold decides it."""
        return not (self.ranks or self.needs_probabilities or self.regression)

    @property
    def is_libsvms(self) -> bool:
        """Whether it is one that LIBSVM's own programs print."""
        return self in (ACCURACY, MSE)

    @property
    def title(self) -> str:
        """Its name for the start of a line."""
        words = (word.upper() if word in _ACRONYMS else word for word in self.name.split("-"))
        text = " ".join(words).replace("R2", "R²")
        return text[0].upper() + text[1:]

    def score(self, tally: Tally) -> float | None:
        value = self.formula(tally) if tally.rows else None
        return value if value is not None and math.isfinite(value) else None

    def loss(self, score: float | None) -> float:
        """Lower is better. Scores that differ only by the order of a sum tie."""
        return math.inf if score is None else float(f"{score if self.minimised else -score:.13g}")


def mean_of_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return math.fsum(defined) / len(defined) if defined else None


def _of_one_class(name: str, formula: Callable[[Tally], float | None], *, one_sided: bool = False) -> Metric:
    return Metric(
        name, formula, TrivialPredictor.POSITIVE_CLASS, percentage=True, about_one_class=True, one_sided=one_sided
    )


def _guessed_average_precision(positives: int, rows: int) -> float:
    """The mean average precision of all orders of the rows. On few rows it is well above the positives' share."""
    harmonic = math.fsum(1 / rank for rank in range(1, rows + 1))
    return (positives - 1 + (rows - positives) * harmonic / rows) / (rows - 1)


ACCURACY = Metric("accuracy", lambda tally: tally.correct / tally.rows, percentage=True, is_mean_of_rows=True)
MSE = Metric("mse", Tally.mse, TrivialPredictor.MEAN, minimised=True, is_mean_of_rows=True)
AUC = Metric(
    "auc",
    lambda tally: mean_of_defined(curve.auc for curve in tally.curves().values()),
    TrivialPredictor.GUESSING,
    lambda *_: 0.5,
    about_one_class=True,
    ranks=True,
)
R2 = Metric("r2", Tally.r2, TrivialPredictor.MEAN)
METRICS = {
    metric.name: metric
    for metric in (
        ACCURACY,
        Metric(
            "balanced-accuracy",
            lambda tally: mean_of_defined(c.recall for c in tally.classes().values()),
            percentage=True,
        ),
        _of_one_class("f1", lambda tally: tally.positives().f1),
        Metric("macro-f1", lambda tally: mean_of_defined(c.f1 for c in tally.classes().values()), percentage=True),
        _of_one_class("precision", lambda tally: tally.positives().precision, one_sided=True),
        _of_one_class("recall", lambda tally: tally.positives().recall, one_sided=True)._replace(has_trivial_best=True),
        _of_one_class("specificity", Tally.specificity, one_sided=True)._replace(
            trivial=TrivialPredictor.OTHER_CLASS, has_trivial_best=True
        ),
        Metric("mcc", Tally.mcc, TrivialPredictor.GUESSING),
        Metric("kappa", Tally.kappa, TrivialPredictor.GUESSING),
        AUC,
        Metric(
            "average-precision",
            lambda tally: mean_of_defined(curve.average_precision for curve in tally.curves().values()),
            TrivialPredictor.GUESSING,
            _guessed_average_precision,
            about_one_class=True,
            ranks=True,
        ),
        Metric("log-loss", Tally.log_loss, TrivialPredictor.CLASS_SHARES, minimised=True, is_mean_of_rows=True),
        MSE,
        Metric("rmse", lambda tally: math.sqrt(tally.mse()), TrivialPredictor.MEAN, minimised=True),
        Metric("mae", Tally.mae, TrivialPredictor.MEDIAN, minimised=True, is_mean_of_rows=True),
        R2,
    )
}
