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
    chances = dict.fromkeys(candidates, 1.0)  # of the rows in which every number so far is a sum or a mean
    for column in columns:
        if not chances:
            break
        present = column[~np.isnan(column)]
        for row in [row for row in chances if not np.isnan(column[row])]:
            above = present[: len(present) - np.count_nonzero(~np.isnan(column[row:]))]
            if (chance := _chance_of_summary(float(column[row]), above)) is None:
                del chances[row]
            else:
                chances[row] *= chance
    return next((row for row, chance in chances.items() if chance < _UNLIKELY), None)


def _chance_of_summary(value: float, above: Floats) -> float | None:
    """How likely an ordinary value is to equal the sum or the mean above it, as this one does. None if it does not."""
    if not len(above):
        return 1
    rounding = max(0.5 * 10.0 ** -len(number_text(value).partition(".")[2]), 1e-6 * abs(value))
    total = above.sum()
    if abs(value - total) <= max(rounding, 1e-3 * abs(value)):
        is_far_out = np.count_nonzero(above) >= _FEWEST_ROWS and abs(value) > 2 * np.abs(above).max()
        return 0 if is_far_out else 1
    if abs(value - total / len(above)) <= rounding:
        # A mean that other rows have too was filled in for a missing value.
        return 1 if value in above else min(rounding / (above.std() or rounding), 1)
    return None
