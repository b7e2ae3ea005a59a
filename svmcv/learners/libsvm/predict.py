"""A trained SVM's predictions for new rows. BLAS computes the decision values, and LIBSVM decides from them."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.kernels import products
from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.nodes import SparseNodes
from svmcv.kernels.products import Vectors
from svmcv.learners.learner import Predictions, Solution
from svmcv.learners.libsvm.calls import Predictor, Voter
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Machine

# Below these nanoseconds, for a value or a block, LIBSVM's own kernel is as quick, and gives svm-predict's digits.
_CHEAP = 20
_SMALL = 2e7
_STRIP_VALUES = 1 << 21


class BlockPredictor:
    """With `all_pairs`, the decision values of more than two classes are kept too."""

    def __init__(
        self, svm: Svm, solution: Solution, vectors: Dataset, machine: Machine, *, probability: bool, all_pairs: bool
    ) -> None:
        self._svm, self._solution, self._support = svm, solution, Features(vectors)
        self._probability, self._all_pairs = probability, all_pairs
        width = len(vectors) + 5 * len(solution.rho) + 1
        self._strip = min(max(_STRIP_VALUES // width, 16), 2 * products.STRIP)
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
                lambda rows: self._vote(self._decision_values(function, block.take(rows), vectors)),
                strips,
                self._threads,
            )
        return Predictions.join(parts)

    def _needs_own_kernel(self, function: KernelFunction, block: Dataset) -> bool:
        support = self._support
        cost = support.routes.own_cost
        if cost < _CHEAP or len(block) * len(support.data) * cost < _SMALL or not len(self._solution.rho):
            return True
        largest = max(support.squares.max(), products.squared_norms(block).max())
        return function.loses_digits(largest, support.routes.whole and products.are_whole(block.values))

    def _by_libsvm(self, model: Predictor, strip: Dataset) -> Predictions:
        nodes = SparseNodes(strip)
        labels, decisions = model.decide(nodes.addresses, all_pairs=self._all_pairs)
        labels, probabilities = model.estimate(nodes.addresses) if self._probability else (labels, decisions[:, :0])
        return Predictions(labels, decisions, probabilities)

    def _decision_values(self, function: KernelFunction, strip: Dataset, vectors: Vectors) -> Floats:
        solution, count = self._solution, len(self._support.data)
        kernel, rows = np.empty((len(strip), count)), Vectors(strip, self._support.routes)
        with np.errstate(all="ignore"):
            for column, tile in rows.tiles(slice(0, len(strip)), vectors, count, function.takes_distances):
                kernel[:, column : column + tile.shape[1]] = function.apply(tile)
            if not self._svm.classifies:
                return np.asarray(kernel @ solution.coefficients.T - solution.rho)
            # A class's vectors have a coefficient against each other class, in the order of the labels.
            parts = (slice(*ends) for ends in pairwise([0, *np.cumsum(solution.class_sizes)]))
            sums = np.array([solution.coefficients[:, part] @ kernel[:, part].T for part in parts])
            first, second = np.triu_indices(len(sums), 1)
            return np.asarray((sums[first, second - 1] + sums[second, first]).T - solution.rho)

    def _vote(self, values: Floats) -> Predictions:
        voter = Voter(self._svm, self._solution)
        labels, probabilities = voter.estimate(values) if self._probability else (voter.decide(values), values[:, :0])
        return Predictions(labels, values if self._all_pairs or values.shape[1] == 1 else values[:, :0], probabilities)
