"""The unit of work that a worker runs, and what it sends back."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import Floats, Ints
from svmcv.dataset.splits import Partition
from svmcv.engine.plan import Plan
from svmcv.native.log import SolverLog
from svmcv.native.solver import Solution
from svmcv.settings import Kernel, Setting


class Mode(Enum):
    NATIVE = auto()  # one call of svm_cross_validation
    FOLDS = auto()  # train and predict, split by split
    FIT = auto()  # train on the first split's training rows and return the model


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"
    TIMEOUT = "timeout"


class Task(NamedTuple):
    setting: Setting
    partition: Partition
    folds: range
    mode: Mode
    positive: float | None = None  # also return decision values, high for this label
    time_limit: float | None = None
    plan: Plan = Plan(1)
    threads: int = 1

    @property
    def scaling_key(self) -> tuple[object, ...]:
        """Tasks with equal keys see the same feature values. A scaled task has one fold."""
        return (self.setting.scale, self.partition.key, self.folds[0]) if self.setting.scale else ()

    @property
    def distance_key(self) -> tuple[object, ...]:
        return self.setting.kernel is Kernel.RBF, self.scaling_key

    @property
    def matrix_key(self) -> tuple[object, ...]:
        setting = self.setting
        shape = setting.rival, setting.kernel, setting.gamma, setting.degree, setting.coef0
        return shape, self.partition.key, self.scaling_key

    @property
    def estimates(self) -> bool:
        """Whether it fits probabilities. In cross-validation they change only a classifier's predictions."""
        return self.setting.probability and (self.mode is Mode.FIT or self.setting.svm_type.classifies)

    @property
    def takes_matrix(self) -> bool:
        return self.setting.rival is None and self.setting.kernel is not Kernel.PRECOMPUTED


class Answer(NamedTuple):
    """The arrays follow the task's folds, and within a fold the partition's order."""

    status: Status = Status.OK
    reason: str = ""
    died: bool = False  # the worker was lost, which says nothing about the setting
    predictions: Floats = np.zeros(0)
    decisions: Floats | None = None
    log: SolverLog = SolverLog()
    seconds: float = 0.0
    support: Ints | None = None
    solution: Solution | None = None
    error: Exception | None = None  # ends the run

    @classmethod
    def of(cls, task: Task, predictions: list[Floats], decisions: list[Floats]) -> "Answer":
        values = None if task.positive is None else np.concatenate(decisions)
        return cls(predictions=np.concatenate(predictions), decisions=values)


TIMED_OUT = Answer(Status.TIMEOUT, "it ran past --cell-timeout")


def failure(reason: str, *, died: bool = False) -> Answer:
    return Answer(Status.FAILED, reason, died)
