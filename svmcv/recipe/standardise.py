"""The step of --scaler standard and robust, which gives each number a variance of 1.

The robust form first measures a number from its median, in units of its interquartile range, and takes asinh of that.
This changes little near the median, and turns a long tail into its logarithm. It puts a number with only two values
at a distance of 1.

Two different categories of one column are at a distance of 1 in both forms, so that they do not drown the numbers. A
feature that is mostly 0 is not centred, which keeps sparse rows sparse and changes no distance.
"""

import math
from dataclasses import dataclass

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints, Mask
from svmcv.data.schema import ColumnType
from svmcv.recipe.scaler import FittedScaler, Scaler, ranges_to_scale


@dataclass(frozen=True)
class Standardise(Scaler):
    key = "scaler"
    robust: bool = False

    @property
    def name(self) -> str:
        return "robust" if self.robust else "standard"

    def fit(self, rows: Dataset) -> "Standardising":
        features, lows, highs = ranges_to_scale(rows)
        positions = features.positions(rows.indices)
        kept = (positions >= 0) & (rows.values != 0)
        entries = _Entries(rows.owners()[kept], positions[kept], rows.values[kept], len(rows), len(features))

        centres, spreads = _medians_and_spreads(entries) if self.robust else (np.zeros(len(lows)), highs - lows)
        plain = Standardising(self, features.indices, lows, highs, centres, spreads, 0 * lows, np.ones(len(lows)))
        of_zero, of_low, of_high = (plain.scaled(each, np.arange(len(lows))) for each in (0 * lows, lows, highs))
        values = plain.scaled(entries.values, entries.positions)
        means = entries.mean(values, of_zero)
        units = np.sqrt(entries.mean((values - means[entries.positions]) ** 2, (of_zero - means) ** 2))

        if self.robust:
            is_between = (lows[entries.positions] < entries.values) & (entries.values < highs[entries.positions])
            has_two_values = entries.mean(is_between, (lows < 0) & (highs > 0)) == 0
            units = np.where(has_two_values, of_high - of_low, units)
        units = np.where(
            rows.come_from(ColumnType.CATEGORY, features.indices), math.sqrt(2) * (of_high - of_low), units
        )
        offsets = np.where(2 * entries.counts < len(rows), of_zero, means)
        return Standardising(
            self, features.indices, lows, highs, centres, spreads, offsets, np.where(units > 0, units, 1)
        )

    def describe(self) -> str:
        return "robust scaling" if self.robust else "standardised"

    def options(self) -> list[str]:
        return ["--scaler", self.name]

    def plain_value(self) -> object:
        return self.name


@dataclass(eq=False, repr=False)
class Standardising(FittedScaler):
    """x becomes (f((x − centre) / spread) − offset) / unit, where f is asinh in the robust form."""

    step: Standardise
    centres: Floats
    spreads: Floats
    offsets: Floats
    units: Floats

    def scaled(self, values: Floats, positions: Ints) -> Floats:
        values = (values - self.centres[positions]) / self.spreads[positions]
        return ((np.arcsinh(values) if self.step.robust else values) - self.offsets[positions]) / self.units[positions]


class _Entries:
    """The values that are not 0, each with its row and its feature's position."""

    def __init__(self, owners: Ints, positions: Ints, values: Floats, rows: int, features: int) -> None:
        self.owners, self.positions, self.values, self.rows = owners, positions.astype(np.intp), values, rows
        self.counts = np.bincount(self.positions, minlength=features)

    def mean(self, of_entries: Floats | Mask, of_zeros: Floats | Mask) -> Floats:
        """Each feature's mean of some quantity over all rows."""
        sums = np.bincount(self.positions, of_entries, len(self.counts))
        return np.asarray((sums + (self.rows - self.counts) * of_zeros) / self.rows)


def _medians_and_spreads(entries: _Entries) -> tuple[Floats, Floats]:
    """The spread is the interquartile range or, where that is 0, the mean distance from the median."""
    is_common = 4 * entries.counts >= entries.rows  # the others' quartiles are 0
    table = np.zeros((np.count_nonzero(is_common), entries.rows))
    own = is_common[entries.positions]
    table[(np.cumsum(is_common) - 1)[entries.positions[own]], entries.owners[own]] = entries.values[own]
    lower, medians, upper = quartiles = np.zeros((3, len(is_common)))
    quartiles[:, is_common] = np.percentile(table, [25, 50, 75], axis=1)
    distances = entries.mean(np.abs(entries.values - medians[entries.positions]), np.abs(medians))
    return medians, np.where(upper > lower, upper - lower, distances)


CLASSES = Standardise, Standardising
