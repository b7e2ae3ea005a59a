"""Builds kernel matrices, and keeps what later tasks can use again.

A forked worker starts with whatever the parent has prepared here, without a copy.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.kernels import products
from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.nodes import Addresses, KernelMatrix
from svmcv.kernels.products import Tiles, Vectors
from svmcv.recipe.recipe import FittedRecipe
from svmcv.settings import Kernel

_KEPT_FEATURE_BYTES = 4 << 20  # beside the latest prepared rows, this many bytes of earlier ones are kept
_THREADED_ROWS = 1000
Tick = Callable[[], None]


class Subset:
    """Some of the dataset's rows, for tasks that need no others. Those tasks number the rows by their place here."""

    def __init__(self, rows: Ints) -> None:
        self.rows, self._bytes = rows, rows.tobytes()

    def __hash__(self) -> int:
        return hash(self._bytes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Subset) and self._bytes == other._bytes

    def __reduce__(self) -> tuple[type, tuple[Ints]]:
        return Subset, (self.rows,)


class View(NamedTuple):
    """The rows as a task sees them."""

    recipe: FittedRecipe = FittedRecipe()
    subset: Subset | None = None


@dataclass(frozen=True)
class RowOrder:
    """The rows of a matrix. In the order in which LIBSVM visits them, they are read sequentially."""

    key: int
    rows: Ints = field(compare=False)
    by_class: bool = field(compare=False)  # a classifier visits them class by class


class MatrixKey(NamedTuple):
    """All that decides a kernel matrix."""

    function: KernelFunction
    view: View
    layout: RowOrder

    @property
    def products(self) -> tuple[bool, View]:
        """All that decides the distances, or dot products, from which it is computed."""
        return self.function.takes_distances, self.view


class _Matrix(NamedTuple):
    values: KernelMatrix
    addresses: Addresses  # by row number


class _Square:
    """A plain matrix that is filled as a KernelMatrix is."""

    def __init__(self, size: int) -> None:
        self.values = np.empty((size, size))

    def put(self, row: int, column: int, tile: Floats) -> None:
        self.values[row : row + tile.shape[0], column : column + tile.shape[1]] = tile

    def put_transposed(self, row: int, column: int, tile: Floats) -> None:
        self.put(row, column, tile.T)


