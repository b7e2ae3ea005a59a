"""How often --select chose each feature."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from svmcv.data.schema import Schema
from svmcv.recipe.recipe import FittedRecipe
from svmcv.recipe.select import Selection


class SelectedFeature(NamedTuple):
    feature: str | int
    share: float  # of the training sets


def selection_shares(recipes: Iterable[FittedRecipe], schema: Schema) -> list[SelectedFeature]:
    """The most often chosen come first. They go by name, since each training set numbers its own categories."""
    counts = Counter[str | int]()
    first_index = dict[str | int, int]()
    total = 0
    for recipe in recipes:
        if selection := recipe.find(Selection):
            names = recipe.feature_names(schema)
            chosen = {names(index): index for index in selection.indices.tolist()}
            counts.update(chosen.keys())
            first_index, total = chosen | first_index, total + 1
    ordered = sorted(counts, key=lambda name: (-counts[name], first_index[name]))
    return [SelectedFeature(name, counts[name] / total) for name in ordered]
