"""`inspect`: what a model holds, and the bare LIBSVM model inside it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.engine.workers.limits import local_machine
from svmcv.errors import DataError
from svmcv.formats.libsvm_model import LibsvmModel, libsvm_lines
from svmcv.formats.model import Model, read_model
from svmcv.formats.outputs import write_files
from svmcv.formats.text import display_name
from svmcv.learners.learner import Solution
from svmcv.learners.threshold import Threshold
from svmcv.recipe.target import TargetScaling
from svmcv.settings import Kernel


class InspectRequest(NamedTuple):
    model: str
    libsvm: str | None = None  # where to write the bare model
    memory: int | None = None


class Weight(NamedTuple):
    feature: str | int
    weight: float


class InspectResult(NamedTuple):
    name: str
    model: Model
    weights: Sequence[Weight] | None  # of a linear model with one decision function; the largest come first
    libsvm: str | None


def inspect_model(request: InspectRequest) -> InspectResult:
    model = read_model(request.model, local_machine(None, request.memory).memory)
    solution = _in_target_units(model)
    if request.libsvm:
        bare = _with_threshold_at_zero(solution, model.threshold)
        write_files({request.libsvm: libsvm_lines(LibsvmModel(model.svm, bare, model.vectors))})
    return InspectResult(display_name(request.model), model, _weights(model, solution), request.libsvm)


def _with_threshold_at_zero(solution: Solution, threshold: Threshold | None) -> Solution:
    """The solution whose decision values change sign at the threshold. Its probabilities stay as they were."""
    if threshold is None or threshold.value is None:
        return solution
    is_first = threshold.positive == (solution.labels[0] if len(solution.labels) else 1)
    shift = threshold.value if is_first else -threshold.value
    if threshold.of_probability:  # that of the first class is 1 / (1 + exp(A * decision + B))
        if not (solution.prob_a[0] < 0 and 0 < threshold.value < 1):
            raise DataError("no bare model can decide by this threshold, as the probabilities do not rise past it.")
        chance = threshold.value if is_first else 1 - threshold.value
        shift = (math.log(1 / chance - 1) - solution.prob_b[0]) / solution.prob_a[0]
    return solution._replace(
        rho=solution.rho + shift,
        prob_b=solution.prob_b + solution.prob_a * shift,
        density_marks=solution.density_marks - shift,
    )


def _in_target_units(model: Model) -> Solution:
    solution, unit = model.solution, model.recipe.target_unit
    if not model.recipe.find(TargetScaling):
        return solution
    rho = -model.recipe.restore(-solution.rho)
    return solution._replace(coefficients=solution.coefficients * unit, rho=rho, prob_a=solution.prob_a * unit)


def _weights(model: Model, solution: Solution) -> list[Weight] | None:
    """They apply to the prepared features, and a positive one favours the larger label."""
    two_classes = model.svm.classifies and len(solution.labels) == 2
    if model.svm.kernel is not Kernel.LINEAR or not (two_classes or model.svm.svm_type.regresses):
        return None
    vectors, names = model.vectors, model.recipe.feature_names(model.schema)
    products = solution.coefficients[0][vectors.owners()] * vectors.values
    weights = np.bincount(vectors.used.positions(vectors.indices), products, len(vectors.used))
    if two_classes and solution.labels[0] < solution.labels[1]:
        weights = -weights
    order = np.argsort(-np.abs(weights), kind="stable")
    return [
        Weight(names(index), weight + 0.0)
        for index, weight in zip(vectors.used.indices[order].tolist(), weights[order].tolist(), strict=True)
    ]
