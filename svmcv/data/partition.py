"""A partition: the training and test rows of each fold of one repeat. The `splits` package makes them."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Ints

_KEYS = count()


class Partition(NamedTuple):
    """Fold f tests order[bounds[f]:bounds[f + 1]] and trains on the rest, in order.

    A hold-out has one fold. Rows past the last bound are never tested.
    """

    order: Ints
    bounds: Ints
    seed: int
    by_libsvm: bool  # svm_cross_validation draws these very folds from the rows in ascending order
    key: int  # tells partitions apart across processes
    # Rebalancing, or --normal, keeps dropped[dropped_bounds[f]:dropped_bounds[f + 1]] from fold f's training rows.
    dropped: Ints = np.zeros(0, np.int64)
    dropped_bounds: Ints = np.zeros(0, np.int64)

    @classmethod
    def of(cls, order: Ints, sizes: Ints | list[int], seed: int, *, by_libsvm: bool = False) -> "Partition":
        """The folds test the first rows of `order`, `sizes` at a time."""
        return cls(order, np.concatenate(([0], np.cumsum(sizes))), seed, by_libsvm, next(_KEYS))

    @classmethod
    def by_fold(cls, rows: Ints, fold_of: Ints, folds: int, seed: int, *, by_libsvm: bool = False) -> "Partition":
        """`fold_of` is each row's fold. Rows whose fold number is `folds` or more only train."""
        sizes = np.bincount(fold_of, minlength=folds)[:folds]
        return cls.of(rows[np.argsort(fold_of, kind="stable")], sizes, seed, by_libsvm=by_libsvm)

    @classmethod
    def untested(cls, rows: Ints, seed: int) -> "Partition":
        """One split, in which all of these rows train."""
        return cls.of(rows, [0], seed)

    @property
    def folds(self) -> int:
        return len(self.bounds) - 1

    @property
    def leaves_one_out(self) -> bool:
        return self.folds == len(self.order) and not len(self.dropped)

    @property
    def tested(self) -> Ints:
        """The rows that some fold tests."""
        return self.order[: self.bounds[-1]]

    def test(self, fold: int) -> Ints:
        return self.order[self.bounds[fold] : self.bounds[fold + 1]]

    def untested_by(self, fold: int) -> Ints:
        return np.concatenate((self.order[: self.bounds[fold]], self.order[self.bounds[fold + 1] :]))

    def train(self, fold: int) -> Ints:
        rest = self.untested_by(fold)
        return rest[~np.isin(rest, self._dropped_by(fold))] if len(self.dropped) else rest

    def untrained(self, fold: int) -> Ints:
        """The partition's rows that this fold does not train on."""
        return np.concatenate((self.test(fold), self._dropped_by(fold))) if len(self.dropped) else self.test(fold)

    def _dropped_by(self, fold: int) -> Ints:
        return self.dropped[self.dropped_bounds[fold] : self.dropped_bounds[fold + 1]]

    def dropping(self, rows: Sequence[Ints]) -> "Partition":
        """The same folds, each of which also leaves these rows out of its training set."""
        bounds = np.cumsum([0, *map(len, rows)])
        return (
            self._replace(dropped=np.concatenate(rows), dropped_bounds=bounds, by_libsvm=False) if bounds[-1] else self
        )

    def split(self, fold: int) -> "Partition":
        """One fold as a partition of its own."""
        return Partition.of(np.concatenate((self.test(fold), self.train(fold))), [len(self.test(fold))], self.seed)

    def restricted(self, places: Ints) -> "Partition":
        """The same folds on only the rows at these ascending places of `order`, which are numbered 0, 1, 2..."""
        part = Partition(np.arange(len(places)), np.searchsorted(places, self.bounds), self.seed, False, next(_KEYS))
        if not len(self.dropped):
            return part
        rows = self.order[places]
        return part.dropping([np.flatnonzero(np.isin(rows, self._dropped_by(fold))) for fold in range(self.folds)])

    def renumbered(self, rows: Ints) -> "Partition":
        """The same partition, with each row numbered by its place among these ascending `rows`."""
        return self._replace(order=np.searchsorted(rows, self.order), dropped=np.searchsorted(rows, self.dropped))
