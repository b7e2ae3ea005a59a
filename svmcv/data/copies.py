"""Copies: rows that have the same features, whatever their labels."""

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Dataset

Signatures = NDArray[np.uint64]
_BLOCK_ENTRIES = 1 << 15  # so that the steps of hashing stay in the processor's cache
_FACTORS = np.array([0x9E3779B97F4A7C15, 0xD1342543DE82EF95], np.uint64)


def row_signatures(data: Dataset, *, kernel_rows: bool = False) -> Signatures:
    """A 64-bit hash of each row's non-zero entries. In a precomputed kernel, the serial number does not count."""
    signatures = [np.zeros(0, np.uint64)]
    if data.schema.columns:  # every row has the same indices
        factors = _mixed(np.arange(1, len(data.schema.columns) + 1, dtype=np.uint64)) | np.uint64(1)
        parts = np.array_split(data.table, 1 + len(data.values) // _BLOCK_ENTRIES)
        return np.concatenate([_mixed((part + 0.0).view(np.uint64)) @ factors for part in parts])
    for block in data.blocks(_BLOCK_ENTRIES):
        hashes = _mixed(block.indices.astype(np.uint64) * _FACTORS[1] + _mixed(block.values.view(np.uint64).copy()))
        hashes[(block.values == 0) | (block.indices == 0) if kernel_rows else block.values == 0] = 0
        sums = np.concatenate((np.zeros(1, np.uint64), np.cumsum(hashes)))
        signatures.append(np.diff(sums[block.starts]))
    return np.concatenate(signatures)


def _mixed(words: Signatures) -> Signatures:
    """Spread the bits over the whole word, in place: fold the high half down, and multiply by a large odd number."""
    words ^= words >> np.uint64(32)
    words *= _FACTORS[0]
    words ^= words >> np.uint64(29)
    return words
