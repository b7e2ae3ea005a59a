"""Copies: rows that have the same features, whatever their labels."""

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Dataset

Signatures = NDArray[np.uint64]


def row_signatures(data: Dataset, *, kernel_rows: bool = False) -> Signatures:
    """A 64-bit hash of each row's non-zero entries. In a precomputed kernel, the serial number does not count."""
    signatures = [np.zeros(0, np.uint64)]
    for block in data.blocks():
        hashes = _mixed(_mixed(block.indices.astype(np.uint64) + np.uint64(1)) ^ block.values.view(np.uint64))
        hashes[(block.values == 0) | (block.indices == 0) if kernel_rows else block.values == 0] = 0
        sums = np.concatenate((np.zeros(1, np.uint64), np.cumsum(hashes)))
        signatures.append(np.diff(sums[block.starts]))
    return np.concatenate(signatures)


def _mixed(words: Signatures) -> Signatures:
    """Spread every bit over the whole word, by two rounds of shifting and multiplying by large odd numbers."""
    for factor in (0x9E3779B97F4A7C15, 0xD1342543DE82EF95):
        words = (words ^ words >> np.uint64(32)) * np.uint64(factor)
    return words ^ words >> np.uint64(29)
