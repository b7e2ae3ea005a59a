"""The unit of work that a worker runs."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from svmcv.data.dataset import Floats, Ints
from svmcv.data.partition import Partition
from svmcv.kernels.cache import MatrixKey, RowOrder, Subset, View
from svmcv.learners.learner import Details, Ladder, Learner, Mode
from svmcv.recipe.recipe import FittedRecipe

MATRIX_CACHE_MB = 48  # shrinking walks every cached column, so over a matrix a small cache beats a large one


class Plan(NamedTuple):
    """How a batch of tasks spends cores and memory."""

    workers: int
    precompute: bool = False
    shared: int = 0  # matrices that the parent builds at a time for all workers; 0 if each builds its own
    keep_distances: int = 0  # how many matrices of distances are kept
    cache_mb: float = MATRIX_CACHE_MB


class Task(NamedTuple):
    """One learner on some folds of a partition, all of which have fitted the same recipe."""

    learner: Learner
    recipe: FittedRecipe
    partition: Partition
    folds: Sequence[int]  # a range or a tuple, so that it can be a key
    layout: RowOrder
    labels: Floats  # of the rows as it numbers them
    mode: Mode = Mode.FOLDS
    details: Details = Details()
    time_limit: float | None = None
    plan: Plan = Plan(1)
    threads: int = 1
    subset: Subset | None = None
    repeat: int = 0  # which of its trial's partitions it is on
    first_draw: int | None = None  # under -b 1, how often rand() has been called before its one fold
    ladder: Ladder | None = None  # where the fast solver runs it

    @property
    def view(self) -> View:
        return View(self.recipe.for_features, self.subset)

    @property
    def matrix_key(self) -> MatrixKey | None:
        """The kernel matrix that could serve it."""
        function = self.learner.kernel_function
        return function and MatrixKey(function, self.view, self.layout)

    @property
    def rows_key(self) -> Hashable:
        """Tasks with equal keys read the same matrix or, without one, the same prepared rows."""
        return self.matrix_key or self.view

    @property
    def rung(self) -> tuple[object, float] | None:
        """What it shares with the tasks that differ only in C, and its C."""
        if rung := self.learner.rung():
            return (
                rung[0],
                self.recipe,
                self.subset,
                self.partition.key,
                self.folds,
                hash(self.labels.tobytes()),
            ), rung[1]
        return None

    def within(self, places: Ints) -> "Task":
        """The same folds on only the rows at these ascending places of the partition's order."""
        rows = self.partition.order[places]
        partition = self.partition.restricted(places)
        layout = RowOrder(partition.key, partition.order, self.layout.by_class)
        subset = Subset(self.subset.rows[rows] if self.subset else rows)
        return self._replace(partition=partition, layout=layout, subset=subset, labels=self.labels[rows])
