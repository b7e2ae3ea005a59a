"""A trial, and its outcome: one setting's predictions on some partitions, put together from tasks' answers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from svmcv.data.dataset import Floats, Ints
from svmcv.data.partition import Partition
from svmcv.engine.tasks import Task
from svmcv.learners.learner import TIMED_OUT, Answer, Predictions, Verdict
from svmcv.learners.setting import Setting
from svmcv.learners.threshold import Threshold
from svmcv.recipe.recipe import FittedRecipe


class Trial(NamedTuple):
    setting: Setting
    partitions: Sequence[Partition]
    labels: Floats  # of all rows: their own, or a shuffle of them


class TestedFold(NamedTuple):
    """One fold's test rows, and what was predicted for them."""

    repeat: int  # from 1
    fold: int  # from 1
    train_rows: int
    rows: Ints
    labels: Floats
    predictions: Predictions
    recipe: FittedRecipe = FittedRecipe()
    threshold: float | None = None

    def decided_by(self, threshold: Threshold | None) -> "TestedFold":
        if threshold is None:
            return self
        return self._replace(predictions=threshold.apply(self.predictions), threshold=threshold.value)

    def take(self, places: Ints) -> "TestedFold":
        """The fold with only the test rows at these places."""
        return self._replace(
            rows=self.rows[places], labels=self.labels[places], predictions=self.predictions.take(places)
        )


class Totals:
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
    """A trial's results, which fill up as the answers come. `time_limit` is for all its folds together."""

    def __init__(self, trial: Trial, time_limit: float | None) -> None:
        self.trial = trial
        self._totals = Totals(time_limit)
        self._total = sum(partition.folds for partition in trial.partitions)
        self._folds: dict[tuple[int, int], tuple[Predictions, FittedRecipe]] = {}

    @property
    def verdict(self) -> Verdict:
        return self._totals.verdict

    @property
    def share_done(self) -> float:
        return len(self._folds) / self._total if self.verdict.ok else 1.0

    @property
    def is_finished(self) -> bool:
        return self.share_done == 1

    def add(self, task: Task, answer: Answer) -> None:
        self._totals.add(answer)
        if not self.verdict.ok:
            return
        end, bounds = 0, task.partition.bounds
        for fold in task.folds:
            start = end
            end = end + int(bounds[fold + 1] - bounds[fold])
            self._folds[task.repeat, fold] = answer.predictions.take(slice(start, end)), task.recipe

    def folds(self) -> Iterator[TestedFold]:
        """The folds that have finished, in order. A trial that failed has none."""
        for repeat, partition in enumerate(self.trial.partitions if self.verdict.ok else ()):
            for fold, train_rows in enumerate(partition.train_sizes.tolist()):
                if found := self._folds.get((repeat, fold)):
                    rows = partition.test(fold)
                    yield TestedFold(repeat + 1, fold + 1, train_rows, rows, self.trial.labels[rows], *found)
