"""Weighted sums of kernel values between any rows and some vectors, which is what a decision value is."""

from collections.abc import Callable

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.kernels import products
from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.products import Vectors


def weighted_sums(
    function: KernelFunction, rows: Dataset, vectors: Features, weights: Floats, threads: int, tick: Callable[[], None]
) -> Floats:
    """`weights` has a line for each vector. The result has one for each row, with the same columns."""
    facing = Vectors(vectors.data, vectors.routes)
    sums = np.zeros((len(rows), weights.shape[1]))

    def add_strip(strip: slice) -> None:
        own = Vectors(rows.take(strip), vectors.routes)
        with np.errstate(all="ignore"):
            for column, tile in own.tiles(
                slice(0, strip.stop - strip.start), facing, len(weights), function.takes_distances
            ):
                sums[strip] += function.apply(tile) @ weights[column : column + tile.shape[1]]
        tick()

    products.map_threads(add_strip, products.strips(len(rows), vectors.routes.strip), threads)
    return sums
