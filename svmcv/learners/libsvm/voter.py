"""From kernel values to predictions, by LIBSVM's rules."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.kernels.products import strips
from svmcv.learners.learner import Predictions, Solution
from svmcv.learners.libsvm.calls import Estimator
from svmcv.learners.libsvm.duels import most_voted, undefeated
from svmcv.learners.libsvm.svm import Svm

_STRIP_VALUES, _FEWEST_ROWS, _MOST_ROWS = 1 << 21, 4, 1024
_MANY_CLASSES = 20


class Voter:
    """Turns kernel values into predictions. With `all_pairs`, it keeps many classes' decision values too."""

    def __init__(self, svm: Svm, solution: Solution, *, probability: bool, all_pairs: bool) -> None:
        self._svm = svm
        self._solution = solution
        self._probability, self._all_pairs = probability, all_pairs
        self.duels = len(solution.labels) > _MANY_CLASSES and not (probability or all_pairs)
        # The values that it holds for each row, and how many rows to give it at a time.
        self.width = (
            solution.coefficients.shape[1] + 5 * (len(solution.labels) if self.duels else len(solution.rho)) + 1
        )
        self.strip_rows = min(max(_STRIP_VALUES // self.width, _FEWEST_ROWS), _MOST_ROWS)

    def from_kernel(self, kernel: Floats) -> Predictions:
        """Given each row's kernel value with each support vector."""
        with np.errstate(all="ignore"):
            if not self.duels:
                return self.from_decisions(self._decision_values(kernel))
            winners = undefeated(self._solution, kernel)
            labels = self._solution.labels[winners].astype(float)
            contested = np.flatnonzero(winners < 0)
            for part in strips(len(contested), max(_STRIP_VALUES // (5 * len(self._solution.rho)), _FEWEST_ROWS)):
                labels[contested[part]] = self.from_decisions(self._decision_values(kernel[contested[part]])).labels
        return Predictions.of(labels)

    def _decision_values(self, kernel: Floats) -> Floats:
        solution = self._solution
        if not self._svm.classifies:
            return np.asarray(kernel @ solution.coefficients.T - solution.rho)
        # A class's vectors have a coefficient against each other class, in the order of the labels.
        parts = (slice(*ends) for ends in pairwise([0, *np.cumsum(solution.class_sizes)]))
        sums = np.concatenate([kernel[:, part] @ solution.coefficients[:, part].T for part in parts], axis=1)
        of_first, of_second = self._places_of_pairs
        return np.asarray(sums.take(of_first, axis=1) + sums.take(of_second, axis=1) - solution.rho)

    @cached_property
    def _places_of_pairs(self) -> tuple[Ints, Ints]:
        """Where the two sums of each pair stand, among those of all classes against all others."""
        others = len(self._solution.labels) - 1
        first, second = np.triu_indices(others + 1, 1)
        return first * others + second - 1, second * others + first

    def from_decisions(self, values: Floats) -> Predictions:
        probabilities = nothing = np.zeros((len(values), 0))
        if self._probability:
            labels, probabilities = Estimator(self._svm, self._solution).estimate(values)
        elif self._svm.classifies:
            labels = self._solution.labels[most_voted(values, len(self._solution.labels))].astype(float)
        else:
            labels = values[:, 0] if self._svm.svm_type.regresses else np.where(values[:, 0] > 0, 1.0, -1.0)
        return Predictions(labels, values if self._all_pairs or values.shape[1] == 1 else nothing, probabilities)
