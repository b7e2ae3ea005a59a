"""LIBSVM's vote: each pair of classes has a duel, and the class that wins most of them is predicted.

A class that wins all its duels has the most votes that there can be. For a thousand classes, to check that takes 999
decision values in place of 499,500.
"""

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.learners.learner import Solution

_ATTEMPTS = 6


def most_voted(values: Floats, classes: int) -> Ints:
    """The winner's place among the classes, for each row of decision values. Of equals it is the first."""
    first, second = np.triu_indices(classes, 1)
    voted = np.where(values > 0, first, second) + classes * np.arange(len(values))[:, None]
    votes = np.bincount(voted.ravel(), minlength=classes * len(values)).reshape(-1, classes)
    return np.asarray(votes.argmax(axis=1))


def undefeated(solution: Solution, kernel: Floats) -> Ints:
    """For each row of kernel values, the place of the class that wins all its duels, or -1 if none was found."""
    owners = np.repeat(np.arange(len(solution.labels)), solution.class_sizes)
    winners = np.full(len(kernel), -1)
    rows = np.arange(len(kernel))
    candidates = owners[kernel.argmax(axis=1)]
    for _ in range(_ATTEMPTS):
        margins = np.empty((len(rows), len(solution.labels)))
        for candidate in np.unique(candidates).tolist():
            own = candidates == candidate
            margins[own] = _margins(solution, kernel[rows[own]], candidate)
        has_won = margins.min(axis=1) > 0  # a tie is left to LIBSVM's own rule
        winners[rows[has_won]] = candidates[has_won]
        rows = rows[~has_won]
        candidates = margins[~has_won].argmin(axis=1)
    return winners


def _margins(solution: Solution, kernel: Floats, candidate: int) -> Floats:
    """By how much the candidate beats each class."""
    coefficients = solution.coefficients
    classes = np.arange(len(solution.labels))
    starts = np.concatenate(([0], np.cumsum(solution.class_sizes)))
    start, end = starts[candidate : candidate + 2]
    # A vector has a coefficient against each other class, in their order. So its own class's place is skipped.
    before = coefficients[candidate - 1, :start]
    after = coefficients[min(candidate, len(classes) - 2), end:]
    weighted = kernel * np.concatenate((before, np.zeros(end - start), after))
    filled = solution.class_sizes > 0
    values = np.insert(kernel[:, start:end] @ coefficients[:, start:end].T, candidate, 0, axis=1)
    values[:, filled] += np.add.reduceat(weighted, starts[:-1][filled], axis=1)
    first = np.minimum(classes, candidate)
    second = np.maximum(classes, candidate)
    values -= solution.rho.take(first * (2 * len(classes) - first - 1) // 2 + second - first - 1, mode="clip")
    values[:, :candidate] *= -1  # a decision value favours the first class of its pair
    values[:, candidate] = np.inf
    return values
