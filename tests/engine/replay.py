"""The real queue and dispatcher on a pool whose clock only pretends, so that any number of cores can be tried."""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from svmcv.data.partition import Partition
from svmcv.engine.plan.order import CuttingQueue
from svmcv.engine.tasks import Task
from svmcv.engine.workers.dispatch import run_queue
from svmcv.kernels.cache import RowOrder
from svmcv.learners.learner import TIMED_OUT, Answer, Mode
from svmcv.progress import Progress
from svmcv.recipe.recipe import FittedRecipe

FIVE_FOLDS = Partition.of(np.arange(10), [2] * 5, 1, by_libsvm=True)


def make_task(svm, partition=FIVE_FOLDS):
    layout = RowOrder(partition.key, partition.order, by_class=True)
    return Task(
        svm,
        FittedRecipe(),
        partition,
        range(partition.folds),
        layout,
        np.arange(len(partition.order)) % 2.0,
        Mode.NATIVE,
    )


class Start(NamedTuple):
    time: float
    worker: int
    task: Task


class ReplayPool:
    """`cost(svm, fold)` gives a fold's seconds, and its solver path (None if a coefficient ends at its bound)."""

    def __init__(self, cost):
        self._cost, self._running, self._order = cost, [], count()
        self.now, self.starts, self.waves = 0.0, [], []

    def prepare(self, tasks, tick):
        assert not self._running
        self.waves.append({task.matrix_key for task in tasks})

    def slots(self, plan):
        return range(plan.workers)

    def start(self, slot, task):
        assert task.matrix_key in self.waves[-1]
        self.starts.append(Start(self.now, slot, task))
        times, paths = zip(*(self._cost(task.learner, fold) for fold in task.folds), strict=True)
        answer = Answer(path=None if None in paths else hash(paths), seconds=sum(times))
        if task.time_limit is not None and answer.seconds > task.time_limit:
            answer = Answer(TIMED_OUT, seconds=task.time_limit)
        heapq.heappush(self._running, (self.now + answer.seconds, next(self._order), slot, answer))

    def collect(self):
        self.now, _, slot, answer = heapq.heappop(self._running)
        return [(slot, answer)]


def replay(svms, cost, plan, cutting, typical=0.01, urgent=()):
    """The pool after the run. Every fold of every setting has been answered exactly once."""
    pool = ReplayPool(cost)
    queue = CuttingQueue([make_task(svm)._replace(plan=plan) for svm in svms], cutting, typical)
    queue.hurry(urgent)
    answered = [
        (piece.number, fold)
        for piece, _ in run_queue(pool, queue, lambda: None, Progress(), None)
        for fold in piece.task.folds
    ]
    assert sorted(answered) == [(number, fold) for number in range(len(svms)) for fold in range(5)]
    return pool
