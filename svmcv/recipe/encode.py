"""The step that turns each column of categories into one feature for each category (one-hot)."""

from dataclasses import dataclass

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.data.schema import Schema
from svmcv.recipe.step import FeatureNames, Fitted, Step

# A column's slots are: a number, or a missing category; then each category.
_NUMBER_OR_MISSING = 0


class Encode(Step):
    key = "encode"

    def fit(self, rows: Dataset) -> "Encoding":
        places, slots = [], []
        for place, column in enumerate(rows.schema.columns):
            seen = (
                [_NUMBER_OR_MISSING]
                if column.categories is None
                else np.flatnonzero(np.bincount(_slots(rows.table[:, place])))
            )
            places += [place] * len(seen)
            slots += list(seen)
        return Encoding(self, np.array(places, np.int64), np.array(slots, np.int64))

    def describe(self) -> str:
        return "one-hot categories"


@dataclass(eq=False, repr=False)
class Encoding(Fitted):
    """Feature i + 1 stands for `slots[i]` of the column at `places[i]`. A category without a feature counts as none."""

    places: Ints
    slots: Ints

    def apply(self, rows: Dataset) -> Dataset:
        table = rows.table
        firsts = np.searchsorted(self.places, np.arange(table.shape[1] + 1))
        indices = np.tile(firsts[:-1].astype(np.int32) + 1, (len(rows), 1))
        values = table.copy()
        for place, column in enumerate(rows.schema.columns):
            if column.categories is not None:
                known = self.slots[firsts[place] : firsts[place + 1]]
                slots = _slots(table[:, place])
                found = np.searchsorted(known, slots).clip(max=len(known) - 1)
                indices[:, place] += found
                values[:, place] = (known[found] == slots) & ~(table[:, place] < 0)
        kept = values != 0
        return rows.with_entries(kept.sum(axis=1), indices[kept], values[kept])

    def rename(self, names: FeatureNames, schema: Schema) -> FeatureNames:
        def name(index: int) -> str:
            column = schema.columns[int(self.places[index - 1])]
            slot = int(self.slots[index - 1])
            if column.categories is None:
                return column.name
            return f"{column.name}={'missing' if slot == _NUMBER_OR_MISSING else column.categories[slot - 1]}"

        return name


def _slots(codes: Floats) -> Ints:
    return np.where(np.isnan(codes), _NUMBER_OR_MISSING, codes + 1).astype(np.int64)
