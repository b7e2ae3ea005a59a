"""The type that a column's cells show. A guess of numbers or dates allows strays among them, which are faults."""

import re

import numpy as np

from svmcv.data.corpus import UNSPACED
from svmcv.data.schema import ColumnType
from svmcv.formats.tables.columns import FEW_TEXTS, TextColumn
from svmcv.formats.tables.table import Declared

_NEARLY_ALL = 0.8
_MOST_UNITS = 3
_MANY_TEXTS = 100
_FEWEST_WORDS = 3  # in the average cell of free text
_DECLARED = {Declared.NUMBER: ColumnType.NUMBER, Declared.DATE: ColumnType.DATE, Declared.CATEGORY: ColumnType.CATEGORY}


def guess_type(column: TextColumn, *, is_label: bool) -> ColumnType:
    """The declared type, or else the one that most cells have. A label is only ever numbers or classes."""
    if column.declared in _DECLARED:
        return _DECLARED[column.declared]
    if column.declared is Declared.NOTHING and not column.present.any():
        return ColumnType.NUMBER
    if any(re.search(r"\d", text) for text in column.distinct):
        if _holds_numbers(column, is_label):
            return ColumnType.NUMBER
        if not is_label and 2 * column.rows_of(column.are_dates) > column.rows_of(column.present):
            return ColumnType.DATE
    return ColumnType.TEXT if not is_label and _is_prose(column) else ColumnType.CATEGORY


def _holds_numbers(column: TextColumn, is_label: bool) -> bool:
    numbers = column.in_unit(column.unit)
    if not (distinct := np.count_nonzero(numbers)):
        return False
    strays = {column.distinct[at]: column.counts[at] for at in np.flatnonzero(column.present & ~numbers).tolist()}
    is_glued = any(amount and amount.is_glued for amount in column.amounts)
    # A scale has a few steps that recur, and some may be words: 1Story and 2Story; 9 years and 10+ years; 2 and 3+.
    is_scale = column.has_few_values and (distinct < FEW_TEXTS or column.rows_of(numbers) >= 2 * distinct)
    if is_scale and column.unit[:1].isalpha() and (strays or is_glued or is_label):
        return False
    if is_scale and strays and all(rows > 1 and re.search(r"\d", text) for text, rows in strays.items()):
        return False
    if column.declared is Declared.STRING and not column.unit:
        digits = np.array([text.isdecimal() for text in column.distinct])
        if is_scale or digits[numbers].all():
            return False
    # Among codes such as PC 17599, many may be digits alone.
    if sum(bool(re.match(r"[^\W\d].*\d", text)) for text in strays) > max(FEW_TEXTS, distinct / 10):
        return False
    # Many distinct numbers beside a few words, such as <5, are measurements however often the words occur.
    if distinct >= max(FEW_TEXTS, _NEARLY_ALL * (distinct + len(strays))):
        return True
    # Numbers in a second unit are strays among numbers too. In an address, a word merely follows a number.
    units = {amount.unit for amount in column.amounts if amount and not amount.is_glued} | {column.unit}
    amounts = column.in_unit(*units) if len(units) <= _MOST_UNITS else numbers
    return 2 * column.rows_of(amounts) > column.rows_of(column.present)


def _is_prose(column: TextColumn) -> bool:
    """Whether its cells have several words and are many. A few long answers that recur are categories."""
    if not column.hardly_repeats and np.count_nonzero(column.present) <= _MANY_TEXTS:
        return False
    texts = [column.distinct[place] for place in np.flatnonzero(column.present).tolist()]
    words = sum(len(re.findall(r"[^\W\d]\S*", text)) for text in texts)
    words += sum(len(re.findall(f"[{UNSPACED}]{{2}}", text)) for text in texts if not text.isascii())
    return words >= _FEWEST_WORDS * len(texts)
