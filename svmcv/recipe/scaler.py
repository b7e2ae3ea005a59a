"""What all scalers share: each maps every feature on its own, by a rising function that training rows have set."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, FeatureSet, Floats, Ints, Mask
from svmcv.data.schema import ColumnType
from svmcv.errors import DataError
from svmcv.recipe.step import Fitted, Step


class Ranges(NamedTuple):
    """The lowest and highest value of each feature. An entry that is left out counts as 0."""

    features: FeatureSet
    lows: Floats
    highs: Floats


def measure_ranges(data: Dataset) -> Ranges:
    if data.is_full and len(data.values):
        return Ranges(data.used, data.compact().min(axis=0), data.compact().max(axis=0))
    lows = np.full(len(data.used), np.inf)
    highs = np.full(len(data.used), -np.inf)
    counts = np.zeros(len(data.used), np.int64)
    for block in data.blocks():
        positions = data.used.positions(block.indices).astype(np.intp)
        np.minimum.at(lows, positions, block.values)
        np.maximum.at(highs, positions, block.values)
        np.add.at(counts, positions, 1)
    gaps = counts < len(data)
    lows[gaps], highs[gaps] = np.minimum(lows[gaps], 0), np.maximum(highs[gaps], 0)
    return Ranges(data.used, lows, highs)


def ranges_to_scale(rows: Dataset) -> Ranges:
    """The ranges of the features that vary, words apart."""
    features, lows, highs = measure_ranges(rows)
    kept = (lows != highs) & ~rows.come_from(ColumnType.TEXT, features.indices)
    return Ranges(FeatureSet(features.indices[kept]), lows[kept], highs[kept])


class Scaler(Step):
    @abstractmethod
    def fit(self, rows: Dataset) -> "FittedScaler":
        """Learn from training rows."""


@dataclass(eq=False, repr=False)
class FittedScaler(Fitted):
    """Constant and unknown features are dropped, and nothing is clipped.

    Words keep their weights, which have a length of 1 in each row already, and so stay sparse.
    """

    indices: Ints
    lows: Floats  # in the training rows
    highs: Floats

    @abstractmethod
    def scaled(self, values: Floats, positions: Ints) -> Floats:
        """What each value becomes, in the feature at its position among the `indices`."""

    @cached_property
    def features(self) -> FeatureSet:
        return FeatureSet(self.indices)

    @cached_property
    def _zeros(self) -> Floats:
        """What a 0 becomes, in each feature."""
        return self.scaled(np.zeros(len(self.indices)), np.arange(len(self.indices)))

    @cached_property
    def _filled(self) -> FeatureSet:
        """The features whose 0 moves, so that every row gets an entry."""
        return FeatureSet(self.indices[self._zeros != 0])

    @property
    def added_entries(self) -> int:
        return len(self._filled)

    def entries(self, data: Dataset) -> int:
        """How many entries the scaled rows have, at most."""
        kept = np.count_nonzero(self._filled.positions(data.indices) < 0)
        return len(data) * len(self._filled) + int(kept)

    def apply(self, rows: Dataset) -> Dataset:
        positions = self.features.positions(rows.indices)
        known = (positions >= 0) | rows.come_from(ColumnType.TEXT, rows.indices)
        owners = rows.owners()[known]
        indices = rows.indices[known]
        values = rows.values[known]
        positions = positions[known]
        scaled = slice(None) if positions.min(initial=0) >= 0 else positions >= 0
        positions = positions[scaled]
        values[scaled] = self.scaled(values[scaled], positions)
        if len(self._filled):
            owners, indices, values = self._fill(len(rows), owners, indices, values)
        if not np.isfinite(values).all():
            refuse_overflow(rows, np.isin(np.arange(len(rows)), owners[~np.isfinite(values)]))
        kept = values != 0
        return rows.with_entries(np.bincount(owners[kept], minlength=len(rows)), indices[kept], values[kept])

    def _fill(self, count: int, owners: Ints, indices: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
        """The entries of `count` rows, with one more wherever a 0 has moved."""
        columns = self._filled.positions(indices)
        inside = columns >= 0
        table = np.tile(self._zeros[self._zeros != 0], (count, 1))
        table[owners[inside], columns[inside]] = values[inside]
        owners = np.concatenate((np.repeat(np.arange(count), len(self._filled)), owners[~inside]))
        indices = np.concatenate((np.tile(self._filled.indices.astype(np.int32), count), indices[~inside]))
        values = np.concatenate((table.ravel(), values[~inside]))
        order = slice(None) if inside.all() else np.argsort(owners << 32 | indices, kind="stable")
        return owners[order], indices[order], values[order]


def refuse_overflow(rows: Dataset, overflowing: Mask) -> None:
    if overflowing.any():
        line = rows.lines[overflowing.argmax()]
        raise DataError(f"{rows.name}, line {line}: a number overflows when it is scaled. Check it and its range.")
