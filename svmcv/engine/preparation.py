"""Fits a recipe on the training rows of each split, once for all the settings that share it."""

from collections.abc import Sequence

from svmcv.data.dataset import Dataset
from svmcv.data.partition import Partition
from svmcv.recipe.recipe import FittedRecipe, Recipe, fit_recipe

_KEPT_BYTES = 32 << 20


class Preparation:
    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._fitted: dict[tuple[Recipe, int], dict[FittedRecipe, Sequence[int]]] = {}

    def folds_by_recipe(self, recipe: Recipe, partition: Partition) -> dict[FittedRecipe, Sequence[int]]:
        """Each distinct fitted recipe, and the folds whose training rows give it."""
        if not recipe:
            return {FittedRecipe(): range(partition.folds)}
        if (recipe, partition.key) not in self._fitted:
            folds: dict[FittedRecipe, list[int]] = {}
            for fold in range(partition.folds):
                folds.setdefault(fit_recipe(recipe, self._data, partition.train(fold)), []).append(fold)
            self._fitted[recipe, partition.key] = {fitted: tuple(own) for fitted, own in folds.items()}
        return self._fitted[recipe, partition.key]

    def forget(self) -> None:
        """Drop what was fitted, if it takes much memory. Call it between batches."""
        if sum(fitted.nbytes for each in self._fitted.values() for fitted in each) > _KEPT_BYTES:
            self._fitted.clear()
