"""The lines at the end of a table that are no rows: totals and footnotes."""

import csv
import re
from collections.abc import Collection, Sequence
from enum import Enum, auto

from svmcv.formats.tables import cells
from svmcv.formats.tables.layout import Layout, numeric_columns

_MAX_LINES = 12
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt)( \(.*\))?:?", re.IGNORECASE)
# These also name a state, a dog or a house's condition.
_STATISTIC = re.compile(r"(mean|average|avg|median|sd|std|st(d|andard)?\.? ?dev\w*|min|max|count)[.:]?", re.IGNORECASE)


class _Line(Enum):
    ROW = auto()
    BLANK = auto()
    FOOTER = auto()
    UNCLEAR = auto()  # a whole row with a statistic's name


def footer_lines(
    lines: Sequence[str], layout: Layout, id_position: int | None, categories: Collection[str]
) -> list[int]:
    """Which of a text's last lines they are. One that has any of a model's `categories` is a row."""
    kinds: dict[int, _Line] = {}
    for number in range(len(lines) - 1, max(len(lines) - _MAX_LINES, 1), -1):
        if (kind := _kind(lines[number], lines, layout, id_position, categories)) is _Line.ROW:
            break
        kinds[number] = kind
    found = sorted(number for number, kind in kinds.items() if kind is not _Line.BLANK)
    is_set_apart = bool(found) and found[0] - 1 in kinds
    if [kinds[number] for number in found] == [_Line.UNCLEAR] and not is_set_apart:
        return []
    return found


def _kind(
    line: str, lines: Sequence[str], layout: Layout, id_position: int | None, categories: Collection[str]
) -> _Line:
    texts = [cells.tidy(cell) for cell in next(csv.reader([line], delimiter=layout.delimiter), [])]
    if not any(texts):
        return _Line.BLANK
    words = {
        position: text
        for position, text in enumerate(texts)
        if text.lower() not in cells.MISSING_NUMBER and not cells.is_number(text)
    }
    if not words or line.count('"') % 2:
        return _Line.ROW
    position, word = next(iter(words.items()))
    if word in categories or sum(word in other for other in lines) > 1:
        return _Line.ROW
    if word.startswith("#") and position == 0 and len(texts) != len(layout.names):
        return _Line.FOOTER if cells.is_comment(line, len(texts), len(layout.names)) else _Line.ROW
    is_only_word = len(set(words.values())) == 1
    if is_only_word and _TOTAL.fullmatch(word):
        return _Line.FOOTER
    if is_only_word and _STATISTIC.fullmatch(word):
        is_whole = all(texts) and len(texts) == len(layout.names) and position not in numeric_columns(layout.sample)
        return _Line.UNCLEAR if is_whole else _Line.FOOTER
    is_alone = sum(map(bool, texts)) == 1 and sum(map(bool, layout.names)) > 1
    is_id = position == id_position and _is_like_ids(word, layout.column(position))
    return _Line.FOOTER if is_alone and not is_id else _Line.ROW


def _is_like_ids(text: str, ids: Sequence[str]) -> bool:
    spaces = max((other.count(" ") for other in ids if other != text), default=0)
    return text.count(" ") <= spaces and ": " not in text
