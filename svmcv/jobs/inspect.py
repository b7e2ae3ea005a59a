"""`inspect`: what a model holds, and the bare LIBSVM model inside it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.engine.workers.limits import local_machine
from svmcv.formats.bare_model import bare_model_lines, in_target_units
from svmcv.formats.model import Model, read_model
from svmcv.formats.outputs import write_files
from svmcv.formats.text import display_name
from svmcv.learners.learner import Solution
from svmcv.settings import Kernel


class InspectRequest(NamedTuple):
    model: str
    libsvm: str | None = None  # where to write the bare model
    memory: int | None = None


class FeatureWeight(NamedTuple):
    feature: str | int
    weight: float


class InspectResult(NamedTuple):
    name: str
    model: Model
    weights: Sequence[FeatureWeight] | None  # of a linear model with one decision function; the largest come first
    libsvm: str | None


def inspect_model(request: InspectRequest) -> InspectResult:
    model = read_model(request.model, local_machine(None, request.memory).memory)
    if request.libsvm:
        write_files({request.libsvm: bare_model_lines(model)})
    return InspectResult(display_name(request.model), model, _weights(model, in_target_units(model)), request.libsvm)


def _weights(model: Model, solution: Solution) -> list[FeatureWeight] | None:
    """A linear model's weights of the prepared features. A positive one favours the larger label."""
    two_classes = model.svm.classifies and len(solution.labels) == 2
    if model.svm.kernel is not Kernel.LINEAR or not (two_classes or model.svm.svm_type.regresses):
        return None
    vectors = model.vectors
    names = model.recipe.feature_names(model.schema)
    products = solution.coefficients[0][vectors.owners()] * vectors.values
    weights = np.bincount(vectors.used.positions(vectors.indices), products, len(vectors.used))
    if two_classes and solution.labels[0] < solution.labels[1]:
        weights = -weights
    order = np.argsort(-np.abs(weights), kind="stable")
    return [
        FeatureWeight(names(index), weight + 0.0)  # so that -0 is 0
        for index, weight in zip(vectors.used.indices[order].tolist(), weights[order].tolist(), strict=True)
    ]
