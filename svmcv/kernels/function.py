"""The kernel functions, computed as LIBSVM computes them."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from svmcv.settings import Kernel

_EXP_UNDERFLOWS = -746
Tile = TypeVar("Tile", NDArray[np.float64], NDArray[np.float32])


class KernelFunction(NamedTuple):
    kind: Kernel
    gamma: float = 0.0
    degree: int = 0
    coef0: float = 0.0

    @property
    def takes_distances(self) -> bool:
        """Whether it is a function of squared distances, and not of dot products."""
        return self.kind is Kernel.RBF

    def apply(self, tile: Tile) -> Tile:
        """Kernel values from squared distances or dot products. The tile is overwritten."""
        if self.kind is Kernel.LINEAR:
            return tile
        if self.kind is Kernel.RBF:
            tile *= -self.gamma
            if tile.min(initial=0) < _EXP_UNDERFLOWS:  # where exp is several times slower
                return np.exp(tile, out=np.zeros_like(tile), where=tile > _EXP_UNDERFLOWS)
            return np.exp(tile, out=tile)
        tile *= self.gamma
        tile += self.coef0
        if self.kind is Kernel.SIGMOID:
            return np.tanh(tile, out=tile)
        power = np.ones_like(tile)
        for bit in range(self.degree.bit_length()):  # LIBSVM's order of multiplication
            if self.degree >> bit & 1:
                power *= tile
            tile *= tile
        return power

    def loses_digits(self, largest_square: float, whole: bool) -> bool:
        """Whether expanding |x - y|² cancels so many digits that only LIBSVM's own rounding gives its answer."""
        if not largest_square < 1e300:
            return True
        exact = whole and largest_square < 2**50
        return self.takes_distances and not exact and self.gamma * largest_square > 1e5
