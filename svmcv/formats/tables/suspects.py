"""Numbers that are not data: a column that numbers the rows, and a row that sums or averages the columns."""

import re
from collections.abc import Sequence

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.words import number_text

_FEWEST_ROWS = 10
_FAULTY_SHARE = 0.05  # the share of ids that may be missing or typed twice
# As the last word of a name, these suggest an id; but only over whole numbers that do not repeat.
_NUMBERING_NAME = re.compile(r"(?i:(.*[\W_])?(no|nr|number|key|index|#)\.?)|.*[a-z](No|Nr|Number|Key)")
_LAST_ROWS = 12
_UNLIKELY = 1e-5


def find_row_numbers(table: Floats, places: Sequence[int], names: Sequence[str]) -> list[int]:
    """Which of these columns number the rows, and so could tell where in a sorted file a row stood."""
    if len(table) < _FEWEST_ROWS:
        return []
    whole = np.array(places, np.intp)[~(table[0, places] % 1 > 0)]
    # A look at the first rows rules out nearly all columns, but none that the whole would not.
    first_rows = np.sort(table[: _FEWEST_ROWS + int(2 * _FAULTY_SHARE * len(table)), whole], axis=0)
    repeats = np.count_nonzero((np.diff(first_rows, axis=0) == 0) & (np.spacing(first_rows[1:]) <= 1), axis=0)
    candidates = whole[(repeats <= _FAULTY_SHARE * len(table)) & ~(first_rows % 1 > 0).any(axis=0)]
    return [place for place in candidates.tolist() if _numbers_rows(names[place], table[:, place])]


def _numbers_rows(name: str, column: Floats) -> bool:
    """Whether it counts by ones, in any order. It still does after a split or a filter has taken some rows out."""
    values = np.sort(column[~np.isnan(column)])
    if len(values) < (1 - _FAULTY_SHARE) * len(column) or (values % 1).any():
        return False
    if (rounding := np.spacing(np.abs(values).max())) > 1:  # too many digits to tell the neighbours apart
        return bool(values[-1] - values[0] <= 2 * len(values) + rounding)
    steps = np.diff(values)
    if np.count_nonzero(steps) + 1 < (1 - _FAULTY_SHARE) * len(column):
        return False
    return bool(2 * np.count_nonzero(steps == 1) >= len(steps) or _NUMBERING_NAME.fullmatch(name))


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
