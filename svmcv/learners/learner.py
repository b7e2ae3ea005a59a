"""The interface between the engine and anything that learns: a job goes in, and an answer comes out."""

from collections.abc import Callable, Sequence
from enum import Enum, StrEnum, auto
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.data.partition import Partition
from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.nodes import Addresses


class Mode(Enum):
    NATIVE = auto()  # one call of svm_cross_validation
    FOLDS = auto()  # train and predict, split by split
    FIT = auto()  # as FOLDS, and also return each split's model


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"
    TIMEOUT = "timeout"


class Verdict(NamedTuple):
    """How some work ended: a task, all tasks of a trial, or a cell."""

    status: Status = Status.OK
    reason: str = ""  # why the status is not ok
    capped: bool = False  # the solver reached its iteration limit
    died: bool = False  # the worker was lost, which says nothing about the setting

    @property
    def ok(self) -> bool:
        return self.status is Status.OK


TIMED_OUT = Verdict(Status.TIMEOUT, "it ran past --cell-timeout")


class Details(NamedTuple):
    """What is wanted beside each predicted label. Each field names classes, and each of them gets a column."""

    decisions: tuple[float, ...] = ()  # a value that is high for the class: for one of two, or for each of many
    probabilities: tuple[float, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.decisions or self.probabilities)

    def __or__(self, other: "Details") -> "Details":
        return Details(self.decisions or other.decisions, self.probabilities or other.probabilities)

    @property
    def needs_all_pairs(self) -> bool:
        return len(self.decisions) > 1

    def taken_from(self, found: "Predictions", labels: Ints) -> "Predictions":
        """These details, from all that an SVM with these `labels` has predicted."""
        if not self.needs_all_pairs:
            decisions = np.zeros((len(found.labels), len(self.decisions)))
            for positive in self.decisions:
                decisions[:, 0] = _favouring(positive, labels, found.decisions)
        elif found.probabilities.shape[1]:
            decisions = in_order_of(self.decisions, labels, found.probabilities)
        else:
            decisions = in_order_of(self.decisions, labels, _against_the_rest(found.decisions, len(labels)))
        return Predictions(found.labels, decisions, in_order_of(self.probabilities, labels, found.probabilities))


class Predictions(NamedTuple):
    """A line for each row. A table that was not asked for has no columns."""

    labels: Floats
    decisions: Floats
    probabilities: Floats

    @classmethod
    def of(cls, labels: Floats, decisions: Floats | None = None, probabilities: Floats | None = None) -> "Predictions":
        nothing = np.zeros((len(labels), 0))
        return cls(
            labels,
            nothing if decisions is None else decisions[:, None],
            nothing if probabilities is None else probabilities,
        )

    @classmethod
    def join(cls, parts: Sequence["Predictions"]) -> "Predictions":
        filled = [part for part in parts if len(part.labels)] or [cls.of(np.zeros(0))]
        return filled[0] if len(filled) == 1 else cls(*map(np.concatenate, zip(*filled, strict=True)))

    def take(self, rows: Ints | slice) -> "Predictions":
        return Predictions(self.labels[rows], self.decisions[rows], self.probabilities[rows])


def _favouring(positive: float, labels: Ints, values: Floats) -> Floats:
    """Two-class decision values, which favour the model's first label, turned to favour `positive`."""
    if values.shape[1] != 1:
        return np.full(len(values), np.nan)
    first = labels[0] if len(labels) else 1  # a one-class model has no labels, and favours +1
    return values[:, 0] if positive == first else -values[:, 0]


def _against_the_rest(values: Floats, classes: int) -> Floats:
    """A value for each class from those of the pairs, as in scikit-learn: its votes, with margins to break ties."""
    votes, margins = np.zeros((2, len(values), classes))
    for column, (first, second) in zip(values.T, combinations(range(classes), 2), strict=False):
        votes[:, first] += column > 0
        votes[:, second] += column <= 0
        margins[:, first] += column
        margins[:, second] -= column
    return np.asarray(votes + margins / (3 * (np.abs(margins) + 1)))


def in_order_of(classes: tuple[float, ...], labels: Ints, values: Floats) -> Floats:
    """A model's values for its `labels`, with a column for each of `classes`. A class that it never saw has 0."""
    table = np.zeros((len(values), len(classes)))
    if classes:
        table[:, np.searchsorted(classes, labels)] = values if len(labels) > 1 else 1
    return table


class Solution(NamedTuple):
    """The numbers of a trained SVM, apart from its vectors. An array that the model lacks is empty."""

    coefficients: Floats  # classes - 1 rows (one for regression), and a column for each support vector
    rho: Floats
    labels: Ints
    class_sizes: Ints
    prob_a: Floats
    prob_b: Floats
    density_marks: Floats


class TrainedSvm(NamedTuple):
    solution: Solution
    support: Ints  # the rows that are its support vectors


class Ladder(NamedTuple):
    """Jobs of --fast that differ only in C. One worker takes them in turn, each from the last one's solution."""

    key: int
    rungs: int


class TrainingJob(NamedTuple):
    """Some folds of a partition, with the rows as a recipe has prepared them."""

    partition: Partition
    folds: Sequence[int]
    mode: Mode
    details: Details
    labels: Floats
    features: Callable[[], Features]  # prepared on demand, since a matrix may make them needless
    matrix: Addresses | None  # each row of the kernel matrix, if one was precomputed
    cache_mb: float
    first_draw: int | None = None  # under -b 1, how often rand() has been called before its one fold
    ladder: Ladder | None = None  # only a job for the fast solver has one
    threads: int = 1
    report: Callable[[Callable[[], str]], None] = lambda _: (
        None
    )  # call it often, with what gives a few words of progress


class Answer(NamedTuple):
    """The predictions follow the job's folds, and within a fold the partition's order."""

    verdict: Verdict = Verdict()
    predictions: Predictions = Predictions.of(np.zeros(0))
    fits: tuple[TrainedSvm, ...] = ()
    path: int | None = None  # a checksum of the solver's path, if no coefficient ends at its bound C
    seconds: float = 0.0
    error: Exception | None = None  # ends the run


def failure(reason: str, *, died: bool = False) -> Answer:
    return Answer(Verdict(Status.FAILED, reason, died=died))


class Learner(Protocol):
    """A frozen record of a method and its parameters."""

    @property
    def kernel_function(self) -> KernelFunction | None:
        """The kernel whose precomputed matrix would spare it work, if there is one."""

    @property
    def classifies(self) -> bool: ...

    @property
    def reads_class_counts(self) -> str | None:
        """The option, if any, by which it turns a class's shortage in the training rows into a vote for it."""

    def describe(self) -> str:
        """What tells it from the other learners of its run."""

    def native_obstacle(self) -> str | None:
        """What keeps svm_cross_validation from running it, as the user would name it."""

    def rung(self) -> "tuple[Learner, float] | None":
        """Itself without C, and its C, if C is only a bound that the solver may never meet."""

    def trainings(self, mode: Mode) -> int:
        """About how many full trainings one split takes."""

    def working_bytes(self, rows: int, entries: int, classes: int, features: int) -> int:
        """The memory that it needs beside the prepared rows and any kernel matrix or cache."""
