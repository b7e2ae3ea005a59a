"""A trial, and its outcome: one setting's predictions on some partitions, put together from tasks' answers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from svmcv.data.dataset import Floats
from svmcv.data.partition import Partition
from svmcv.engine.tasks import Task
from svmcv.learners.learner import TIMED_OUT, Answer, Predictions, Verdict
from svmcv.learners.setting import Setting
from svmcv.recipe.recipe import FittedRecipe


class Trial(NamedTuple):
    setting: Setting
    partitions: Sequence[Partition]
    labels: Floats | None = None  # in place of the rows' own


class FoldResult(NamedTuple):
    repeat: int  # from 0
    partition: Partition
    fold: int  # from 0
    predictions: Predictions  # for the fold's test rows
    recipe: FittedRecipe


class Account:
    """The verdict and the seconds of some work, from those of its parts."""

    def __init__(self, time_limit: float | None) -> None:
        self.verdict = Verdict()
        self.seconds = 0.0
        self._time_limit = time_limit

    def add(self, answer: Answer) -> None:
        self.seconds += answer.seconds
        if self.verdict.ok:
            self.verdict = answer.verdict._replace(capped=self.verdict.capped or answer.verdict.capped)
        if self.verdict.ok and self._time_limit is not None and self.seconds > self._time_limit:
            self.verdict = TIMED_OUT


class Outcome:
    """It fills up as the answers come. `time_limit` is for the solving of all its folds together."""

    def __init__(self, partitions: Sequence[Partition], time_limit: float | None) -> None:
        self.partitions = partitions
        self._account = Account(time_limit)
        self._total = sum(partition.folds for partition in partitions)
        self._folds: dict[tuple[int, int], tuple[Predictions, FittedRecipe]] = {}

    @property
    def verdict(self) -> Verdict:
        return self._account.verdict

    @property
    def share_done(self) -> float:
        return len(self._folds) / self._total if self.verdict.ok else 1.0

    def add(self, task: Task, answer: Answer) -> None:
        self._account.add(answer)
        if not self.verdict.ok:
            return
        end, bounds = 0, task.partition.bounds
        for fold in task.folds:
            start = end
            end = end + int(bounds[fold + 1] - bounds[fold])
            self._folds[task.partition.key, fold] = answer.predictions.take(slice(start, end)), task.recipe

    def folds(self) -> Iterator[FoldResult]:
        """Those that have finished, in order."""
        for repeat, partition in enumerate(self.partitions):
            for fold in range(partition.folds):
                if found := self._folds.get((partition.key, fold)):
                    yield FoldResult(repeat, partition, fold, *found)
