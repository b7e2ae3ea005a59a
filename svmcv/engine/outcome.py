"""One setting's predictions on some partitions, put together from its tasks' answers."""

from collections.abc import Iterator, Sequence

import numpy as np

from svmcv.dataset.rows import Floats, Ints
from svmcv.dataset.splits import Partition
from svmcv.engine.tasks import TIMED_OUT, Answer, Status, Task


class Outcome:
    def __init__(self, partitions: Sequence[Partition], tasks: int) -> None:
        self.partitions, self.tasks_left = partitions, tasks
        self.status, self.reason, self.died = Status.OK, "", False
        self.capped, self.seconds = False, 0.0
        self._folds: dict[tuple[int, int], tuple[Floats, Floats | None]] = {}

    def add(self, task: Task, answer: Answer, time_limit: float | None) -> None:
        self.tasks_left -= 1
        self.seconds += answer.seconds
        self.capped |= answer.log.capped
        self.status, self.reason, self.died = answer.status, answer.reason, answer.died
        if self.status is Status.OK and time_limit is not None and self.seconds > time_limit:
            self.status, self.reason = TIMED_OUT.status, TIMED_OUT.reason
        if self.status is not Status.OK:
            self.tasks_left = 0
            return
        first, sizes = 0, np.diff(task.partition.bounds).tolist()
        for fold in task.folds:
            part = slice(first, first := first + sizes[fold])
            decisions = None if answer.decisions is None else answer.decisions[part]
            self._folds[task.partition.key, fold] = answer.predictions[part], decisions

    def folds(self) -> Iterator[tuple[int, int, Ints, Floats, Floats | None]]:
        """The repeat, fold, test rows, predictions and decision values of each fold that has finished."""
        for repeat, partition in enumerate(self.partitions):
            for fold in range(partition.folds):
                if found := self._folds.get((partition.key, fold)):
                    yield repeat, fold, partition.test(fold), *found
