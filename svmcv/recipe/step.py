"""What every step of a recipe is. A new step is a file with these two as its CLASSES, and a line in recipe.py."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.data.schema import Schema

FeatureNames = Callable[[int], str | int]


@dataclass(frozen=True)
class Step(ABC):
    """What the user asked for. Its fields are plain numbers."""

    key: ClassVar[str]  # its name in JSON and in a model file
    changes_features: ClassVar[bool] = True
    reads_labels: ClassVar[bool] = False

    @abstractmethod
    def fit(self, rows: Dataset) -> "Fitted":
        """Learn from training rows."""

    @abstractmethod
    def describe(self) -> str:
        """A few words for a report, such as "scaled to [-1, 1]"."""

    def options(self) -> list[str]:
        """The words that ask for this step on a command line."""
        return []

    def plain_value(self) -> object:
        """What JSON shows under `key`."""
        values = [getattr(self, field.name) for field in fields(self)]
        return values if len(values) > 1 else values[0] if values else True


@dataclass(eq=False, repr=False)
class Fitted:
    """What a step has learned. Its other fields are one-dimensional arrays, which is how it is stored and compared."""

    step: Step

    @property
    def added_entries(self) -> int:
        """How many entries a row can gain."""
        return 0

    @property
    def working_bytes(self) -> int:
        """What a process needs to apply it, beside its arrays and the rows."""
        return 0

    def apply(self, rows: Dataset) -> Dataset:
        """Any rows, with their features prepared."""
        return rows

    def targets(self, labels: Floats) -> Floats:
        """The labels that the learner is trained on."""
        return labels

    def restore(self, predictions: Floats) -> Floats:
        """The learner's predictions in the labels' own units."""
        return predictions

    def rename(self, names: FeatureNames, schema: Schema) -> FeatureNames:
        """The names of the features that come out, given the names of those that go in."""
        return names

    def reshape(self, schema: Schema) -> Schema:
        """The columns of the rows that come out, given the columns of those that go in."""
        return schema

    def arrays(self) -> dict[str, np.ndarray[Any, Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "step"}
