"""The step that turns each column of dates into numbers: the elapsed days, and where they stand in each cycle.

A month, a weekday or an hour is a point on a circle, (sin a, cos a), so that December is as near to January as to
November, and a linear model can single out any run of them.
"""

from dataclasses import dataclass, replace

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.data.schema import Column, ColumnType, Schema
from svmcv.recipe.step import FeatureNames, Fitted, Step

_DAY = 86_400  # seconds
_CYCLES = ("month", "weekday", "hour")


class ExpandDates(Step):
    key = "dates"

    def fit(self, rows: Dataset) -> "DateExpansion":
        places = rows.places_of(ColumnType.DATE)
        times = rows.table[:, places]
        has_hours = np.asarray((times % _DAY > 0).any(axis=0))
        return DateExpansion(self, places, np.nan_to_num(np.fmin.reduce(times, axis=0)), 2 + has_hours)

    def describe(self) -> str:
        return "dates as elapsed time and cycles"


@dataclass(eq=False, repr=False)
class DateExpansion(Fitted):
    """The result is a table again. A date's column holds the elapsed days, and its cycles follow the last column."""

    places: Ints
    starts: Floats  # each column's earliest time
    cycles: Ints  # how many of the cycles each column has

    @property
    def added_entries(self) -> int:
        return 2 * int(self.cycles.sum())

    def apply(self, rows: Dataset) -> Dataset:
        times = rows.table[:, self.places]
        angles = [
            2 * np.pi * share
            for column, cycles in zip(times.T, self.cycles.tolist(), strict=True)
            for share in _shares_of_cycles(column)[:cycles]
        ]
        # Rounded, so that sin(π) is the same as sin(0), and scaling finds no range between them.
        table = np.column_stack([rows.table, *(wave(angle).round(12) for angle in angles for wave in (np.sin, np.cos))])
        table[:, self.places] = (times - self.starts) / _DAY
        return replace(rows.with_table(table), schema=self.reshape(rows.schema))

    def reshape(self, schema: Schema) -> Schema:
        columns = list(schema.columns)
        for place, cycles in zip(self.places.tolist(), self.cycles.tolist(), strict=True):
            name = columns[place].name
            columns[place] = Column(f"{name}: days")
            columns += [Column(f"{name}: {cycle} ({wave})") for cycle in _CYCLES[:cycles] for wave in ("sin", "cos")]
        return schema._replace(columns=tuple(columns))

    def rename(self, names: FeatureNames, schema: Schema) -> FeatureNames:
        columns = self.reshape(schema).columns
        return lambda index: columns[index - 1].name


def _shares_of_cycles(times: Floats) -> list[Floats]:
    """How far each time is through its year (in months), its week (in days, from Monday) and its day."""
    days = np.floor(times / _DAY)
    months = np.nan_to_num(days).astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    weekdays = (days + 3) % 7  # 1 January 1970 was a Thursday
    return [np.where(np.isnan(days), np.nan, months % 12 / 12), weekdays / 7, times % _DAY / _DAY]


CLASSES = ExpandDates, DateExpansion
