"""The step that scales each feature to a range, with svm-scale's arithmetic."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, FeatureSet, Floats, Ints, Mask
from svmcv.data.schema import ColumnType
from svmcv.errors import DataError
from svmcv.recipe.step import Fitted, Step
from svmcv.words import number_text

Interval = tuple[float, float]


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


@dataclass(frozen=True)
class Scale(Step):
    key = "scale"
    lower: float = -1.0
    upper: float = 1.0

    def fit(self, rows: Dataset) -> "Scaling":
        features, lows, highs = measure_ranges(rows)
        scaled = ~rows.come_from(ColumnType.TEXT, features.indices)
        return self.with_ranges(Ranges(features, lows, np.where(scaled, highs, lows)))

    def with_ranges(self, ranges: Ranges) -> "Scaling":
        varies = ranges.lows != ranges.highs
        return Scaling(self, ranges.features.indices[varies], ranges.lows[varies], ranges.highs[varies])

    def describe(self) -> str:
        return f"scaled to [{self.lower:g}, {self.upper:g}]"

    def options(self) -> list[str]:
        return (
            ["--scale"]
            if self == Scale()
            else ["--scale-range", f"{number_text(self.lower)},{number_text(self.upper)}"]
        )


@dataclass(eq=False, repr=False)
class Scaling(Fitted):
    """Maps each feature's range onto the step's. Constant and unknown features are dropped; nothing is clipped.

    Words keep their weights, which have a length of 1 in each row already, and so stay sparse.
    """

    step: Scale
    indices: Ints
    lows: Floats
    highs: Floats

    @property
    def target(self) -> Interval:
        return self.step.lower, self.step.upper

    @cached_property
    def features(self) -> FeatureSet:
        return FeatureSet(self.indices)

    @cached_property
    def _zeros(self) -> Floats:
        """What a 0 becomes, in each feature."""
        return stretch(np.zeros(len(self.lows)), self.lows, self.highs, self.target)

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
        values[scaled] = stretch(values[scaled], self.lows[positions], self.highs[positions], self.target)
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


def stretch(values: Floats, low: Floats | float, high: Floats | float, target: Interval) -> Floats:
    """Map `low` and `high` exactly onto the ends of `target`, and all else in proportion."""
    lower, upper = target
    with np.errstate(all="ignore"):
        between = lower + (upper - lower) * (values - low) / (high - low)
    return np.where(values == low, lower, np.where(values == high, upper, between))


def refuse_overflow(rows: Dataset, overflowing: Mask) -> None:
    if overflowing.any():
        line = rows.lines[overflowing.argmax()]
        raise DataError(f"{rows.name}, line {line}: a number overflows when it is scaled. Check it and its range.")


CLASSES = Scale, Scaling
