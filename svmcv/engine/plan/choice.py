"""Which engine runs a task: one call of svm_cross_validation, a training for each split, or one of their stand-ins."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.engine.plan.memory import Load, own_seconds
from svmcv.engine.tasks import Task
from svmcv.errors import UsageError
from svmcv.learners.fast import scope
from svmcv.learners.learner import Learner
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import EngineName

_SLOW_SECONDS = 0.5
_PATIENCE_SECONDS = 2.0
_IDLE_CORE_SECONDS = 0.25
# What Python spends on each pair of classes, and on each of its folds.
_PAIR_SECONDS, _PAIR_FOLD_SECONDS = 1e-3, 2e-4


class Cutting(NamedTuple):
    """When a native call, which keeps one core busy, gives way to its folds side by side.

    Both apply only while other cores would wait.
    """

    expected: float = math.inf  # it is cut at once if it is expected to take this many seconds
    patience: float | None = None  # it is stopped and cut once it has taken this many


def native_obstacle(task: Task, requested: EngineName) -> str | None:
    """What keeps svm_cross_validation from running this task, as the user would name it."""
    if task.recipe:
        step = task.recipe.steps[-1].step
        return " ".join(step.options()) or "a table whose columns need preparing"
    if task.details:
        return "a metric, plot or threshold that needs decision values"
    if not task.partition.by_libsvm:
        return "--holdout, --groups, --time, --no-shuffle, --normal, rebalancing or so many folds"
    if task.partition.leaves_one_out and requested is not EngineName.NATIVE:
        return "leave-one-out"  # the folds engine skips most of its trainings
    return task.learner.native_obstacle()


def goes_native(task: Task, requested: EngineName) -> bool:
    """Whether the task is one call of svm_cross_validation."""
    obstacle = native_obstacle(task, requested)
    if requested is EngineName.NATIVE and obstacle:
        raise UsageError(f"--engine native cannot be combined with {obstacle}. Leave out --engine.")
    return not obstacle and requested is not EngineName.FOLDS


def reported_engine(so_far: EngineName, used: EngineName) -> EngineName:
    """The engine that the report names: of those that a run has used, the furthest from the native call."""
    return max(so_far, used, key=(EngineName.NATIVE, EngineName.FOLDS, EngineName.PAIRS, EngineName.SCREENED).index)


def goes_fast(svm: Learner, requested: EngineName, rows: int, classes: int) -> bool:
    """Whether the fast solver takes this learner, given that it is wanted."""
    if not isinstance(svm, Svm):
        return False
    obstacle = scope.obstacle(svm)
    if requested is not EngineName.SCREENED:
        return not obstacle and not (svm.classifies and scope.is_slower(rows, classes))
    if obstacle:
        raise UsageError(f"--engine screened cannot solve {obstacle}. With --fast, LIBSVM solves what it cannot.")
    return True


def pairs_pay(tasks: Sequence[Task], load: Load, requested: EngineName) -> bool:
    """Whether to solve each pair of classes on its own matrix, given that the matrix of all rows does not fit."""
    first = tasks[0]
    if requested is EngineName.NATIVE or not isinstance(first.learner, Svm) or not first.learner.classifies:
        return False
    handling = load.pairs * (load.tasks * _PAIR_SECONDS + load.trainings * _PAIR_FOLD_SECONDS)
    # Leave-one-out skips most trainings, which it could not do pair by pair.
    if load.pairs == 1 or first.partition.leaves_one_out or handling >= own_seconds(load) / 2:
        return False
    # A training set with two classes is no pair among others: LIBSVM then puts +1 before -1.
    distinct = {(task.partition.key, task.folds, task.labels.tobytes()): task for task in tasks}.values()
    return all(len(np.unique(task.labels[task.partition.train(fold)])) > 2 for task in distinct for fold in task.folds)


def choose_cutting(requested: EngineName, cores: int, *, in_search: bool) -> Cutting:
    """When to cut native calls into folds. In a search even a short wait adds up, batch after batch."""
    if requested is EngineName.NATIVE or cores == 1:
        return Cutting()
    return Cutting(_IDLE_CORE_SECONDS / (cores - 1) if in_search else _SLOW_SECONDS, _PATIENCE_SECONDS)
