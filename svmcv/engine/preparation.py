"""What the tasks of a partition need, made once for all the settings that share it: its rows, and fitted recipes."""

from collections.abc import Sequence

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.partition import Partition
from svmcv.kernels.cache import Layout, Subset
from svmcv.recipe.recipe import FittedRecipe, Recipe, fit_recipe

_KEPT_BYTES = 32 << 20
_NO_RECIPE = FittedRecipe()


class Preparation:
    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._fitted: dict[tuple[Recipe, int], dict[FittedRecipe, Sequence[int]]] = {}
        self._rows: dict[tuple[int, bool], tuple[Partition, Layout, Subset | None]] = {}

    def rows_of(self, partition: Partition, *, by_class: bool) -> tuple[Partition, Layout, Subset | None]:
        """A partition of a sample is renumbered within it, so that the other rows need no preparing."""
        if (partition.key, by_class) not in self._rows:
            subset = Subset(np.sort(partition.order)) if 2 * len(partition.order) < len(self._data) else None
            own = partition.renumbered(subset.rows) if subset else partition
            self._rows[partition.key, by_class] = own, Layout(own.key, own.order, by_class), subset
        return self._rows[partition.key, by_class]

    def folds_by_recipe(self, recipe: Recipe, partition: Partition) -> dict[FittedRecipe, Sequence[int]]:
        """Each distinct fitted recipe, and the folds whose training rows give it."""
        if not recipe:
            return {_NO_RECIPE: range(partition.folds)}
        if (recipe, partition.key) not in self._fitted:
            folds: dict[FittedRecipe, list[int]] = {}
            for fold in range(partition.folds):
                folds.setdefault(fit_recipe(recipe, self._data, partition.train(fold)), []).append(fold)
            self._fitted[recipe, partition.key] = {fitted: tuple(own) for fitted, own in folds.items()}
        return self._fitted[recipe, partition.key]

    def forget(self) -> None:
        """Drop what was fitted, if it takes much memory. Call it between batches."""
        self._rows.clear()
        if sum(fitted.nbytes for each in self._fitted.values() for fitted in each) > _KEPT_BYTES:
            self._fitted.clear()
