"""The data, as every result names it."""

from typing import NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.data.schema import Schema


class Summary(NamedTuple):
    name: str
    rows: int
    features: int
    classes: int | None
    schema: Schema
    unlabelled: int = 0  # the rows of a table that were left out for lack of a label
    no_label: tuple[str, ...] = ()  # the words that they had in its place
    unused: tuple[str, ...] = ()  # the columns that are neither features nor the label

    @classmethod
    def of(cls, data: Dataset, *, has_classes: bool) -> "Summary":
        return cls(
            data.name,
            len(data),
            data.features,
            len(data.classes) if has_classes else None,
            data.schema,
            len(data.remarks.unlabelled),
            data.remarks.no_label,
            data.remarks.unused,
        )
