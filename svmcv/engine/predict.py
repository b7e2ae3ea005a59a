"""A stored model's predictions. BLAS computes the decision values, and LIBSVM decides from them."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from svmcv.dataset.precomputed import new_kernel_rows
from svmcv.dataset.rows import Dataset, Floats
from svmcv.engine import products
from svmcv.engine.kernels import Features
from svmcv.engine.machine import Machine
from svmcv.engine.products import Vectors
from svmcv.native.library import use_threads
from svmcv.native.model_file import Model
from svmcv.native.nodes import Addresses, SparseNodes
from svmcv.native.solver import Predictor, Voter
from svmcv.settings import Kernel

# Below these nanoseconds, for a value or a block, LIBSVM's own kernel is as quick, and gives svm-predict's digits.
_CHEAP = 20
_SMALL = 2e7
_STRIP_VALUES = 1 << 21


class Predictions(NamedTuple):
    labels: Floats
    decisions: Floats  # a column for each pair of classes, or none
    probabilities: Floats  # a column for each class, or none


class BlockPredictor:
    def __init__(self, model: Model, machine: Machine, probability: bool, all_pairs: bool) -> None:
        self._model, self._memory, self._probability, self._all_pairs = model, machine.memory, probability, all_pairs
        self._support = Features(model.vectors)
        width = len(model.vectors) + 5 * len(model.solution.rho) + 1
        self._strip = min(max(_STRIP_VALUES // width, 16), 2 * products.STRIP)
        self._threads = max(1, min(machine.cores, machine.memory // (100 * self._strip * width)))
        self.block_rows = 4 * self._strip * self._threads

    @cached_property
    def _whole_model(self) -> Predictor:
        return Predictor.assemble(self._model.setting, self._model.solution, self._support.nodes.addresses)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self._support.data, self._support.columns)

    def predict(self, block: Dataset) -> Predictions:
        if self._model.setting.kernel is Kernel.PRECOMPUTED:
            block = new_kernel_rows(block, int(self._support.data.values.max(initial=0)), self._memory)
        source = self._whole_model if self._needs_own_kernel(block) else self._vectors

        def predict_strip(rows: slice) -> Predictions:
            use_threads(1)
            if isinstance(source, Predictor):
                nodes = SparseNodes(block.take(rows))
                return self._decide(source, nodes.addresses)
            values = self._decision_values(block.take(rows), source)
            return self._decide(*Voter.of(self._model.setting, self._model.solution, values))

        parts = products.map_threads(predict_strip, products.strips(len(block), self._strip), self._threads)
        return Predictions(*map(np.concatenate, zip(*parts, strict=True)))

    def _needs_own_kernel(self, block: Dataset) -> bool:
        setting, support = self._model.setting, self._support
        cost = support.columns.own_cost
        if setting.kernel is Kernel.PRECOMPUTED or cost < _CHEAP or len(block) * len(support.data) * cost < _SMALL:
            return True
        largest = max(support.squares.max(), products.squared_norms(block).max())
        return products.loses_digits(setting, largest, support.columns.whole and products.are_whole(block.values))

    def _decision_values(self, strip: Dataset, vectors: Vectors) -> Floats:
        setting, solution, count = self._model.setting, self._model.solution, len(self._support.data)
        kernel, rows = np.empty((len(strip), count)), Vectors(strip, self._support.columns)
        with np.errstate(all="ignore"):
            for column, tile in rows.tiles(slice(0, len(strip)), vectors, count, setting.kernel is Kernel.RBF):
                kernel[:, column : column + tile.shape[1]] = products.apply_kernel(setting, tile)
            if not setting.svm_type.classifies:
                return np.asarray(kernel @ solution.coefficients.T - solution.rho)
            # A class's vectors have a coefficient against each other class, in the order of the labels.
            parts = (slice(*ends) for ends in pairwise([0, *np.cumsum(solution.class_sizes)]))
            sums = np.array([solution.coefficients[:, part] @ kernel[:, part].T for part in parts])
            first, second = np.triu_indices(len(sums), 1)
            return np.asarray((sums[first, second - 1] + sums[second, first]).T - solution.rho)

    def _decide(self, predictor: Predictor, rows: Addresses) -> Predictions:
        labels, decisions = predictor.decide(rows, all_pairs=self._all_pairs)
        labels, probabilities = predictor.estimate(rows) if self._probability else (labels, decisions[:, :0])
        return Predictions(labels, decisions, probabilities)
