"""The step that turns each column of categories into one feature for each category (one-hot)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.data.schema import MAX_CATEGORIES, ColumnType, Schema
from svmcv.recipe.step import FeatureNames, Fitted, Step

# A column's slots are: its own value, or a missing category; then each category.
_VALUE_OR_MISSING = 0


class Encode(Step):
    key = "encode"

    def fit(self, rows: Dataset) -> "Encoding":
        slots = [np.array([_VALUE_OR_MISSING])] * len(rows.schema.columns)
        for place in rows.places_of(ColumnType.CATEGORY).tolist():
            counts = np.bincount(_slots(rows.table[:, place]))
            commonest = np.argsort(-counts, kind="stable")[: MAX_CATEGORIES + bool(counts[_VALUE_OR_MISSING])]
            slots[place] = np.sort(commonest[counts[commonest] > 0])
        return Encoding(self, np.repeat(np.arange(len(slots)), list(map(len, slots))), np.concatenate(slots))

    def describe(self) -> str:
        return "one-hot categories"


@dataclass(eq=False, repr=False)
class Encoding(Fitted):
    """Feature i + 1 stands for `slots[i]` of the column at `places[i]`. A category without a feature counts as none."""

    places: Ints
    slots: Ints

    @cached_property
    def _keys(self) -> Ints:
        """Each feature's place and slot in one ascending number."""
        return self.places << 32 | self.slots

    def apply(self, rows: Dataset) -> Dataset:
        places = rows.places_of(ColumnType.CATEGORY)
        codes = rows.table[:, places]
        keys = places << 32 | _slots(codes)
        found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        values = rows.table.copy()
        values[:, places] = (self._keys[found] == keys) & ~(codes < 0)
        firsts = np.searchsorted(self.places, np.arange(values.shape[1])).astype(np.int32)
        indices = np.tile(firsts + 1, (len(rows), 1))
        indices[:, places] = found + 1
        kept = values != 0
        return replace(rows.with_entries(kept.sum(axis=1), indices[kept], values[kept]), origins=self.places)

    def rename(self, names: FeatureNames, schema: Schema) -> FeatureNames:
        def name(index: int) -> str:
            column = schema.columns[int(self.places[index - 1])]
            slot = int(self.slots[index - 1])
            if column.categories is None:
                return column.name
            return f"{column.name}={'missing' if slot == _VALUE_OR_MISSING else column.categories[slot - 1]}"

        return name


def _slots(codes: Floats) -> Ints:
    return np.where(np.isnan(codes), _VALUE_OR_MISSING, codes + 1).astype(np.int64)


CLASSES = Encode, Encoding
