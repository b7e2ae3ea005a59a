"""Rows in the memory layouts that LIBSVM reads."""

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Dataset, Floats

Addresses = NDArray[np.uintp]

_NODE = np.dtype([("index", np.intc), ("value", np.float64)], align=True)
_LANES = 4
_BAND = np.dtype((np.void, 8 * _LANES))


class SparseNodes:
    """Feature rows, for LIBSVM's own kernels. `addresses` are valid while this object lives."""

    def __init__(self, data: Dataset) -> None:
        sizes = data.sizes
        indices = data.indices
        values = data.values
        ends = np.cumsum(sizes + 1) - 1
        self._nodes = np.zeros(len(values) + len(sizes), _NODE)
        entries = np.ones(len(self._nodes), bool)
        entries[ends] = False
        self._nodes["index"][ends] = -1
        self._nodes["index"][entries] = indices
        self._nodes["value"][entries] = values
        self.addresses: Addresses = (self._nodes.ctypes.data + (ends - sizes) * _NODE.itemsize).astype(np.uintp)


class KernelMatrix:
    """A precomputed kernel at 8 bytes a value, where LIBSVM's nodes take 16.

    LIBSVM reads K(i, j) as x[i][serial of j].value, and never a node's index. So four rows are interleaved
    value by value, with serial numbers that step by two nodes. Their own serial numbers, which LIBSVM reads
    for every value, then share a cache line. One band of four rows, a to d, looks like this:

        | sa sb sc sd | a1 b1 c1 d1 | a2 b2 c2 d2 | ...     8 bytes each; s is a row's serial number

    A node is 16 bytes, with its value in the second 8. Row b's address is 8 bytes before sb, so its node 0 has
    the value sb, its node 2 the value b1, and its node 4 the value b2. Row j therefore has the serial number 2j.
    """

    def __init__(self, rows: int, reuse: "KernelMatrix | None" = None) -> None:
        """It takes over the memory of `reuse`, if that has room."""
        bands, width, size = _shape(rows)
        self._memory: Floats = reuse._memory if reuse and reuse.has_room_for(rows) else np.empty(size)
        start = 8 - self._memory.ctypes.data % 64 // 8
        self._table = self._memory[start : start + size - 8].reshape(bands, width, _LANES)
        band, lane = np.divmod(np.arange(rows), _LANES)
        values = self._table.ctypes.data + (band * width * _LANES + lane) * 8
        self.addresses: Addresses = (values - 8).astype(np.uintp)

    def has_room_for(self, rows: int) -> bool:
        return len(self._memory) >= _shape(rows)[2]

    def put(self, row: int, column: int, tile: Floats) -> None:
        """`row` is a multiple of four."""
        band = row // _LANES
        columns = slice(1 + column, 1 + column + tile.shape[1])
        for lane in range(_LANES):
            rows = tile[lane::_LANES]
            self._table[band : band + len(rows), columns, lane] = rows
            if column == 0:  # not sooner, or one thread would fault in every page
                serials = row + lane + 1 + _LANES * np.arange(len(rows))
                self._table[band : band + len(rows), 0, lane] = serials * (_LANES // 2)

    def put_diagonal(self, values: list[float]) -> None:
        rows = np.arange(len(values))
        self._table[rows // _LANES, 1 + rows, rows % _LANES] = values

    def put_transposed(self, row: int, column: int, tile: Floats) -> None:
        """Store a tile as put(row, column, tile.T) would, but four lanes at a time."""
        whole = tile.shape[1] // _LANES * _LANES
        bands = slice(row // _LANES, (row + whole) // _LANES)
        columns = slice(1 + column, 1 + column + len(tile))
        self._table.view(_BAND)[bands, columns, 0] = tile[:, :whole].view(_BAND).T
        if whole < tile.shape[1]:
            self.put(row + whole, column, tile[:, whole:].T)


def _shape(rows: int) -> tuple[int, int, int]:
    """The bands of a matrix, their width, and all its values with room to align them."""
    bands = -(-rows // _LANES)
    # An odd number of cache lines a band spreads the serial numbers over all cache sets.
    width = rows + 1 + (1 - rows) % 4
    return bands, width, 8 + bands * width * _LANES
