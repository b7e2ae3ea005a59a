"""Numbers that are not data: a column that numbers the rows, and a row that sums or averages the columns."""

import re
from collections.abc import Sequence

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.words import number_text

_FEWEST_ROWS = 10
_GLANCE = 100  # rows that nearly always settle it
_SLIPS = 0.05  # the share of ids that may be missing or typed twice
_LARGEST_SPREAD = 4  # row numbers keep their order but get gaps when a table is filtered or split
_TELLING_REPEATS = 7  # where chance would give so many, it gives none once in a thousand
_EPOCH_SECONDS = 1e9  # evenly spaced numbers above this are times; smaller ones can be an experiment's doses
# These names suggest an id, but only over whole numbers that do not repeat.
_HINTING_NAME = re.compile(
    r".*id|(.*[\W_])?(no|nr|key)\.?|#|idx|index|level_0|mrn|timestamp"
    r"|(row|obs|case|subject|patient|participant|customer|sample|record|serial)[\W_]?(no|nr|num|number|code)?",
    re.IGNORECASE,
)
_ORDINARY_WORD = re.compile(r".*(paid|\baid|bid|acid|fluid|liquid|solid|lipid|valid|grid|oid)", re.IGNORECASE)
_LAST_ROWS = 12
_UNLIKELY = 1e-5


def numbers_rows(name: str, column: Floats) -> bool:
    """Whether these are the rows' serial numbers, which can tell where in a sorted file a row stood."""
    if len(column) < _FEWEST_ROWS or not _are_distinct_and_whole(column[:_GLANCE]):
        return False
    if not _are_distinct_and_whole(column):
        return False
    values = column[~np.isnan(column)]
    rows = len(values)
    span = values.max() - values.min() + 1
    steps = np.diff(values)
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    if _HINTING_NAME.fullmatch(name) and not _ORDINARY_WORD.fullmatch(name):
        return True
    if is_ordered and (span <= _LARGEST_SPREAD * rows or (np.ptp(steps) == 0 and values.min() > _EPOCH_SECONDS)):
        return True
    # Measurements that lie this close together would often be equal. Shuffled or sampled ids never are.
    repeats = rows - len(np.unique(values))
    by_chance = rows * (rows - 1) / (2 * span)
    return bool((by_chance >= _TELLING_REPEATS and repeats <= _SLIPS * by_chance) or (span == rows and not repeats))


def _are_distinct_and_whole(column: Floats) -> bool:
    if not column[0].is_integer() and not np.isnan(column[0]):
        return False
    whole = column[column % 1 == 0]
    is_mostly_there = len(np.unique(whole)) >= (1 - _SLIPS) * len(column)
    return is_mostly_there and len(whole) == np.count_nonzero(~np.isnan(column))


def find_summary_row(columns: Sequence[Floats]) -> int | None:
    """The first of the last rows that holds the sums or the means of the rows above it."""
    rows = len(columns[0]) if columns else 0
    candidates = range(max(rows - _LAST_ROWS, _FEWEST_ROWS), rows)
    return next((row for row in candidates if _summarises(columns, row)), None)


def _summarises(columns: Sequence[Floats], row: int) -> bool:
    """Whether each of its numbers is a sum or a mean, and they could not all be so by chance."""
    chance = 1.0
    for column in columns:
        value = float(column[row])
        above = column[:row][~np.isnan(column[:row])]
        if np.isnan(value) or not len(above):
            continue
        rounding = max(0.5 * 10.0 ** -len(number_text(value).partition(".")[2]), 1e-6 * abs(value))
        if abs(value - above.sum()) <= max(rounding, 1e-3 * abs(value)):
            is_far_out = np.count_nonzero(above) >= _FEWEST_ROWS and abs(value) > 2 * np.abs(above).max()
            chance *= 0 if is_far_out else 1
        elif abs(value - above.mean()) <= rounding:
            # A mean that other rows have too was filled in for a missing value.
            chance *= 1 if value in above else min(rounding / (above.std() or rounding), 1)
        else:
            return False
    return chance < _UNLIKELY
