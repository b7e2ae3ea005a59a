"""Files that hold a kernel matrix (-t 4): entry 0 is the row's serial number, and entry j is K(row, row j)."""

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Mask
from svmcv.errors import DataError
from svmcv.formats.text import too_large


def looks_precomputed(data: Dataset) -> bool:
    """Whether the rows have distinct serial numbers, and a symmetric matrix follows them."""
    serials = _serials(data)
    if len(data) < 2 or not _valid(serials, data).all() or len(np.unique(serials)) < len(data):
        return False
    corner = data.take(slice(0, 8))
    matrix = np.zeros((len(corner), len(corner)))
    entries, columns = np.nonzero(corner.indices[:, None] == serials[:8])
    matrix[corner.owners()[entries], columns] = corner.values[entries]
    return bool(matrix.any() and np.allclose(matrix, matrix.T, rtol=1e-3))


def kernel_rows(data: Dataset, memory: int) -> Dataset:
    serials = _serials(data)
    if len(wrong := np.flatnonzero(~_valid(serials, data))):
        raise DataError(
            f"{data.name}, line {data.lines[wrong[0]]}: with -t 4 a row starts with 0:serial, a whole number "
            f"from 1 to {data.span[1]}, the number of kernel values. For rows of features, leave out -t 4."
        )
    full = _complete(data, data.span[1], memory)
    # A writer may leave zeros out, but then their mirror images are zero too.
    table = full.values.reshape(len(data), -1)
    lasts = data.indices[data.starts[1:] - 1]
    for row in np.flatnonzero(lasts < serials.max()).tolist():
        if table[serials > lasts[row], int(serials[row])].any():
            raise _cut_short(data, row, int(serials.max()))
    return full


def new_kernel_rows(data: Dataset, width: int, memory: int) -> Dataset:
    """Rows for a model whose support vectors have serial numbers up to `width`."""
    if data.span[1] < width:
        raise _cut_short(data, 0, width)
    return _complete(data, width, memory)


def _cut_short(data: Dataset, row: int, width: int) -> DataError:
    return DataError(
        f"{data.name}, line {data.lines[row]}: the row is cut short: a precomputed kernel needs a value for each "
        f"training row, here up to index {width}."
    )


def _complete(data: Dataset, width: int, memory: int) -> Dataset:
    """Entries 0 to `width` in every row, because LIBSVM finds a kernel value by position and checks no bound."""
    if 28 * len(data) * width > memory:
        raise too_large(data.name, memory)
    table = np.zeros((len(data), width + 1))
    wanted = data.indices <= width
    table[data.owners()[wanted], data.indices[wanted]] = data.values[wanted]
    indices = np.tile(np.arange(width + 1, dtype=np.int32), len(data))
    return data.with_entries(np.full(len(data), width + 1), indices, table.ravel())


def _serials(data: Dataset) -> Floats:
    """0 where a row has no entry 0."""
    serials, filled = np.zeros(len(data)), data.sizes > 0
    firsts = data.starts[:-1][filled]
    serials[filled] = np.where(data.indices[firsts] == 0, data.values[firsts], 0)
    return serials


def _valid(serials: Floats, data: Dataset) -> Mask:
    return np.asarray((serials >= 1) & (serials <= data.span[1]) & (serials % 1 == 0))
