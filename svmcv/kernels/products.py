"""Dot products and squared distances between rows, tile by tile."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Dataset, FeatureSet, Floats, Ints

STRIP = 128  # rows that are multiplied at a time
_TALL_STRIP, _MANY_FEATURES, _MANY_ROWS = 384, 200, 5000  # BLAS repacks the other side for each strip
_TILE = 504  # not a power of two, whose rows would compete for the same cache lines
# Nanoseconds, as in engine/plan/memory.py.
_BLAS_COST = 0.15
_SPARSE_COST = 10.0
_SPARSE_SETUP_COST = 12.0
_SCIPY_IMPORT = 2e8

T = TypeVar("T")
Part = TypeVar("Part")
Tiles = Iterator[tuple[int, Floats]]


class Routes(NamedTuple):
    """Which features go through BLAS, and which through sparse products."""

    dense: FeatureSet
    sparse: FeatureSet
    whole: bool  # the values are small integers, so every order of summation gives the same sum
    cost: float  # of one product
    own_cost: float  # of one kernel value in LIBSVM's own code
    strip: int

    def nbytes(self, data: Dataset) -> int:
        """What laying out these rows, and multiplying a strip of them, takes."""
        return 16 * len(data) * len(self.dense) + self.sparse_bytes(data) + 24 * STRIP * len(data)

    def sparse_bytes(self, data: Dataset) -> int:
        """The part of that which lays out rare features."""
        return 36 * len(data.values) if len(self.sparse) else 0


def choose_routes(data: Dataset) -> Routes:
    """The cheapest routes: frequent features through BLAS, and rare ones through sparse products."""
    counts, whole = np.zeros(len(data.used)), True
    for block in data.blocks():
        counts += np.bincount(data.used.positions(block.indices), minlength=len(counts))
        whole = whole and are_whole(block.values)
    density = counts / max(len(data), 1)
    blas = _BLAS_COST / 2 if whole else _BLAS_COST
    dense = density**2 * _SPARSE_COST > blas
    rest = np.count_nonzero(~dense)
    sparse_cost = _SPARSE_SETUP_COST + _SPARSE_COST * (density[~dense] ** 2).sum()
    affordable = rest * len(data) < max(1 << 22, 10 * len(data.values))
    if affordable and rest * blas < sparse_cost + 2 * _SCIPY_IMPORT / max(len(data), 1) ** 2:
        dense[:], sparse_cost = True, np.float64(0)
    cost = np.count_nonzero(dense) * blas + sparse_cost
    # LIBSVM merges two index lists, and mispredicts a branch wherever they differ.
    own_cost = 12 + 1.5 * density.sum() + 7 * (density * (1 - density)).sum()
    features = data.used.indices
    strip = _TALL_STRIP if dense.all() and len(features) > _MANY_FEATURES and len(data) > _MANY_ROWS else STRIP
    return Routes(FeatureSet(features[dense]), FeatureSet(features[~dense]), whole, float(cost), float(own_cost), strip)


class Vectors:
    """Rows laid out for products with other rows that take the same routes."""

    def __init__(self, data: Dataset, routes: Routes, order: Ints | None = None) -> None:
        self.squares = squared_norms(data)
        self.exact = routes.whole and self.squares.max(initial=0) < 2**24 and are_whole(data.values)
        self.dense: NDArray[Any] = np.zeros((len(data), len(routes.dense)), np.float32 if self.exact else float)
        parts, first = [], 0
        for block in data.blocks():
            rows = block.owners()
            positions = routes.dense.positions(block.indices)
            inside = slice(None) if positions.min(initial=0) >= 0 else positions >= 0
            self.dense.reshape(-1)[((first + rows) * len(routes.dense) + positions)[inside]] = block.values[inside]
            first += len(block)
            if len(routes.sparse):
                from scipy import sparse

                positions = routes.sparse.positions(block.indices)
                inside = positions >= 0
                entries = (block.values[inside], (rows[inside].astype(np.int32), positions[inside].astype(np.int32)))
                parts.append(sparse.csr_array(entries, (len(block), len(routes.sparse))))
        self.sparse = sparse.vstack(parts, "csr") if parts else None
        if order is not None:
            self.squares, self.dense = self.squares[order], self.dense[order]
            self.sparse = None if self.sparse is None else self.sparse[order]

    def tiles(self, rows: slice, other: "Vectors", stop: int, distances: bool) -> Tiles:
        """Dot products, or squared distances, between these rows and the other's first `stop`."""
        strip, width = self.dense[rows], self.dense.shape[1]
        # Summing in LIBSVM's order gives its very bits. It is done wherever it costs next to nothing.
        ordered = other is self and not self.exact and (width <= 8 or width * len(self.dense) ** 2 < 5e7)
        sparse = None
        if self.sparse is not None and other.sparse is not None:
            sparse = (other.sparse[:stop] @ self.sparse[rows].T).toarray()
        for first in range(0, stop, _TILE):
            columns = slice(first, min(first + _TILE, stop))
            facing = other.dense[columns].T
            product = np.einsum("ik,kj->ij", strip, facing.copy()) if ordered else strip @ facing
            tile = product.astype(np.float64, copy=False)
            if sparse is not None:
                tile += sparse[columns].T
            if other is self and columns.stop > rows.start:
                own = np.arange(max(first, rows.start), columns.stop)
                tile[own - rows.start, own - first] = self.squares[own]
            if distances:
                tile *= -2
                tile += self.squares[rows, None] + other.squares[columns]
            yield first, tile


def squared_norms(data: Dataset) -> Floats:
    """Summed entry by entry, as LIBSVM does: it keeps the diagonal in double precision."""
    sums = [np.bincount(block.owners(), block.values**2, len(block)) for block in data.blocks()]
    return np.concatenate([np.zeros(0), *sums])


def strips(rows: int, height: int = STRIP) -> list[slice]:
    return [slice(first, min(first + height, rows)) for first in range(0, rows, height)]


def map_threads(function: Callable[[Part], T], parts: Iterable[Part], threads: int) -> list[T]:
    """The threads have ended on return, so it is safe to fork."""
    if threads == 1:
        return list(map(function, parts))
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, parts))
    finally:
        pool.shutdown(cancel_futures=True)


def are_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())
