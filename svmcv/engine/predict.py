"""A stored model's predictions. BLAS computes the kernel values, and LIBSVM decides from them."""

from functools import cached_property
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
from svmcv.native.nodes import Addresses, KernelMatrix, SparseNodes
from svmcv.native.solver import Predictor
from svmcv.settings import Kernel

# Below this many nanoseconds LIBSVM's own kernel is as quick, and gives svm-predict's last digit too.
_SMALL = 2e7


class Predictions(NamedTuple):
    labels: Floats
    decisions: Floats  # a column for each pair of classes, or none
    probabilities: Floats  # a column for each class, or none


class BlockPredictor:
    def __init__(self, model: Model, machine: Machine, probability: bool, all_pairs: bool) -> None:
        self._model, self._machine, self._probability = model, machine, probability
        self._all_pairs = all_pairs
        self._support = Features(model.vectors)
        self._columns = SparseNodes.for_columns(len(model.vectors))
        precomputed = model.setting._replace(kernel=Kernel.PRECOMPUTED)
        self._on_matrix = Predictor.assemble(precomputed, model.solution, self._columns.addresses)
        strip_bytes = 24 * products.STRIP * (len(model.vectors) + 1)
        self._threads = max(1, min(machine.cores, machine.memory // 4 // strip_bytes))
        self.block_rows = 4 * products.STRIP * self._threads

    @cached_property
    def _on_features(self) -> Predictor:
        return Predictor.assemble(self._model.setting, self._model.solution, self._support.nodes.addresses)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self._support.data, self._support.columns)

    def predict(self, block: Dataset) -> Predictions:
        setting, support = self._model.setting, self._support
        if setting.kernel is Kernel.PRECOMPUTED:
            block = new_kernel_rows(block, int(support.data.values.max(initial=0)), self._machine.memory)
        own = (
            setting.kernel is Kernel.PRECOMPUTED
            or len(block) * len(support.data) * support.columns.own_cost < _SMALL
            or products.loses_digits(
                setting,
                max(support.squares.max(), products.squared_norms(block).max()),
                support.columns.whole and products.are_whole(block.values),
            )
        )
        predictor, vectors = (self._on_features, None) if own else (self._on_matrix, self._vectors)

        def predict_strip(rows: slice) -> Predictions:
            strip = block.take(rows)
            nodes = SparseNodes.of(strip) if vectors is None else self._matrix(strip, vectors)
            return self._decide(predictor, nodes.addresses)

        parts = products.map_threads(predict_strip, products.strips(len(block)), self._threads)
        return Predictions(*map(np.concatenate, zip(*parts, strict=True)))

    def _matrix(self, strip: Dataset, vectors: Vectors) -> KernelMatrix:
        setting, count = self._model.setting, len(self._support.data)
        matrix = KernelMatrix(len(strip), count)
        with np.errstate(all="ignore"):
            rows = Vectors(strip, self._support.columns)
            for column, tile in rows.tiles(slice(0, len(strip)), vectors, count, setting.kernel is Kernel.RBF):
                matrix.put(0, column, products.apply_kernel(setting, tile))
        return matrix

    def _decide(self, predictor: Predictor, rows: Addresses) -> Predictions:
        use_threads(1)
        labels, decisions = predictor.decide(rows, all_pairs=self._all_pairs)
        labels, probabilities = predictor.estimate(rows) if self._probability else (labels, decisions[:, :0])
        return Predictions(labels, decisions, probabilities)
