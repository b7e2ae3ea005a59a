"""-b 1, as LIBSVM does it: from the decision values of five more trainings, each on four fifths of the rows."""

import numpy as np

from svmcv.data.dataset import Floats, Ints, Mask
from svmcv.learners.libsvm.rand import shuffled

INNER_FOLDS = 5
_MOST_ITERATIONS, _FLAT, _SHORTEST_STEP, _RIDGE = 100, 1e-5, 1e-10, 1e-12


def inner_folds(rows: Ints) -> list[Ints]:
    """The test rows of each of those trainings. They are LIBSVM's, if rand() and the rows' order are."""
    order = np.array(shuffled(rows.tolist()), np.int64)
    return np.split(order, np.arange(1, INNER_FOLDS) * len(rows) // INNER_FOLDS)


def fit_sigmoid(decisions: Floats, is_positive: Mask) -> tuple[float, float]:
    """Platt's A and B, with which 1 / (1 + exp(A × decision + B)) is the probability of the positive class.

    It is a logistic regression by Newton's method, on targets that are moved a little away from 0 and 1.
    With z = A × decision + B, it minimises Σ target × z + log(1 + exp(−z)).
    """
    positives = np.count_nonzero(is_positive)
    negatives = len(decisions) - positives
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    inputs = np.stack((decisions, np.ones(len(decisions))))

    def loss(weights: Floats) -> float:
        exponents = weights @ inputs
        return float(targets @ exponents + np.logaddexp(0, -exponents).sum())

    weights = np.array([0, np.log((negatives + 1) / (positives + 1))])
    least = loss(weights)
    for _ in range(_MOST_ITERATIONS):
        chances = 0.5 - 0.5 * np.tanh(weights @ inputs / 2)
        slope = inputs @ (targets - chances)
        if np.abs(slope).max() < _FLAT:
            break
        (aa, ab), (_, bb) = (inputs * (chances * (1 - chances))) @ inputs.T + _RIDGE * np.eye(2)
        step = np.array([ab * slope[1] - bb * slope[0], ab * slope[0] - aa * slope[1]]) / (aa * bb - ab * ab)
        length, descent = 1.0, 1e-4 * (slope @ step)  # Armijo's rule: halve the step until the loss falls enough
        while length >= _SHORTEST_STEP and not (tried := loss(weights + length * step)) < least + length * descent:
            length /= 2
        if length < _SHORTEST_STEP:
            break
        weights, least = weights + length * step, tried
    return float(weights[0]), float(weights[1])


def laplace_scale(errors: Floats) -> float:
    """A regression's mean absolute error, without the errors beyond five deviations of a Laplace distribution."""
    sizes = np.abs(errors)
    return float(sizes[sizes <= 5 * np.sqrt(2) * sizes.mean()].mean())
