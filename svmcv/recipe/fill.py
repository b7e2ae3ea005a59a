"""The step that gives each missing number of a table its column's median."""

from dataclasses import dataclass

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.data.schema import ColumnType
from svmcv.recipe.step import Fitted, Step


class Fill(Step):
    key = "fill"

    def fit(self, rows: Dataset) -> "Filling":
        places = rows.places_of(ColumnType.NUMBER)
        ordered = np.sort(rows.table[:, places], axis=0)  # NaN sorts last
        counts = np.count_nonzero(~np.isnan(ordered), axis=0)
        lower, upper = (ordered[middle, np.arange(len(places))] for middle in ((counts - 1) // 2, counts // 2))
        return Filling(self, places, np.where(counts > 0, lower / 2 + upper / 2, 0))

    def describe(self) -> str:
        return "median for missing numbers"


@dataclass(eq=False, repr=False)
class Filling(Fitted):
    places: Ints  # of the numeric columns, from 0
    medians: Floats

    def apply(self, rows: Dataset) -> Dataset:
        fillers = np.full(len(rows.schema.columns), np.nan)
        fillers[self.places] = self.medians
        return rows.with_entries(rows.sizes, rows.indices, np.where(np.isnan(rows.table), fillers, rows.table).ravel())


CLASSES = Fill, Filling
