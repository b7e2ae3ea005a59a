"""Which kernel values are stored. That follows from sizes alone, so no result depends on the number of cores."""

from functools import cached_property

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.kernels.function import KernelFunction
from svmcv.learners.fast.kernel import SMALL_MATRIX, ComputedKernel, Kernel, StoredKernel
from svmcv.learners.fast.points import Points
from svmcv.learners.fast.tiles import Singles
from svmcv.learners.fast.working_set import BeyondPrecision
from svmcv.settings import Kernel as KernelKind

# A distance is off by about the precision times the rows' squared length, and γ multiplies that.
_SINGLE_LIMIT, _DOUBLE_LIMIT = 16, 1e9  # the most that γ times a squared length may be
_LARGEST_VALUE = 1e15  # of a kernel; its square must still fit single precision
_EXPENSIVE_PRODUCT = (
    100  # in dense features; with more, to compute a value takes longer than to find fresh memory for it
)


class Geometry:
    """All that kernels of one kind share, whatever their γ: the rows laid out, and perhaps their distances."""

    def __init__(self, data: Dataset, rows: Ints, kind: KernelKind) -> None:
        self.rows = rows
        self._data = data
        self._centred = kind is not KernelKind.POLYNOMIAL  # a linear SVM is the same wherever the origin lies
        self.single = Points(data, np.float32, centred=self._centred)
        self._products: Singles | None = None

    @cached_property
    def _double(self) -> Points:
        return Points(self._data, np.float64, centred=self._centred)

    def points_for(self, function: KernelFunction) -> Points:
        """The rows in the lowest precision that gives this kernel's values well."""
        square = self.single.squares.max()
        largest = square if function.takes_distances else function.apply(np.array([square]))[0]
        if not largest < _LARGEST_VALUE or (function.takes_distances and function.gamma * square > _DOUBLE_LIMIT):
            raise BeyondPrecision
        return self._double if function.takes_distances and function.gamma * square > _SINGLE_LIMIT else self.single

    def products(self, function: KernelFunction, threads: int) -> Singles:
        """Between all rows. They are computed once, and precisely enough for any γ."""
        if self._products is None:
            kernel = ComputedKernel(function, self._double, self.rows, threads, 0)
            self._products = kernel.values(np.arange(len(self.rows)), None, finished=False)
        return self._products


class KernelStore:
    """One kernel on rows that are sorted by class. Class c has the places from bounds[c] to bounds[c + 1]."""

    def __init__(
        self, function: KernelFunction, geometry: Geometry, bounds: Ints, room: int, threads: int, *, is_reused: bool
    ) -> None:
        """Choose what to store in `room` bytes. If it `is_reused` often, a whole matrix is filled at once."""
        self.points = geometry.points_for(function)
        self._bounds, self._room = bounds, room
        self._computed = ComputedKernel(function, self.points, geometry.rows, threads, room // 8)
        self._whole: StoredKernel | None = None
        size = 4 * len(geometry.rows) ** 2
        if is_reused and 2 * size <= room and function.gamma and self.points.cost > _EXPENSIVE_PRODUCT:
            products = geometry.products(function, threads)
            self._computed.finish(products, matrix := np.empty_like(products))
            self._whole = StoredKernel(self._computed, matrix)
        elif is_reused and size <= room:
            self._whole = StoredKernel(self._computed, self._computed.values(np.arange(len(geometry.rows)), None))

    def of_classes(self, classes: tuple[int, ...], threads: int) -> Kernel:
        """The kernel of one pair of classes: a part of the whole matrix, a matrix of its own, or computed values."""
        spans = np.array([self._bounds[each : each + 2] for each in classes])
        if self._whole:
            return self._whole.part(spans)
        part = self._computed.part(np.concatenate([np.arange(*span) for span in spans]), threads)
        return StoredKernel(part) if self._bytes_to_store(len(part)) else part

    @property
    def most_at_once(self) -> int:
        """How many problems there is room to solve side by side."""
        each = self._bytes_to_store(int(np.sort(np.diff(self._bounds))[-2:].sum())) or min(
            self._room // 8, SMALL_MATRIX
        )
        return max(self._room // max(2 * each, 1), 1) if not self._whole else len(self._computed)

    def _bytes_to_store(self, rows: int) -> int:
        """The size of a pair's own matrix, or 0 if it gets none."""
        size = 4 * rows**2
        pays = size <= SMALL_MATRIX or self.points.cost > _EXPENSIVE_PRODUCT
        return size if pays and size <= self._room and not self._whole else 0

    def values(self, rows: Ints, columns: Ints) -> Floats:
        return (self._whole or self._computed).values(rows, columns).astype(np.float64)
