"""The dataset: labelled sparse rows whose memory follows the non-zeros, never the highest index."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcv.data.schema import Column, ColumnType, Remarks, Schema
from svmcv.errors import DataError

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]

MAX_INDEX = 2**31 - 1
_TABLE_SIZE = 1 << 22
_ARRAYS = {
    "labels": np.float64,
    "group_codes": np.float64,
    "lines": np.int64,
    "sizes": np.int64,
    "indices": np.int32,
    "values": np.float64,
}
_OPTIONAL_ARRAYS = ("ids", "kept", "times")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled sparse rows. Row i holds indices[starts[i]:starts[i + 1]], ascending, and their values."""

    name: str
    labels: Floats  # NaN where a row has none
    group_codes: Floats  # an svmlight row's qid, or a table's number for its group; NaN where a row has none
    lines: Ints  # each row's line in its file
    sizes: Ints  # the number of entries in each row
    indices: Ints
    values: Floats
    skipped: tuple[int, ...] = ()  # the lines that are no rows, such as titles
    ids: Texts | None = None  # what names each row, where the file does
    kept: Texts | None = None  # the cells that --keep carries along, with a line for each row
    times: Floats | None = None  # from the column that --time names; only their order matters
    schema: Schema = Schema()
    remarks: Remarks = Remarks()
    sha256: str | None = None  # of its file, where a model will remember that
    origins: Ints | None = None  # see `feature_places`; None while each column is one feature

    @classmethod
    def of_table(cls, name: str, labels: Floats, lines: Ints, table: Floats) -> "Dataset":
        none = np.zeros(0, np.int64)
        return cls(name, labels, np.full(len(labels), np.nan), lines, none, none, np.zeros(0)).with_table(table)

    @cached_property
    def starts(self) -> Ints:
        return np.concatenate(([0], np.cumsum(self.sizes)))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first index of the file's numbering (0 or 1), and its highest index."""
        return int(self.indices.min(initial=1)), int(self.indices.max(initial=0))

    @property
    def features(self) -> int:
        return self.span[1] + 1 - self.span[0]

    @property
    def nbytes(self) -> int:
        return (40 if self.ids is None else 110) * len(self) + 12 * len(self.values)

    @cached_property
    def classes(self) -> dict[float, int]:
        return count_labels(self.labels)

    @cached_property
    def is_full(self) -> bool:
        """Whether all rows have the same features, so that their values are a plain matrix."""
        if not len(self) or (self.sizes != self.sizes[0]).any():
            return False
        return bool((self.indices.reshape(len(self), self.sizes[0]) == self.indices[: self.sizes[0]]).all())

    @cached_property
    def used(self) -> "FeatureSet":
        """The features that some row mentions."""
        if self.is_full:
            return FeatureSet(self.indices[: self.sizes[0]].astype(np.intp))
        if self.span[1] >= _TABLE_SIZE:
            return FeatureSet(np.unique(self.indices))
        seen = np.zeros(self.span[1] + 1, bool)
        seen[self.indices] = True
        return FeatureSet(np.flatnonzero(seen))

    @property
    def table(self) -> Floats:
        """A table's values as they were read, with a column for each of the schema's. A missing value is NaN."""
        return self.values.reshape(len(self), len(self.schema.columns))

    def places_of(self, wanted: ColumnType) -> Ints:
        """Where the columns of this type stand in the schema, from 0."""
        return np.flatnonzero([column.type is wanted for column in self.schema.columns])

    @property
    def feature_places(self) -> Ints:
        """For the feature with index i + 1, the place of the column that a recipe made it from."""
        return np.arange(len(self.schema.columns)) if self.origins is None else self.origins

    def come_from(self, wanted: ColumnType, indices: Ints) -> Mask:
        """Which of these features come from a column of this type: one-hot features from categories, say."""
        places = self.places_of(wanted)
        if not len(places):  # an svmlight file has only numbers
            return np.full(len(indices), wanted is ColumnType.NUMBER and not self.schema.columns)
        return np.isin(self.feature_places, places)[indices - 1]

    def compact(self) -> Any:
        """A matrix with a column for each used feature: an array, or SciPy's CSR if an array would be far larger."""
        shape = len(self), max(len(self.used), 1)
        if self.is_full and len(self.values):
            return self.values.reshape(shape)
        positions = self.used.positions(self.indices)
        if shape[0] * shape[1] > max(10 * len(self.values), 1 << 20):
            from scipy import sparse

            return sparse.csr_matrix((self.values, positions, self.starts), shape)
        table = np.zeros(shape)
        table.ravel()[np.repeat(shape[1] * np.arange(len(self)), self.sizes) + positions] = self.values
        return table

    def variances(self) -> Floats:
        """The variance of each used feature. Twice their sum is the mean squared distance between two rows."""
        positions, width = self.used.positions(self.indices), len(self.used)
        means = np.bincount(positions, self.values, width) / len(self)
        zeros = len(self) - np.bincount(positions, minlength=width)
        return np.asarray(
            (np.bincount(positions, (self.values - means[positions]) ** 2, width) + zeros * means**2) / len(self)
        )

    def with_table(self, table: Floats) -> "Dataset":
        rows, width = table.shape
        return self.with_entries(
            np.full(rows, width), np.tile(np.arange(1, width + 1, dtype=np.int32), rows), table.ravel()
        )

    @property
    def row_numbers(self) -> Ints:
        """Each row's number in its file, from 1, counting the rows that were left out."""
        return np.arange(1, len(self) + 1) + np.searchsorted(self.remarks.unlabelled, self.lines)

    def owners(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def take(self, rows: Ints | slice) -> "Dataset":
        sizes = self.sizes[rows]
        if isinstance(rows, slice):
            first, last, _ = rows.indices(len(self))
            span = slice(self.starts[first], self.starts[last])
            indices, values = self.indices[span], self.values[span]
        elif self.is_full and len(rows) <= len(self):
            indices = self.indices[: sizes.sum()]
            values = self.values.reshape(len(self), self.sizes[0])[rows].ravel()
        else:
            entries = spans(self.starts[rows], sizes)
            indices, values = self.indices[entries], self.values[entries]
        return replace(
            self,
            labels=self.labels[rows],
            group_codes=self.group_codes[rows],
            lines=self.lines[rows],
            **{field: each[rows] for field in _OPTIONAL_ARRAYS if (each := getattr(self, field)) is not None},
            sizes=sizes,
            indices=indices,
            values=values,
        )

    def without_unlabelled(self) -> "Dataset":
        """The rows of a table that have a label. Its remarks list the others."""
        missing = np.isnan(self.labels)
        if missing.all():
            raise DataError(f"{self.name}: no row has a label in the column {self.schema.label}.")
        if not missing.any():
            return self
        remarks = self.remarks._replace(unlabelled=tuple(self.lines[missing].tolist()))
        return replace(self.take(np.flatnonzero(~missing)), remarks=remarks)

    def with_time_from(self, place: int) -> "Dataset":
        """A table's rows, in which this column is no longer a feature but the time."""
        schema = self.schema._replace(time=self.schema.columns[place])
        return replace(self, times=self.table[:, place].copy(), schema=schema).without_column(place)

    def without_column(self, place: int) -> "Dataset":
        """A table's rows with one feature less."""
        columns = self.schema.columns
        return replace(
            self.with_table(np.delete(self.table, place, axis=1)),
            schema=self.schema._replace(columns=columns[:place] + columns[place + 1 :]),
            remarks=self.remarks._replace(unused=(*self.remarks.unused, columns[place].name)),
        )

    def relabelled(self, labels: Floats) -> "Dataset":
        return replace(self, labels=labels)

    def with_normal(self, normal: float | None) -> "Dataset":
        """The rows as a one-class SVM sees them: +1 for the `normal` class, and -1 for all other labelled rows."""
        if normal is None:
            return self
        labels = np.where(self.labels == normal, 1.0, np.where(np.isnan(self.labels), np.nan, -1.0))
        return replace(self, labels=labels, schema=self.schema._replace(normal=normal))

    def with_entries(self, sizes: Ints, indices: Ints, values: Floats) -> "Dataset":
        return replace(self, sizes=sizes, indices=indices, values=values)

    def blocks(self, entries: int = 1 << 18, padding: int = 1) -> Iterator["Dataset"]:
        """Consecutive rows, about `entries` at a time when each row counts for `padding` more than it has."""
        if 0 < len(self.values) + padding * len(self) < entries:
            return iter([self])
        weight = self.starts[:-1] + padding * np.arange(len(self))
        cuts = np.flatnonzero(np.diff(weight // entries, prepend=-1)).tolist()
        return (self.take(slice(first, last)) for first, last in pairwise([*cuts, len(self)]))


def join_rows(name: str, blocks: Iterable[Dataset]) -> Dataset:
    """Consecutive blocks as one dataset. The last block's schema and remarks hold for all, but corpora add up."""
    # A bytearray grows in place, where concatenating at the end would need everything twice.
    buffers = {field: bytearray() for field in _ARRAYS}
    skipped = set[int]()
    schema = Schema()
    remarks = Remarks()
    origins = None
    columns = list[tuple[Column, ...]]()  # of each block that has its own
    optional: dict[str, list[Any]] = {field: [] for field in _OPTIONAL_ARRAYS}
    for block in blocks:
        for field, buffer in buffers.items():
            buffer += np.ascontiguousarray(getattr(block, field), _ARRAYS[field]).data
        for field, parts in optional.items():
            parts += [] if getattr(block, field) is None else [getattr(block, field)]
        skipped = skipped.union(block.skipped)
        if block.schema.columns is not schema.columns:
            columns.append(block.schema.columns)
        schema = block.schema
        remarks = block.remarks
        origins = block.origins
    arrays: dict[str, Any] = {field: np.frombuffer(buffer, _ARRAYS[field]) for field, buffer in buffers.items()}
    arrays |= {field: np.concatenate(parts) for field, parts in optional.items() if parts}
    return Dataset(
        name,
        **arrays,
        skipped=tuple(sorted(skipped)),
        schema=schema._replace(columns=tuple(map(_with_all_texts, *columns))) if len(columns) > 1 else schema,
        remarks=remarks,
        origins=origins,
    )


def _with_all_texts(*of_blocks: Column) -> Column:
    """One column of several blocks as the last has it, but with the texts of all."""
    last = of_blocks[-1]
    return (
        last._replace(corpus=last.corpus.joined(each.corpus for each in of_blocks if each.corpus))
        if last.corpus
        else last
    )


def spans(firsts: Ints, sizes: Ints) -> Ints:
    """All numbers of several ranges, one range after another: firsts [5, 1] and sizes [2, 3] give 5, 6, 1, 2, 3."""
    return np.asarray((firsts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum()))


class FeatureSet:
    """Ascending feature indices, and the position of any index among them."""

    def __init__(self, indices: Ints) -> None:
        self.indices = indices
        self._table = None
        if (highest := int(indices.max(initial=0))) < _TABLE_SIZE:
            self._table = np.full(highest + 2, -1, np.int32)
            self._table[indices] = np.arange(len(indices))

    def __len__(self) -> int:
        return len(self.indices)

    def positions(self, indices: Ints) -> Ints:
        """-1 for an index that is not in the set."""
        if self._table is not None:
            return self._table.take(indices, mode="clip")
        found = np.searchsorted(self.indices, indices)
        return np.where(self.indices.take(found, mode="clip") == indices, found, -1)


def count_labels(labels: Floats) -> dict[float, int]:
    """The number of rows with each label, by ascending label."""
    distinct, counts = np.unique(labels, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def ranks_within_classes(labels: Floats) -> Ints:
    """For each row, how many earlier rows have its label."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    ranks = np.empty(len(labels), np.int64)
    ranks[np.argsort(codes, kind="stable")] = spans(0 * sizes, sizes)
    return ranks


def first_seen_codes(values: NDArray[Any]) -> Ints:
    """Number the distinct values 0, 1, 2... in order of first appearance."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]
