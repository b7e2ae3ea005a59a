"""Gives each task its rows as LIBSVM reads them, and keeps what later tasks can use again.

A forked worker starts with whatever the parent has prepared here, without a copy.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import Dataset, Floats, Ints
from svmcv.dataset.scaling import Scaling, measure_ranges
from svmcv.engine import products
from svmcv.engine.products import Columns, Tiles, Vectors
from svmcv.engine.tasks import Task
from svmcv.native.nodes import Addresses, KernelMatrix, SparseNodes
from svmcv.settings import Kernel


class Rows(NamedTuple):
    addresses: Addresses  # by row number in the dataset
    matrix: KernelMatrix | None


class Features:
    """The dataset under one scaling, and what is derived from it on demand."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    @cached_property
    def columns(self) -> Columns:
        return products.choose_columns(self.data)

    @cached_property
    def nodes(self) -> SparseNodes:
        return SparseNodes(self.data)

    @cached_property
    def squares(self) -> Floats:
        return products.squared_norms(self.data)


class _Square:
    def __init__(self, size: int) -> None:
        self.values = np.empty((size, size))

    def put(self, row: int, column: int, tile: Floats) -> None:
        self.values[row : row + tile.shape[0], column : column + tile.shape[1]] = tile

    def put_transposed(self, row: int, column: int, tile: Floats) -> None:
        self.put(row, column, tile.T)


class Kernels:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.unscaled = Features(data)
        self._scaled: dict[object, Features] = {}
        self._distances: dict[object, Floats] = {}
        self._matrices: dict[object, Rows] = {}

    def features(self, task: Task) -> Features:
        if task.setting.scale is None:
            return self.unscaled
        if task.scaling_key not in self._scaled:
            self._scaled.clear()
            ranges = measure_ranges(self.data.take(task.partition.train(task.folds[0])))
            self._scaled[task.scaling_key] = Features(Scaling(ranges, task.setting.scale).apply(self.data))
        return self._scaled[task.scaling_key]

    def rows(self, task: Task) -> Rows:
        """For a worker, which holds one matrix of its own at a time and builds the next in its place."""
        if task.matrix_key not in self._matrices:
            if not self._wants_matrix(task):
                return Rows(self.features(task).nodes.addresses, None)
            spare = self._matrices.popitem()[1].matrix if self._matrices else None
            self._matrices[task.matrix_key] = self._build(task, spare, 1, lambda: None)
        return self._matrices[task.matrix_key]

    def prepare(self, tasks: Sequence[Task], threads: int, tick: Callable[[], None]) -> bool:
        """For the parent: hold what the plan shares for these tasks, and no more. True if anything changed."""
        plan, held = tasks[0].plan, {*self._distances, *self._matrices}
        users = [task for task in tasks if task.takes_matrix]
        shared = {task.matrix_key: task for task in users if plan.shared}
        kept = {task.distance_key: task for task in users if plan.keep_distances}
        spares = [self._matrices.pop(key).matrix for key in self._matrices.keys() - shared.keys()][: len(shared)]
        if not plan.keep_distances or len(self._distances.keys() | kept.keys()) > plan.keep_distances:
            self._distances = {key: value for key, value in self._distances.items() if key in kept}
        for task in kept.values():
            self._kept_distances(task, threads, tick)
        for key, task in shared.items():
            if key not in self._matrices and self._wants_matrix(task):
                self._matrices[key] = self._build(task, spares.pop() if spares else None, threads, tick)
        return held != {*self._distances, *self._matrices}

    def _wants_matrix(self, task: Task) -> bool:
        if not (task.plan.precompute and task.takes_matrix):
            return False
        features = self.features(task)
        return not products.loses_digits(task.setting, features.squares.max(), features.columns.whole)

    def _build(self, task: Task, spare: KernelMatrix | None, threads: int, tick: Callable[[], None]) -> Rows:
        # In the order in which LIBSVM visits them, class by class, the rows are read sequentially.
        order = task.partition.order
        if task.setting.svm_type.classifies:
            order = order[np.argsort(self.data.labels[order], kind="stable")]
        if task.plan.keep_distances:
            source = _gather(self._kept_distances(task, threads, tick), order)
        else:
            source = self._products(task, order)
        matrix = KernelMatrix(len(order), spare)
        _fill(len(order), source, lambda tile: products.apply_kernel(task.setting, tile), matrix, threads, tick)
        if task.setting.kernel is Kernel.SIGMOID:
            # LIBSVM keeps the diagonal in double precision, where numpy's tanh and C's differ.
            inner = task.setting.gamma * self.features(task).squares[order] + task.setting.coef0
            matrix.put_diagonal(list(map(math.tanh, inner.tolist())))
        addresses = np.zeros(len(self.data), np.uintp)
        addresses[order] = matrix.addresses
        return Rows(addresses, matrix)

    def _kept_distances(self, task: Task, threads: int, tick: Callable[[], None]) -> Floats:
        """Between all rows, so that one matrix serves every γ, repeat and outer fold."""
        if task.distance_key not in self._distances:
            if len(self._distances) >= task.plan.keep_distances:
                del self._distances[next(iter(self._distances))]
            square = _Square(len(self.data))
            _fill(len(self.data), self._products(task, None), lambda tile: tile, square, threads, tick)
            self._distances[task.distance_key] = square.values
        return self._distances[task.distance_key]

    def _products(self, task: Task, order: Ints | None) -> Callable[[slice], Tiles]:
        features = self.features(task)
        vectors = Vectors(features.data, features.columns, order)
        return lambda rows: vectors.tiles(rows, vectors, rows.stop, task.setting.kernel is Kernel.RBF)


def _gather(table: Floats, order: Ints) -> Callable[[slice], Tiles]:
    def tiles(rows: slice) -> Tiles:
        strip = np.empty((rows.stop - rows.start, rows.stop))
        for line, row in zip(strip, order[rows].tolist(), strict=True):
            table[row].take(order[: rows.stop], out=line, mode="clip")
        yield 0, strip

    return tiles


def _fill(
    size: int,
    source: Callable[[slice], Tiles],
    finish: Callable[[Floats], Floats],
    target: KernelMatrix | _Square,
    threads: int,
    tick: Callable[[], None],
) -> None:
    """Compute a symmetric matrix's lower half, and write both."""

    def fill_strip(rows: slice) -> None:
        with np.errstate(all="ignore"):
            for column, tile in source(rows):
                values = finish(tile)
                target.put_transposed(column, rows.start, values)
                target.put(rows.start, column, values)
        tick()

    products.map_threads(fill_strip, products.strips(size), threads if size > 1000 else 1)
