"""Numbers that are not data: a column that counts the rows, and a row that sums the columns."""

from collections.abc import Sequence

import numpy as np

from svmcv.data.dataset import Floats

_FEWEST_ROWS = 10
_GLANCE = 100  # rows that nearly always settle it
_LARGEST_SPREAD = 4  # row numbers keep their order but get gaps when a table is filtered or split


def counts_rows(column: Floats) -> bool:
    """Whether these are row numbers: in order with few gaps, or shuffled without any."""
    if len(column) < _FEWEST_ROWS or not column[0].is_integer():
        return False
    start = column[:_GLANCE].tolist()
    if len(set(start)) < len(start) or not all(value.is_integer() for value in start):
        return False
    span, steps = column.max() - column.min() + 1, np.diff(column)
    if (steps > 0).all() or (steps < 0).all():
        return bool(span <= _LARGEST_SPREAD * len(column) and not (column % 1).any())
    return bool(span == len(column) and (np.diff(np.sort(column)) == 1).all())


def is_sum_row(columns: Sequence[Floats]) -> bool:
    """Whether each number in the last row is the sum of its column, and at least one could not be so by chance."""
    telling = False
    for column in columns:
        if not np.isnan(last := column[-1]):
            others = column[:-1][~np.isnan(column[:-1])]
            if abs(last - others.sum()) > 1e-3 * abs(last):
                return False
            telling |= bool(np.count_nonzero(others) >= _FEWEST_ROWS and abs(last) > 2 * np.abs(others).max())
    return telling
