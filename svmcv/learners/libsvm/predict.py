"""A trained SVM's predictions for new rows. BLAS computes the decision values, and LIBSVM's rules decide."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.kernels import products
from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.nodes import SparseNodes
from svmcv.kernels.products import Vectors
from svmcv.learners.learner import Predictions, Solution
from svmcv.learners.libsvm.calls import Estimator, Predictor
from svmcv.learners.libsvm.duels import most_voted, undefeated
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Machine

# Below these nanoseconds, for a value or a block, LIBSVM's own kernel is as quick, and gives svm-predict's digits.
_CHEAP = 20
_SMALL = 2e7
_STRIP_VALUES, _FEWEST_ROWS, _MOST_ROWS = 1 << 21, 4, 1024
_MANY_CLASSES = 20


class BlockPredictor:
    """With `all_pairs`, the decision values of more than two classes are kept too."""

    def __init__(
        self, svm: Svm, solution: Solution, vectors: Dataset, machine: Machine, *, probability: bool, all_pairs: bool
    ) -> None:
        self._svm = svm
        self._solution = solution
        self._support = Features(vectors)
        self._probability, self._all_pairs = probability, all_pairs
        self._duels = len(solution.labels) > _MANY_CLASSES and not (probability or all_pairs)
        width = len(vectors) + 5 * (len(solution.labels) if self._duels else len(solution.rho)) + 1
        self._strip = min(max(_STRIP_VALUES // width, _FEWEST_ROWS), _MOST_ROWS)
        self._threads = max(1, min(machine.cores, machine.memory // (100 * self._strip * width)))
        self.block_rows = 4 * self._strip * self._threads

    @cached_property
    def _whole_model(self) -> Predictor:
        return Predictor.assemble(self._svm, self._solution, self._support.nodes.addresses)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self._support.data, self._support.routes)

    def predict(self, block: Dataset) -> Predictions:
        function = self._svm.kernel_function
        strips = products.strips(len(block), self._strip)
        # Each is made here, and not by whichever thread comes first.
        if function is None or self._needs_own_kernel(function, block):
            model = self._whole_model
            parts = products.map_threads(lambda rows: self._by_libsvm(model, block.take(rows)), strips, self._threads)
        else:
            vectors = self._vectors
            parts = products.map_threads(
                lambda rows: self._by_blas(self._kernel(function, block.take(rows), vectors)), strips, self._threads
            )
        return Predictions.join(parts)

    def _needs_own_kernel(self, function: KernelFunction, block: Dataset) -> bool:
        support = self._support
        cost = support.routes.own_cost
        cost += len(self._solution.labels) if self._duels else 0  # each vector has a coefficient against each class
        if cost < _CHEAP or len(block) * len(support.data) * cost < _SMALL or not len(self._solution.rho):
            return True
        largest = max(support.squares.max(), products.squared_norms(block).max())
        return function.loses_digits(largest, support.routes.whole and products.are_whole(block.values))

    def _by_libsvm(self, model: Predictor, strip: Dataset) -> Predictions:
        nodes = SparseNodes(strip)
        labels, decisions = model.decide(nodes.addresses, all_pairs=self._all_pairs)
        labels, probabilities = (
            model.estimate(nodes.addresses) if self._probability else (labels, np.zeros((len(labels), 0)))
        )
        return Predictions(labels, decisions, probabilities)

    def _kernel(self, function: KernelFunction, strip: Dataset, vectors: Vectors) -> Floats:
        count = len(self._support.data)
        kernel = np.empty((len(strip), count))
        rows = Vectors(strip, self._support.routes)
        with np.errstate(all="ignore"):
            for column, tile in rows.tiles(slice(0, len(strip)), vectors, count, function.takes_distances):
                kernel[:, column : column + tile.shape[1]] = function.apply(tile)
        return kernel

    def _by_blas(self, kernel: Floats) -> Predictions:
        with np.errstate(all="ignore"):
            if not self._duels:
                return self._vote(self._decision_values(kernel))
            winners = undefeated(self._solution, kernel)
            labels = self._solution.labels[winners].astype(float)
            contested = np.flatnonzero(winners < 0)
            for part in products.strips(
                len(contested), max(_STRIP_VALUES // (5 * len(self._solution.rho)), _FEWEST_ROWS)
            ):
                labels[contested[part]] = self._vote(self._decision_values(kernel[contested[part]])).labels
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

    def _vote(self, values: Floats) -> Predictions:
        probabilities = nothing = np.zeros((len(values), 0))
        if self._probability:
            labels, probabilities = Estimator(self._svm, self._solution).estimate(values)
        elif self._svm.classifies:
            labels = self._solution.labels[most_voted(values, len(self._solution.labels))].astype(float)
        else:
            labels = values[:, 0] if self._svm.svm_type.regresses else np.where(values[:, 0] > 0, 1.0, -1.0)
        return Predictions(labels, values if self._all_pairs or values.shape[1] == 1 else nothing, probabilities)
