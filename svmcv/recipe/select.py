"""The step that keeps the features that say most about the label, each judged alone by an F-test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcv.data.dataset import Dataset, FeatureSet, Floats, Ints
from svmcv.recipe.step import Fitted, Step
from svmcv.words import counted

_ROUNDING = 1e-26  # a scatter this small beside the sum of squares is that of a constant


@dataclass(frozen=True)
class Select(Step):
    key = "select"
    reads_labels = True
    count: int
    classifies: bool = True

    def fit(self, rows: Dataset) -> "Selection":
        if not len(rows.values):
            return Selection(self, rows.indices)
        explained = explained_by_classes(rows) if self.classifies else explained_by_line(rows)
        # Among equals the later feature wins, as in scikit-learn.
        cut = max(len(explained) - self.count, 0)
        good = np.flatnonzero(explained >= np.partition(explained, cut)[cut])
        best = good[np.argsort(explained[good], kind="stable")[-self.count :]]
        return Selection(self, rows.used.indices[np.sort(best[explained[best] >= 0])])

    def describe(self) -> str:
        return f"the best {counted(self.count, 'feature')} by F-test"

    def options(self) -> list[str]:
        return ["--select", str(self.count)]

    def plain_value(self) -> object:
        return self.count


@dataclass(eq=False, repr=False)
class Selection(Fitted):
    indices: Ints  # the features keep their numbers

    @cached_property
    def _features(self) -> FeatureSet:
        return FeatureSet(self.indices)

    def apply(self, rows: Dataset) -> Dataset:
        if rows.is_full:
            columns = np.flatnonzero(self._features.positions(rows.indices[: rows.sizes[0]]) >= 0)
            kept = (rows.starts[:-1, None] + columns).ravel()
        else:
            kept = np.flatnonzero(self._features.positions(rows.indices) >= 0)
        return rows.with_entries(np.diff(np.searchsorted(kept, rows.starts)), rows.indices[kept], rows.values[kept])


def explained_by_classes(rows: Dataset) -> Floats:
    """The share of each feature's scatter that lies between the classes. F grows with it."""
    sums = _Sums(rows)
    between = np.zeros(len(rows.used))
    for label, size in rows.classes.items():
        between += size * (sums.weighted(rows.labels == label) / size - sums.means) ** 2
    return sums.share_of_scatter(between)


def explained_by_line(rows: Dataset) -> Floats:
    """Each feature's squared correlation with the target. F grows with it."""
    sums = _Sums(rows)
    target = rows.labels - rows.labels.mean()
    covariances = sums.weighted(target) - sums.means * target.sum()
    return sums.share_of_scatter(covariances**2 / (target @ target or 1))


class _Sums:
    """Sums over the rows, for each feature that they use."""

    def __init__(self, rows: Dataset) -> None:
        self._table = rows.compact()
        self.means = self.weighted(np.ones(len(rows))) / len(rows)
        if isinstance(self._table, np.ndarray):
            deviations = self._table - self.means
            self._scatter = np.einsum("ij,ij->j", deviations, deviations)
        else:  # the entries that are left out are zeros
            positions = self._table.indices
            width = len(self.means)
            absent = len(rows) - np.bincount(positions, minlength=width)
            self._scatter = np.bincount(positions, (rows.values - self.means[positions]) ** 2, width)
            self._scatter += absent * self.means**2
        self._varies = self._scatter > _ROUNDING * len(rows) * self.means**2

    def weighted(self, weights: Floats) -> Floats:
        return np.asarray(weights.astype(float) @ self._table)

    def share_of_scatter(self, part: Floats) -> Floats:
        """The share of each feature's scatter that is explained, or -1 for a constant feature."""
        return np.asarray(np.divide(part, self._scatter, out=np.full(len(part), -1.0), where=self._varies))


CLASSES = Select, Selection
