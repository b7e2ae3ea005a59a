"""Prepared rows, and the layouts of them that are made on demand."""

from functools import cached_property

from svmcv.data.dataset import Dataset, Floats
from svmcv.kernels import products
from svmcv.kernels.nodes import SparseNodes


class Features:
    def __init__(self, data: Dataset) -> None:
        self.data = data

    @cached_property
    def routes(self) -> products.Routes:
        return products.choose_routes(self.data)

    @cached_property
    def nodes(self) -> SparseNodes:
        return SparseNodes(self.data)

    @cached_property
    def squares(self) -> Floats:
        return products.squared_norms(self.data)
