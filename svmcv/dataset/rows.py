"""The dataset: labelled sparse rows whose memory follows the non-zeros, never the highest index."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]

MAX_INDEX = 2**31 - 1
_TABLE_SIZE = 1 << 22


class Dataset:
    """Row i holds indices[starts[i]:starts[i + 1]], ascending and as the file wrote them, and their values.

    A missing label or qid is NaN. `lines` are the rows' line numbers and `skipped` those of title lines.
    """

    def __init__(
        self,
        name: str,
        labels: Floats,
        qids: Floats,
        lines: Ints,
        sizes: Ints,
        indices: Ints,
        values: Floats,
        skipped: tuple[int, ...] = (),
    ) -> None:
        self.name, self.labels, self.qids, self.lines, self.sizes = name, labels, qids, lines, sizes
        self.indices, self.values, self.skipped = indices, values, skipped
        self.starts: Ints = np.concatenate(([0], np.cumsum(sizes)))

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
        return 40 * len(self) + 12 * len(self.values)

    @cached_property
    def not_classes(self) -> Ints:
        """The rows whose labels LIBSVM would mangle as classes: fractions, and numbers beyond 32 bits."""
        return np.flatnonzero((self.labels != np.trunc(self.labels)) | (np.abs(self.labels) > MAX_INDEX))

    @cached_property
    def classes(self) -> dict[float, int]:
        return count_labels(self.labels)

    @cached_property
    def used(self) -> "FeatureSet":
        """The features that some row mentions."""
        if self.span[1] >= _TABLE_SIZE:
            return FeatureSet(np.unique(self.indices))
        seen = np.zeros(self.span[1] + 1, bool)
        seen[self.indices] = True
        return FeatureSet(np.flatnonzero(seen))

    def owners(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def take(self, rows: Ints | slice) -> "Dataset":
        sizes = self.sizes[rows]
        entries: Ints | slice
        if isinstance(rows, slice):
            first, last, _ = rows.indices(len(self))
            entries = slice(self.starts[first], self.starts[last])
        else:
            entries = np.repeat(self.starts[rows] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        heads = self.labels[rows], self.qids[rows], self.lines[rows]
        return Dataset(self.name, *heads, sizes, self.indices[entries], self.values[entries], self.skipped)

    def with_entries(self, sizes: Ints, indices: Ints, values: Floats) -> "Dataset":
        return Dataset(self.name, self.labels, self.qids, self.lines, sizes, indices, values, self.skipped)

    def blocks(self, entries: int = 1 << 18, padding: int = 1) -> Iterator["Dataset"]:
        """Consecutive rows, about `entries` at a time when each row counts for `padding` more than it has."""
        weight = self.starts[:-1] + padding * np.arange(len(self))
        cuts = np.flatnonzero(np.diff(weight // entries, prepend=-1)).tolist()
        return (self.take(slice(first, last)) for first, last in pairwise([*cuts, len(self)]))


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


def first_seen_codes(values: NDArray[Any]) -> Ints:
    """Number the distinct values 0, 1, 2... in order of first appearance."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]
