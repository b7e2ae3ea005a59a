"""A recipe: the steps that prepare rows for a learner, fitted on training rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any, TypeVar

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints, join_rows
from svmcv.data.schema import Schema
from svmcv.recipe.step import FeatureNames, Fitted, Step

# Every step's key and module, in the order in which they run. A module is loaded only if its step is used.
STEPS = {
    "dates": "dates",
    "fill": "fill",
    "encode": "encode",
    "tfidf": "tfidf",
    "select": "select",
    "scale": "scale",
    "scaler": "standardise",
    "relevance": "relevance",
    "scale_target": "target",
}

Recipe = tuple[Step, ...]
AnyStep = TypeVar("AnyStep", bound=Step)
AnyFitted = TypeVar("AnyFitted", bound=Fitted)


def recipe_of(*steps: Step | None) -> Recipe:
    """The steps that are given, in their running order."""
    return tuple(sorted(filter(None, steps), key=lambda step: list(STEPS).index(step.key)))


def find_step(recipe: Recipe, kind: type[AnyStep]) -> AnyStep | None:
    return next((step for step in recipe if isinstance(step, kind)), None)


@dataclass(frozen=True)
class FittedRecipe:
    """A value: two that have learned the same are equal, so the folds that they serve can share a kernel matrix."""

    steps: tuple[Fitted, ...] = field(default=(), compare=False)
    digest: bytes = b""

    @classmethod
    def of(cls, steps: Sequence[Fitted]) -> "FittedRecipe":
        if not steps:
            return cls()
        from hashlib import blake2b  # it is slow to load, and most runs have no recipe

        summary = blake2b(digest_size=16)
        for fitted in steps:
            summary.update(repr(fitted.step).encode())
            for array in fitted.arrays().values():
                summary.update(len(array).to_bytes(8) + array.tobytes())
        return cls(tuple(steps), summary.digest())

    def __bool__(self) -> bool:
        return bool(self.steps)

    @property
    def for_features(self) -> "FittedRecipe":
        """The recipe without the steps that change only the labels."""
        # A recipe that cached itself would keep its arrays until garbage is next collected.
        return self if all(fitted.step.changes_features for fitted in self.steps) else self._feature_steps

    @cached_property
    def _feature_steps(self) -> "FittedRecipe":
        return FittedRecipe.of([fitted for fitted in self.steps if fitted.step.changes_features])

    @cached_property
    def nbytes(self) -> int:
        return sum(array.nbytes for fitted in self.steps for array in fitted.arrays().values())

    @property
    def target_unit(self) -> float:
        """What a difference of 1 in the learner's predictions comes to in the labels' own units."""
        return float(np.diff(self.restore(np.array([0.0, 1.0])))[0])

    def find(self, kind: type[AnyFitted]) -> AnyFitted | None:
        return next((fitted for fitted in self.steps if isinstance(fitted, kind)), None)

    def blocks(self, data: Dataset) -> Iterator[Dataset]:
        """The prepared rows, a few at a time, since a step can make sparse rows dense."""
        for block in data.blocks(padding=1 + sum(fitted.added_entries for fitted in self.steps)):
            for fitted in self.steps:
                block = fitted.apply(block)
            yield block

    def apply(self, data: Dataset) -> Dataset:
        return join_rows(data.name, self.blocks(data)) if self.for_features else data

    def targets(self, labels: Floats) -> Floats:
        for fitted in self.steps:
            labels = fitted.targets(labels)
        return labels

    def restore(self, predictions: Floats) -> Floats:
        for fitted in reversed(self.steps):
            predictions = fitted.restore(predictions)
        return predictions

    def feature_names(self, schema: Schema) -> FeatureNames:
        """What each prepared feature is called: by its column in a table, and otherwise by its index."""

        columns = schema.columns

        def column_name(index: int) -> str | int:
            return columns[index - 1].name if columns else index

        names: FeatureNames = column_name
        for fitted in self.steps:
            names = fitted.rename(names, schema)
            schema = fitted.reshape(schema)
        return names

    def stored(self) -> list[dict[str, Any]]:
        """The fitted steps as plain data, for a model file."""
        return [
            {
                "step": fitted.step.key,
                "options": asdict(fitted.step),
                "learned": {name: array.tolist() for name, array in fitted.arrays().items()},
            }
            for fitted in self.steps
        ]

    @classmethod
    def from_stored(cls, entries: Sequence[dict[str, Any]]) -> "FittedRecipe":
        steps = []
        for entry in entries:
            step_type, fitted_type = import_module(f"svmcv.recipe.{STEPS[entry['step']]}").CLASSES
            # An empty list would become floats, which cannot serve as indices.
            arrays = {
                name: np.array(values, dtype=None if values else int) for name, values in entry["learned"].items()
            }
            steps.append(fitted_type(step_type(**entry["options"]), **arrays))
        return cls.of(steps)


def fit_recipe(recipe: Recipe, data: Dataset, rows: Ints | None = None) -> FittedRecipe:
    """Fit each step on these training rows (by default all), as the steps before it have prepared them."""
    if not recipe:
        return FittedRecipe()
    training = data if rows is None else data.take(rows)
    steps = list[Fitted]()
    for step in recipe:
        if steps and step.changes_features:
            training = FittedRecipe.of(steps[-1:]).apply(training)
        steps.append(step.fit(training))
    return FittedRecipe.of(steps)
