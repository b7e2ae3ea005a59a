"""A partition: the training and test rows of each fold of one repeat. The `splits` package makes them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcv.data.dataset import Ints, Mask, spans


@dataclass(frozen=True, eq=False)
class Partition:
    """The folds of one repeat. Each tests one stretch of the rows in `order`, and trains on other stretches.

    Stretches keep leave-one-out small, where a list of training rows for each fold would grow with the square.

        order    7 2 9 | 4 0 5 | 1 8 3
        fold 0   test  | train | train      bounds[0:2] = 0, 3      stretches: 3, 9
        fold 1   train | test  | train      bounds[1:3] = 3, 6      stretches: 0, 3, 6, 9
    """

    order: Ints
    bounds: Ints  # fold f tests order[bounds[f]:bounds[f + 1]]
    stretches: Ints  # the start and the end of each stretch that trains, for one fold after another
    stretch_bounds: Ints  # fold f has stretches[stretch_bounds[f]:stretch_bounds[f + 1]]
    seed: int
    by_libsvm: bool = False  # svm_cross_validation draws these very folds from the rows in ascending order

    @classmethod
    def of(cls, order: Ints, sizes: Ints | list[int], seed: int, *, by_libsvm: bool = False) -> "Partition":
        """The folds test the first rows of `order`, `sizes` at a time, and each trains on all the others."""
        bounds = np.concatenate(([0], np.cumsum(sizes)))
        stretches = np.stack(np.broadcast_arrays(0, bounds[:-1], bounds[1:], len(order)), axis=1).ravel()
        return cls(order, bounds, stretches, 4 * np.arange(len(bounds)), seed, by_libsvm)

    @classmethod
    def by_fold(cls, rows: Ints, fold_of: Ints, folds: int, seed: int, *, by_libsvm: bool = False) -> "Partition":
        """`fold_of` is each row's fold. Rows whose fold number is `folds` or more only train."""
        sizes = np.bincount(fold_of, minlength=folds)[:folds]
        return cls.of(rows[np.argsort(fold_of, kind="stable")], sizes, seed, by_libsvm=by_libsvm)

    @classmethod
    def forward(cls, order: Ints, bounds: Ints, training_ends: Ints, seed: int) -> "Partition":
        """Fold f trains on the first `training_ends[f]` rows of `order`."""
        stretches = np.stack(np.broadcast_arrays(0, training_ends), axis=1).ravel()
        return cls(order, bounds, stretches, 2 * np.arange(len(bounds)), seed)

    @classmethod
    def untested(cls, rows: Ints, seed: int) -> "Partition":
        """One split, in which all of these rows train."""
        return cls.of(rows, [0], seed)

    @cached_property
    def key(self) -> int:
        """Equal for partitions with the same splits and seed, which can then share recipes and matrices."""
        arrays = self.order, self.bounds, self.stretches, self.stretch_bounds
        return hash((self.seed, *(array.tobytes() for array in arrays)))

    @property
    def folds(self) -> int:
        return len(self.bounds) - 1

    @property
    def tested(self) -> Ints:
        """The rows that some fold tests."""
        return self.order[self.bounds[0] : self.bounds[-1]]

    @cached_property
    def train_sizes(self) -> Ints:
        totals = np.concatenate(([0], np.cumsum(self.stretches[1::2] - self.stretches[::2])))
        return np.diff(totals[self.stretch_bounds // 2])

    @cached_property
    def leaves_one_out(self) -> bool:
        return self.folds == len(self.order) and bool((self.train_sizes == self.folds - 1).all())

    def test(self, fold: int) -> Ints:
        return self.order[self.bounds[fold] : self.bounds[fold + 1]]

    def train(self, fold: int) -> Ints:
        return self.order[_places_in(self._stretches_of(fold))]

    def untrained(self, fold: int) -> Ints:
        """The partition's rows that this fold does not train on."""
        return self.order[_places_in(np.concatenate(([0], self._stretches_of(fold), [len(self.order)])))]

    def _stretches_of(self, fold: int) -> Ints:
        return self.stretches[self.stretch_bounds[fold] : self.stretch_bounds[fold + 1]]

    def training_only_on(self, allowed: Iterable[Mask]) -> "Partition":
        """The same folds, each of which keeps only some of its training rows. Its mask is by row number."""
        stretches = []
        for fold, is_allowed in zip(range(self.folds), allowed, strict=False):
            places = _places_in(self._stretches_of(fold))
            trains = np.zeros(len(self.order), bool)
            trains[places] = is_allowed[self.order[places]]
            stretches.append(np.flatnonzero(np.diff(trains, prepend=False, append=False)))
        bounds = np.cumsum([0, *map(len, stretches)])
        fewer = replace(self, stretches=np.concatenate(stretches), stretch_bounds=bounds, by_libsvm=False)
        return self if np.array_equal(fewer.train_sizes, self.train_sizes) else fewer

    def split(self, fold: int) -> "Partition":
        """One fold as a partition of its own."""
        return Partition.of(np.concatenate((self.test(fold), self.train(fold))), [len(self.test(fold))], self.seed)

    def restricted(self, places: Ints) -> "Partition":
        """The same folds on only the rows at these ascending places of `order`, which are numbered 0, 1, 2..."""
        bounds, stretches = np.searchsorted(places, self.bounds), np.searchsorted(places, self.stretches)
        return Partition(np.arange(len(places)), bounds, stretches, self.stretch_bounds, self.seed)

    def renumbered(self, rows: Ints) -> "Partition":
        """The same partition, with each row numbered by its place among these ascending `rows`."""
        return replace(self, order=np.searchsorted(rows, self.order))


def _places_in(stretches: Ints) -> Ints:
    """2, 4, 7, 9 gives 2, 3, 7, 8."""
    return spans(stretches[::2], stretches[1::2] - stretches[::2])
