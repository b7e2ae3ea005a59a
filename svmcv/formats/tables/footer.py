"""The lines at the end of a table that are no rows: totals and footnotes."""

import re
from collections.abc import Sequence

import numpy as np

from svmcv.formats.tables.layout import Layout, Row, is_value, value_columns
from svmcv.formats.tables.numbers import is_missing_number, read_amount

FOOTER_ROWS = 12
_PROSE_SPACES = 5
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt)( \(.*\))?:?", re.IGNORECASE)
# These also name a state or a dog, so they count only below an empty line.
_STATISTIC = re.compile(r"(mean|average|avg|median|sd|std|st(d|andard)?\.? ?dev\w*|min|max|count)[.:]?", re.IGNORECASE)


def footer_rows(tail: Sequence[Row], layout: Layout) -> Sequence[Row]:
    """The footer among the last lines. It starts with a total or a footnote, and holds no ordinary row."""
    if len(layout.names) == 1:  # nothing sets a footer apart from a row
        return ()
    start = len(tail)
    for number in reversed(range(len(tail))):
        row = tail[number]
        words = {text for text in row.texts if not is_missing_number(text) and not is_value(text)}
        above = [other for other in layout.sample if other.line < row.line]
        if not row.filled:
            start = number if start == number + 1 < len(tail) else start
        elif not words or not above:
            break
        elif _is_footnote(row, above, is_apart := number > 0 and not tail[number - 1].filled):
            start = number
        elif len(words) > 1 or any(word in other.texts for word in words for other in above):
            break
        elif (_TOTAL.fullmatch(min(words)) and _holds_sums(row, above)) or (
            is_apart and _STATISTIC.fullmatch(min(words))
        ):
            start = number
        elif not _STATISTIC.fullmatch(min(words)):
            break
    return tail[start:]


def _is_footnote(row: Row, above: Sequence[Row], is_apart: bool) -> bool:
    """Whether it is a lone cell that stands out from the rows, and is wordier than the cells above it."""
    width = len(above[0].texts)
    position, text = next((position, text) for position, text in enumerate(row.texts) if text)
    if row.filled > 1 or position >= width:
        return False
    stands_out = is_apart or len(row.texts) != width or re.match(r"\*|\w+: ", text) or position in value_columns(above)
    spaces = max(other.texts[position].count(" ") for other in above)
    is_prose = spaces >= _PROSE_SPACES and len(row.texts) == width
    return bool(stands_out and not is_prose and (text.count(" ") > spaces or not text[0].isalnum()))


def _holds_sums(row: Row, above: Sequence[Row]) -> bool:
    """Whether half of its numbers are larger than all above them, as sums are. A company may be called Total too."""

    def size(text: str) -> float:
        amount = read_amount(text)
        return float(np.fmin(abs(amount.with_point), abs(amount.with_comma))) if amount else 0

    numbers = [position for position in value_columns(above) if position < len(row.texts) and size(row.texts[position])]
    larger = sum(size(row.texts[at]) > max(size(other.texts[at]) for other in above) for at in numbers)
    return 2 * larger >= len(numbers)
