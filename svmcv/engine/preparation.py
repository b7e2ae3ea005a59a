"""What the tasks of a partition need, made once for all the settings that share it: its rows, and fitted recipes."""

from collections.abc import Sequence

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.data.partition import Partition
from svmcv.engine.outcome import Trial
from svmcv.engine.plan.memory import require_room_for_recipes
from svmcv.kernels.cache import RowOrder, Subset
from svmcv.recipe.recipe import FittedRecipe, Recipe, fit_recipe
from svmcv.settings import Machine

FoldsByRecipe = dict[FittedRecipe, Sequence[int]]
_RecipeKey = tuple[Recipe, int, bytes | None]  # all that decides what the folds of a partition fit
_KEPT_BYTES, _KEPT_RECIPES = 4 << 20, 200
_TELLING_RECIPES = 20
_NO_RECIPE = FittedRecipe()


class Preparation:
    def __init__(self, data: Dataset, machine: Machine) -> None:
        self._data = data
        self._machine = machine
        self._fitted: dict[_RecipeKey, FoldsByRecipe] = {}
        self._rows: dict[tuple[int, bool, bool], tuple[Partition, RowOrder, Subset | None]] = {}

    def rows_of(self, partition: Partition, *, by_class: bool) -> tuple[Partition, RowOrder, Subset | None]:
        """The partition as its tasks see it. One of a sample is renumbered, so that the other rows need no work."""
        if (key := (partition.key, partition.by_libsvm, by_class)) not in self._rows:
            subset = Subset(np.sort(partition.order)) if 2 * len(partition.order) < len(self._data) else None
            own = partition.renumbered(subset.rows) if subset else partition
            self._rows[key] = own, RowOrder(own.key, own.order, by_class), subset
        return self._rows[key]

    def folds_by_recipe(self, recipe: Recipe, partition: Partition, labels: Floats, repeats: int) -> FoldsByRecipe:
        """Each distinct fitted recipe, and the folds whose training rows give it.

        It refuses as soon as it can tell that so many `repeats` of this partition would not fit in memory.
        """
        if not recipe:
            return {_NO_RECIPE: range(partition.folds)}
        key = _key(recipe, partition, labels)
        if key not in self._fitted:
            data = self._data.relabelled(labels)
            folds, nbytes, all_folds = dict[FittedRecipe, list[int]](), 0, repeats * partition.folds
            for fold in range(partition.folds):
                fitted = fit_recipe(recipe, data, partition.train(fold))
                nbytes += 0 if fitted in folds else fitted.nbytes
                folds.setdefault(fitted, []).append(fold)
                # Folds may share a recipe, so the first few say little about the rest.
                if len(folds) >= _TELLING_RECIPES or fold == partition.folds - 1:
                    require_room_for_recipes(nbytes / (fold + 1) * all_folds, all_folds, self._machine)
            self._fitted[key] = {fitted: tuple(own) for fitted, own in folds.items()}
        return self._fitted[key]

    def keep_for(self, trials: Sequence[Trial]) -> None:
        """Drop the recipes that these trials do not use, unless they are few and small, since no plan counts them."""
        self._rows.clear()
        kept = [fitted for each in self._fitted.values() for fitted in each]
        if len(self._fitted) > _KEPT_RECIPES or sum(fitted.nbytes for fitted in kept) > _KEPT_BYTES:
            used = {_key(trial.setting.recipe, each, trial.labels) for trial in trials for each in trial.partitions}
            self._fitted = {key: each for key, each in self._fitted.items() if key in used}


def _key(recipe: Recipe, partition: Partition, labels: Floats) -> _RecipeKey:
    return recipe, partition.key, labels.tobytes() if any(step.reads_labels for step in recipe) else None
