"""The step of --relevance, which multiplies each feature by how much it matters.

A kernel treats all features alike, so those that say nothing only blur its distances. This step fits a quick model to
a sample of the rows, and measures how steeply that model changes along each feature (the diagonal of the average
gradient outer product, after Radhakrishnan, Beaglehole, Pandit and Belkin). Unlike a test of each feature alone, it
also finds features that matter only together.

The model is a ridge regression with Laplace's kernel, f(x) = Σ aᵢ exp(−‖x − xᵢ‖ / h). Its slope along feature j is

    Σ aᵢ exp(−‖x − xᵢ‖ / h) (xᵢⱼ − xⱼ) / (h ‖x − xᵢ‖)

and the feature's factor is the root of the mean square of that, over the rows x.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svmcv.data.dataset import Dataset, FeatureSet, Floats, Ints, ranks_within_classes
from svmcv.recipe.step import Fitted, Step

_SAMPLE_ROWS = 1000
_MOST_CLASSES = 20  # the commonest stand for all
_RIDGE = 0.1
_FEATURES_AT_A_TIME = 2000


@dataclass(frozen=True)
class Relevance(Step):
    key = "relevance"
    reads_labels = True
    classifies: bool = True

    def fit(self, rows: Dataset) -> "RelevanceWeighting":
        """The factors leave the mean squared distance between rows as it was, so that γ keeps its meaning."""
        sample = rows.take(_sample(rows.labels, self.classifies))
        table = sample.compact()
        if isinstance(table, np.ndarray):
            table = table - table.mean(axis=0)  # distances keep their digits
        slopes = _squared_slopes(table, self._targets(sample.labels))[: len(sample.used)]
        variances = sample.variances()
        if not 0 < (weighted := slopes @ variances) < np.inf:
            return RelevanceWeighting(self, sample.used.indices[:0], np.zeros(0))
        return RelevanceWeighting(self, sample.used.indices, np.sqrt(slopes * variances.sum() / weighted))

    def _targets(self, labels: Floats) -> Floats:
        """A centred column for each quantity that the model predicts."""
        if self.classifies:
            classes, sizes = np.unique(labels, return_counts=True)
            commonest = classes[np.argsort(-sizes, kind="stable")[: _MOST_CLASSES if len(classes) > 2 else 1]]
            targets = (labels[:, None] == commonest).astype(float)
        else:
            targets = labels[:, None] / (np.abs(labels).max() or 1)
        return np.asarray(targets - targets.mean(axis=0))

    def describe(self) -> str:
        return "weighted by relevance"

    def options(self) -> list[str]:
        return ["--relevance"]

    def plain_value(self) -> object:
        return True


@dataclass(eq=False, repr=False)
class RelevanceWeighting(Fitted):
    """A feature that the sample did not have keeps its value."""

    indices: Ints
    factors: Floats

    @cached_property
    def _features(self) -> FeatureSet:
        return FeatureSet(self.indices)

    def apply(self, rows: Dataset) -> Dataset:
        factors = np.append(self.factors, 1)[self._features.positions(rows.indices)]
        return rows.with_entries(rows.sizes, rows.indices, rows.values * factors)


def _sample(labels: Floats, classifies: bool) -> Ints:
    """Rows from all over the file, with as many of a rare class as it can give."""
    rows = np.random.default_rng(0).permutation(len(labels))
    if classifies:
        rows = rows[np.argsort(ranks_within_classes(labels[rows]), kind="stable")]
    return np.sort(rows[:_SAMPLE_ROWS])


def _squared_slopes(table: Any, targets: Floats) -> Floats:
    """Each feature's mean squared slope, up to a common factor. The `table` is dense or sparse."""
    products = _dense(table @ table.T)
    squares = products.diagonal()
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))
    if not 0 < (typical := distances.mean()) < np.inf:
        return np.zeros(table.shape[1])
    distances = (distances / typical).astype(np.float32)
    kernel = np.exp(-distances / 2)
    coefficients = np.linalg.solve(kernel + _RIDGE * np.eye(len(kernel), dtype=np.float32), targets.astype(np.float32))
    # The kernel has no slope at a row itself, or at its copy.
    pulls = np.divide(kernel, distances, out=np.zeros_like(kernel), where=distances > 1e-6)
    slopes = np.zeros(table.shape[1])
    for column in coefficients.T:
        weights = pulls * column
        np.fill_diagonal(weights, -weights.sum(axis=1))
        for first in range(0, table.shape[1], _FEATURES_AT_A_TIME):
            some = slice(first, first + _FEATURES_AT_A_TIME)
            slopes[some] += ((weights @ table[:, some]) ** 2).sum(axis=0)
    return slopes


def _dense(table: Any) -> Floats:
    return np.asarray(table if isinstance(table, np.ndarray) else table.toarray())


CLASSES = Relevance, RelevanceWeighting
