"""Kernel values for the solver, in single precision: computed as they are needed, or stored in a matrix."""

from collections.abc import Callable

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.products import map_threads, strips
from svmcv.learners.fast import tiles
from svmcv.learners.fast.points import ColumnTiles, Points
from svmcv.learners.fast.tiles import Singles

SMALL_MATRIX = 4 * 6000**2  # bytes; up to here, storing values is quicker than computing even cheap ones again


class ComputedKernel:
    """Kernel values that are computed whenever they are needed, so it serves any number of rows.

    The tiles do not depend on the threads, nor do the values.

    Since Σβ = 0, a constant can be taken off all values. Where they are all near 1, as with a tiny γ, the `offset` is
    1, so that single precision is spent on the digits in which they differ.
    """

    block_rows = 2000

    def __init__(self, function: KernelFunction, points: Points, rows: Ints, threads: int, room: int) -> None:
        """`rows` are the points that it is about. A part of it may be stored if that takes at most `room` bytes."""
        self._function, self._points, self._rows, self._threads, self._room = function, points, rows, threads, room
        self._gamma = np.float32(function.gamma)
        self._distances = function.takes_distances
        exponent = 2 * function.gamma * points.typical_square  # 2|x|² is the usual distance between centred rows
        self._offset = np.float32(exponent < 1)
        self.typical_value: float = (
            min(exponent, 1) if self._distances else function.apply(np.array([points.typical_square]))[0]
        )
        self._all: ColumnTiles | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def part(self, rows: Ints, threads: int | None = None) -> "ComputedKernel":
        return ComputedKernel(self._function, self._points, self._rows[rows], threads or self._threads, self._room)

    def take(self, rows: Ints) -> "Kernel":
        """The kernel of only these rows, which is stored if it is small."""
        part = self.part(rows)
        return StoredKernel(part) if 4 * len(rows) ** 2 <= min(SMALL_MATRIX, self._room) else part

    def values(
        self, rows: Ints, columns: Ints | None, into: Singles | None = None, *, finished: bool = True
    ) -> Singles:
        """The values between these rows and columns (None for all) or, unless `finished`, their mere products."""
        table = np.empty((len(rows), len(self if columns is None else columns)), np.float32) if into is None else into

        def put(strip: slice, column: int, tile: Singles) -> None:
            if finished:
                self.finish(tile, table[strip], column)
            else:
                table[strip, column : column + tile.shape[1]] = tile

        self._for_each_tile(rows, columns, put)
        return table

    def block_values(self, block: Ints) -> tuple[Singles, Ints, Ints]:
        """The values between these rows: a matrix, and which of its lines and columns they are."""
        return self.values(block, block), np.arange(len(block)), np.arange(len(block))

    def finish(self, products: Singles, into: Singles, column: int = 0) -> None:
        """Turn distances or dot products into kernel values."""
        if self._distances:
            tiles.put_rbf(products, self._gamma, self._offset, into, column)
        else:
            into[:, column : column + products.shape[1]] = self._function.apply(products.copy())

    def sums(self, rows: Ints, columns: Ints, weights: Floats) -> Floats:
        """For each of the rows, the weighted sum of its values with the `columns`."""
        moved, sums = np.flatnonzero(weights), np.zeros(len(rows))
        weights = weights[moved]

        def add_tile(strip: slice, column: int, tile: Singles) -> None:
            own = weights[column : column + tile.shape[1]]
            if self._distances:
                tiles.add_rbf_sums(tile, self._gamma, self._offset, own, sums[strip])
            else:
                sums[strip] += self._function.apply(tile) @ own

        self._for_each_tile(rows, columns[moved], add_tile)
        return sums

    def add(self, outputs: Floats, rows: Ints, weights: Floats) -> None:
        """To every row's output, add the weighted sum of its values with these rows."""
        outputs += self.sums(np.arange(len(self)), rows, weights)

    def _for_each_tile(self, rows: Ints, columns: Ints | None, use: Callable[[slice, int, Singles], None]) -> None:
        points = self._points
        if columns is None:
            column_tiles = self._all = self._all or points.column_tiles(self._rows, distances=self._distances)
        else:
            column_tiles = points.column_tiles(self._rows[columns], distances=self._distances)
        parts = strips(len(rows), points.strip_rows)

        def do_share(share: slice) -> None:
            for strip in parts[share]:
                for column, tile in points.products(self._rows[rows[strip]], column_tiles, distances=self._distances):
                    use(strip, column, tile)

        threads = min(self._threads, len(parts))
        map_threads(do_share, [slice(first, None, threads) for first in range(threads)], max(threads, 1))


class StoredKernel:
    """A matrix, each of whose rows is computed when it is first needed. Memory that is never touched costs nothing.

    A pair of classes can use its `part` of a full matrix: with the rows sorted by class, that is two spans of columns.
    """

    block_rows = 128

    def __init__(self, source: ComputedKernel, matrix: Singles | None = None, spans: Ints | None = None) -> None:
        """Start empty, or from these `spans` of a full `matrix`."""
        self._source, self.typical_value = source, source.typical_value
        self._matrix = np.empty((len(source), len(source)), np.float32) if matrix is None else matrix
        self._spans = np.array([[0, len(source)]]) if spans is None else spans
        self._columns = np.concatenate([np.arange(start, end) for start, end in self._spans.tolist()])
        self._lines = np.full(len(source), -1) if matrix is None else self._columns  # where each row is stored
        self._filled = 0 if matrix is None else len(source)

    @property
    def is_full(self) -> bool:
        return self._filled == len(self._matrix)

    def part(self, spans: Ints) -> "StoredKernel":
        return StoredKernel(self._source, self._matrix, spans)

    def block_values(self, block: Ints) -> tuple[Singles, Ints, Ints]:
        return self._matrix, self._lines_of(block), self._columns[block]

    def values(self, rows: Ints, columns: Ints) -> Singles:
        table = np.empty((len(rows), len(columns)), np.float32)
        tiles.gather(self._matrix, self._lines_of(rows), self._columns[columns], table)
        return table

    def add(self, outputs: Floats, rows: Ints, weights: Floats) -> None:
        tiles.add_rows(self._matrix, self._lines_of(rows), weights, self._spans, outputs)

    def _lines_of(self, rows: Ints) -> Ints:
        """Where these rows are in the matrix. Those that it lacks are computed first."""
        if not self.is_full and len(missing := rows[self._lines[rows] < 0]):
            first, self._filled = self._filled, self._filled + len(missing)
            self._lines[missing] = np.arange(first, self._filled)
            self._source.values(missing, None, self._matrix[first : self._filled])
        return self._lines[rows]


Kernel = ComputedKernel | StoredKernel