class KernelCache:
    """`keep` is, in each method, how many matrices of distances may be kept."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self._unprepared = Features(data)
        self._prepared: dict[View, Features] = {}
        self._distances: dict[object, Floats] = {}
        self._matrices: dict[MatrixKey, _Matrix | None] = {}  # None where only LIBSVM's own kernel is exact

    def features(self, view: View) -> Features:
        if view == View():
            return self._unprepared
        if view not in self._prepared:
            # A recipe can be far larger than the rows that it leaves.
            kept = sum(each.recipe.nbytes + features.data.nbytes for each, features in self._prepared.items())
            if kept > _KEPT_FEATURE_BYTES:
                self._prepared.clear()
            self._prepared[view] = Features(view.recipe.apply(self.rows(view.subset)))
        return self._prepared[view]

    def rows(self, subset: Subset | None) -> Dataset:
        return self.data.take(subset.rows) if subset else self.data

    def clear(self) -> None:
        """Free all that is kept."""
        for kept in (self._prepared, self._distances, self._matrices):
            kept.clear()

    def addresses(self, key: MatrixKey, keep: int) -> Addresses | None:
        """Each row of this matrix, for a worker. It holds one of its own, and builds the next in its place."""
        if key not in self._matrices:
            spares = [self._matrices.popitem()[1]] if self._matrices else []
            self._matrices[key] = self._build(key, keep, spares, 1, lambda: None)
        matrix = self._matrices[key]
        return matrix.addresses if matrix else None

    def holds(self, keys: Collection[MatrixKey], keep: int, *, shared: bool) -> bool:
        """Whether `prepare` would change nothing."""
        has_distances = {key.products for key in keys} <= self._distances.keys() if keep else not self._distances
        return has_distances and (set(keys) <= self._matrices.keys() if shared else not self._matrices)

    def prepare(self, keys: Collection[MatrixKey], keep: int, threads: int, tick: Tick, *, shared: bool) -> None:
        """Hold, in the parent, these matrices' distances and, if they are `shared`, the matrices; and no more."""
        matrices = keys if shared else ()
        spares = [self._matrices.pop(key) for key in self._matrices.keys() - matrices][: len(matrices)]
        kept = {key.products: key for key in keys if keep}
        if not keep or len(self._distances.keys() | kept.keys()) > keep:
            self._distances = {products: table for products, table in self._distances.items() if products in kept}
        for key in kept.values():
            self._kept_distances(key, keep, threads, tick)
        for key in matrices:
            if key not in self._matrices:
                self._matrices[key] = self._build(key, keep, spares, threads, tick)

    def _build(
        self, key: MatrixKey, keep: int, spares: list[_Matrix | None], threads: int, tick: Tick
    ) -> _Matrix | None:
        """Compute a matrix in one of the `spares`, whose memory is quicker to write to than fresh memory."""
        spare = spares.pop() if spares else None
        order = key.layout.rows
        if spare and not spare.values.has_room_for(len(order)):
            spare = None  # freed before anything new is allocated
        function = key.function
        features = self.features(key.view)
        if function.loses_digits(features.squares.max(), features.routes.whole):
            return None
        if key.layout.by_class:
            order = order[np.argsort(features.data.labels[order], kind="stable")]
        source = _gather(self._kept_distances(key, keep, threads, tick), order) if keep else self._products(key, order)
        matrix = KernelMatrix(len(order), spare.values if spare else None)
        strips = products.strips(len(order), products.STRIP if keep else features.routes.strip)
        _fill(strips, source, function.apply, matrix, threads, tick)
        if function.kind is Kernel.SIGMOID:
            # LIBSVM keeps the diagonal in double precision, where numpy's tanh and C's differ.
            inner = function.gamma * features.squares[order] + function.coef0
            matrix.put_diagonal(list(map(math.tanh, inner.tolist())))
        addresses = np.zeros(len(features.data), np.uintp)
        addresses[order] = matrix.addresses
        return _Matrix(matrix, addresses)

    def _kept_distances(self, key: MatrixKey, keep: int, threads: int, tick: Tick) -> Floats:
        """Between all rows, so that one matrix serves every γ, repeat and outer fold."""
        if key.products not in self._distances:
            if len(self._distances) >= keep:
                del self._distances[next(iter(self._distances))]
            features = self.features(key.view)
            square = _Square(len(features.data))
            strips = products.strips(len(features.data), features.routes.strip)
            _fill(strips, self._products(key, None), lambda tile: tile, square, threads, tick)
            self._distances[key.products] = square.values
        return self._distances[key.products]

    def _products(self, key: MatrixKey, order: Ints | None) -> Callable[[slice], Tiles]:
        features = self.features(key.view)
        vectors = Vectors(features.data, features.routes, order)
        return lambda rows: vectors.tiles(rows, vectors, rows.stop, key.function.takes_distances)


def _gather(table: Floats, order: Ints) -> Callable[[slice], Tiles]:
    def tiles(rows: slice) -> Tiles:
        strip = np.empty((rows.stop - rows.start, rows.stop))
        for line, row in zip(strip, order[rows].tolist(), strict=True):
            table[row].take(order[: rows.stop], out=line, mode="clip")
        yield 0, strip

    return tiles


def _fill(
    strips: list[slice],
    source: Callable[[slice], Tiles],
    finish: Callable[[Floats], Floats],
    target: KernelMatrix | _Square,
    threads: int,
    tick: Tick,
) -> None:
    """Compute a symmetric matrix's lower half strip by strip, and write both halves."""

    def fill_strip(rows: slice) -> None:
        with np.errstate(all="ignore"):
            for column, tile in source(rows):
                values = finish(tile)
                target.put_transposed(column, rows.start, values)
                target.put(rows.start, column, values)
        tick()

    products.map_threads(fill_strip, strips, threads if strips[-1].stop > _THREADED_ROWS else 1)
