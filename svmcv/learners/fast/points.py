"""Rows laid out so that one matrix product gives a tile of their distances or dot products."""

from collections.abc import Iterator

import numpy as np

from svmcv.data.dataset import Dataset, FeatureSet, Floats, Ints
from svmcv.learners.fast import tiles
from svmcv.learners.fast.tiles import Singles

TILE_ROWS, TILE_COLUMNS = 256, 512
_DENSE_ABOVE = 0.1  # the share of the rows that have a feature, above which BLAS is quicker than sparse loops
_WIDE, _WIDE_TILE = 128, 4  # with so many features, packing them for BLAS is what a tile must be large enough to repay

# For each tile of columns: their dense features, transposed, and their sparse ones by feature.
ColumnTiles = list[tuple[tiles.Table, tuple[Ints, Ints, Floats] | None]]


class Points:
    """The rows, ready for matrix products. Frequent features are a dense table, and rare ones stay sparse.

    The table has two more columns, so that a product gives a whole squared distance:

        (−2x, 1, |x|²) · (y, |y|², 1) = |x − y|²
    """

    def __init__(self, data: Dataset, precision: type[np.floating], *, centred: bool) -> None:
        """Moving the rows to their centre changes no distance, and keeps features far from zero from costing digits."""
        counts, sums = np.zeros((2, len(data.used)))
        for block in data.blocks():
            positions = data.used.positions(block.indices)
            counts += np.bincount(positions, minlength=len(counts))
            sums += np.bincount(positions, block.values, len(counts))
        is_dense = counts > _DENSE_ABOVE * len(data)
        self._dense, self._sparse = (FeatureSet(data.used.indices[kind]) for kind in (is_dense, ~is_dense))
        self._centre = sums[is_dense] / len(data) * centred
        width = len(self._dense)
        self.table = np.ones((len(data), width + 2), precision)
        self.squares = np.zeros(len(data))
        sizes, features, values, first = [np.zeros(1, np.int64)], [], [], 0
        for block in data.blocks():
            rows, owners, positions = (
                slice(first, first + len(block)),
                block.owners(),
                self._dense.positions(block.indices),
            )
            dense = np.zeros((len(block), width + 1))  # the last column takes the rare features, whose position is -1
            dense[owners, positions] = block.values
            self.table[rows, :width] = dense = dense[:, :width] - self._centre
            rare = np.flatnonzero(positions < 0)
            self.squares[rows] = np.einsum("ij,ij->i", dense, dense) + np.bincount(
                owners[rare], block.values[rare] ** 2, len(block)
            )
            sizes.append(np.bincount(owners[rare], minlength=len(block)))
            features.append(self._sparse.positions(block.indices[rare]).astype(np.int32))
            values.append(block.values[rare])
            first = rows.stop
        self.table[:, width] = self.squares
        self.typical_square = float(np.median(self.squares))
        self._entries = np.cumsum(np.concatenate(sizes)), np.concatenate(features), np.concatenate(values)

    @property
    def cost(self) -> float:
        """The work of one dot product, counted in dense features."""
        return len(self._dense) + 4 * len(self._entries[2]) / len(self.table)

    @property
    def strip_rows(self) -> int:
        """How many rows to give to `products` at a time."""
        return TILE_ROWS * (_WIDE_TILE if len(self._dense) > _WIDE else 1)

    def along_centre(self, rows: Ints) -> Floats:
        """Each row's dot product with the centre, which a linear model's bias must make up for."""
        return np.asarray(self.table[rows, :-2] @ self._centre)

    def column_tiles(self, columns: Ints, *, distances: bool) -> ColumnTiles:
        """The other side of a product, in pieces that are each as wide as a tile."""
        pieces = ColumnTiles()
        for first in range(0, len(columns), TILE_COLUMNS):
            own = columns[first : first + TILE_COLUMNS]
            dense = self.table[own]
            if distances:
                dense[:, :-2] *= -2
                dense[:, -2:] = dense[:, :-3:-1].copy()
            else:
                dense[:, -2:] = 0
            pieces.append(
                (dense.T, tiles.by_feature(*self._entries, own, len(self._sparse)) if len(self._sparse) else None)
            )
        return pieces

    def products(self, rows: Ints, columns: ColumnTiles, *, distances: bool) -> Iterator[tuple[int, Singles]]:
        """The tiles of one strip of rows, each with its first column."""
        strip = self.table[rows]
        for number, (dense, sparse) in enumerate(columns):
            tile = strip @ dense
            if sparse:
                tiles.add_sparse_products(*self._entries, rows, *sparse, -2.0 if distances else 1.0, tile)
            yield number * TILE_COLUMNS, tile.astype(np.float32, copy=False)
