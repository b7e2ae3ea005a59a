"""Splits that respect time: each fold trains on the past, and tests the block of rows that follows it.

fold 1   train · test
fold 2   train train · test              The dot is the gap. Three folds test the last three of four blocks.
fold 3   train train train · test
"""

from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.data.partition import Partition
from svmcv.errors import UsageError
from svmcv.words import counted


class Timeline(NamedTuple):
    """Where each row of a file stands in time. Rows of one time stand together, and stay together."""

    earlier: Ints  # for each row, how many rows are before its time
    so_far: Ints  # and how many are before it or at it
    gap: int  # a label becomes known this many rows later

    @classmethod
    def of(cls, times: Floats | Ints, gap: int) -> "Timeline":
        ordered = np.sort(times)
        return cls(np.searchsorted(ordered, times, "left"), np.searchsorted(ordered, times, "right"), gap)

    def in_order(self, rows: Ints) -> Ints:
        return rows[np.argsort(self.earlier[rows], kind="stable")]

    def known_at(self, order: Ints, rows: Ints) -> Ints:
        """For each of the `rows`, how many of the first rows of `order` have a known label by its time."""
        return np.searchsorted(self.so_far[order], self.earlier[rows] - self.gap, "right")

    def partition(self, rows: Ints, folds: int, size: int, seed: int) -> Partition:
        """The folds test the last of these rows, about `size` at a time."""
        order = self.in_order(rows)
        changes = 1 + np.flatnonzero(np.diff(self.earlier[order]))
        if len(changes) < folds:
            among = "the rows have" if len(rows) == len(self.earlier) else "a training set that is split again has"
            raise UsageError(
                f"--time: {among} {counted(len(changes) + 1, 'different time')}, which cannot fill a first training "
                f"set and {counted(folds, 'test block')}. Use fewer folds, or a finer time."
            )
        # Each block starts at the change of time that is nearest to an even share of the rows that are left.
        starts, wanted, lowest = np.zeros(folds, np.int64), len(order) - max(size, 1) * folds, 0
        for fold in range(folds):
            possible = changes[lowest : len(changes) - (folds - 1 - fold)]
            lowest += 1 + (nearest := int(np.abs(possible - wanted).argmin()))
            starts[fold] = possible[nearest]
            wanted = int(starts[fold] + (len(order) - starts[fold]) // (folds - fold))
        training_ends = self.known_at(order, order[starts])
        if not training_ends[0]:
            raise UsageError(
                f"--gap {self.gap} leaves nothing of the first {counted(int(starts[0]), 'row')} to train on. Use a "
                "smaller gap, or fewer folds (in a nested search, --inner)."
            )
        return Partition.forward(order, np.append(starts, len(order)), training_ends, seed)
