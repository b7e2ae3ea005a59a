"""A trained SVM's predictions for new rows. BLAS computes the decision values, and LIBSVM's rules decide."""

from functools import cached_property

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.kernels import products
from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.nodes import SparseNodes
from svmcv.kernels.products import Vectors
from svmcv.learners.learner import Predictions, Solution
from svmcv.learners.libsvm.calls import Predictor
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.libsvm.voter import Voter
from svmcv.settings import Machine

# Below these nanoseconds, for a value or a block, LIBSVM's own kernel is as quick, and gives svm-predict's digits.
_CHEAP = 20
_SMALL = 2e7


class BlockPredictor:
    """Predicts many rows at once. With `all_pairs`, it keeps the decision values of more than two classes too."""

    def __init__(
        self, svm: Svm, solution: Solution, vectors: Dataset, machine: Machine, *, probability: bool, all_pairs: bool
    ) -> None:
        self._svm = svm
        self._solution = solution
        self._support = Features(vectors)
        self._probability, self._all_pairs = probability, all_pairs
        self._voter = Voter(svm, solution, probability=probability, all_pairs=all_pairs)
        self._strip = self._voter.strip_rows
        self._threads = max(1, min(machine.cores, machine.memory // (100 * self._strip * self._voter.width)))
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
                lambda rows: self._voter.from_kernel(self._kernel(function, block.take(rows), vectors)),
                strips,
                self._threads,
            )
        return Predictions.join(parts)

    def _needs_own_kernel(self, function: KernelFunction, block: Dataset) -> bool:
        support = self._support
        cost = support.routes.own_cost
        cost += (
            len(self._solution.labels) if self._voter.duels else 0
        )  # each vector has a coefficient against each class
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
