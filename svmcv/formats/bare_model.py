"""The LIBSVM model inside svmcv's, with the threshold and the target's scaling worked into its coefficients."""

import math
from collections.abc import Iterator

from svmcv.errors import DataError
from svmcv.formats.libsvm_model import LibsvmModel, libsvm_lines
from svmcv.formats.model import Model
from svmcv.learners.learner import Solution
from svmcv.learners.threshold import Threshold
from svmcv.recipe.target import TargetScaling


def bare_model_lines(model: Model) -> Iterator[str]:
    """The model for LIBSVM's own svm-predict, which gives svmcv's predictions on rows that are prepared."""
    solution = _with_threshold_at_zero(in_target_units(model), model.threshold)
    return libsvm_lines(LibsvmModel(model.svm, solution, model.vectors))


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


def in_target_units(model: Model) -> Solution:
    solution, unit = model.solution, model.recipe.target_unit
    if not model.recipe.find(TargetScaling):
        return solution
    rho = -model.recipe.restore(-solution.rho)
    return solution._replace(coefficients=solution.coefficients * unit, rho=rho, prob_a=solution.prob_a * unit)
