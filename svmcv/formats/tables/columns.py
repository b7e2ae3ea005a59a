"""A column of texts, and their values as numbers, dates or free text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from svmcv.data.corpus import Corpus, text_keys
from svmcv.data.dataset import Floats, Ints, Mask, Texts
from svmcv.formats.fault import Fault
from svmcv.formats.source import DATE_ORDERS
from svmcv.formats.tables.dates import has_unclear_century, read_date
from svmcv.formats.tables.numbers import (
    MARKS,
    MISSING,
    Amount,
    is_missing_number,
    is_spreadsheet_error,
    read_amount,
    why_no_number,
)
from svmcv.formats.tables.table import Cells, Declared
from svmcv.words import shortened

TOTALS = re.compile(r"(.*\b)?(sub)?totals?:?", re.IGNORECASE)
FEW_TEXTS = 8  # fewer distinct texts are categories even if each occurs once
_LONGEST_SCALE = 25
_NO_READING = (np.nan, np.nan)


class Readings(NamedTuple):
    """What each distinct text is worth under two conventions, such as the decimal marks. NaN where it is no value."""

    values: Floats  # a row for each text, and a column for each convention

    def votes(self, counts: Ints) -> Ints:
        """The number of rows that can be read only by each convention."""
        readable = ~np.isnan(self.values)
        return np.asarray(counts @ (readable & ~readable[:, ::-1]))

    @property
    def ambiguous(self) -> Mask:
        return np.asarray(np.abs(self.values[:, 0] - self.values[:, 1]) > 0)

    def under(self, convention: int | None) -> Floats:
        """Each text's value under this convention. With None, a text has a value if it can be read in only one way."""
        if convention is None:
            return np.where(self.ambiguous, np.nan, np.fmax(self.values[:, 0], self.values[:, 1]))
        return self.values[:, convention]


def majority(votes: Iterable[Ints], conventions: Sequence[str]) -> str | None:
    """The convention that most rows prove, if they prove any."""
    total = sum(votes, np.zeros(2, int))
    return conventions[int(total.argmax())] if total.any() else None


class TextColumn:
    """A column's cells, read once for each distinct text. Rows that cannot be read go to `on_fault`, and get NaN."""

    def __init__(
        self, name: str, cells: Cells, declared: Declared, lines: Ints, on_fault: Callable[[Fault], None]
    ) -> None:
        self.name, self.declared = name, declared
        self.distinct, self.places = cells
        self.remedy: tuple[str, str] | None = None  # for a cell that does not fit the column's type
        self._lines, self._on_fault = lines, on_fault

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.places, minlength=len(self.distinct))

    @cached_property
    def present(self) -> Mask:
        """Which texts would be a value among numbers."""
        return np.array([not is_missing_number(text) for text in self.distinct], bool)

    @cached_property
    def amounts(self) -> list[Amount | None]:
        return list(map(read_amount, self.distinct))

    @cached_property
    def numbers(self) -> Readings:
        return Readings(np.array([amount[:2] if amount else _NO_READING for amount in self.amounts]).reshape(-1, 2))

    @cached_property
    def dates(self) -> Readings:
        return Readings(np.array([read_date(text) or _NO_READING for text in self.distinct]).reshape(-1, 2))

    @cached_property
    def unit(self) -> str:
        """The unit that most rows have. It is empty for bare numbers."""
        rows = Counter[str]()
        for amount, count in zip(self.amounts, self.counts.tolist(), strict=True):
            if amount and (amount.unit or amount.with_point):
                rows[amount.unit] += count
        return max(sorted(rows), key=rows.__getitem__, default="")

    @property
    def are_dates(self) -> Mask:
        return np.asarray(~np.isnan(self.dates.values).all(axis=1))

    @property
    def has_few_values(self) -> bool:
        return bool(np.count_nonzero(self.present) <= _LONGEST_SCALE)

    @property
    def hardly_repeats(self) -> bool:
        distinct = np.count_nonzero(self.present)
        return bool(distinct > FEW_TEXTS and 2 * distinct > self.rows_of(self.present))

    def in_unit(self, *units: str) -> Mask:
        """Which texts are numbers in one of these units. A bare 0 is in all."""
        fits = (
            amount and (amount.unit in units or (amount.with_point == 0 and not amount.unit)) for amount in self.amounts
        )
        return np.array(list(map(bool, fits)), bool)

    def rows_of(self, texts: Mask) -> int:
        return int(self.counts[texts].sum())

    def refuse(
        self,
        wrong: Mask,
        problem: Callable[[str], str],
        remedy: tuple[str, str] | None = None,
        rows: Mask | bool = True,
    ) -> None:
        """Report each of the `rows` that has one of the `wrong` texts."""
        if not wrong.any():
            return
        where = self.name if self.name.startswith("column ") else f"column {self.name}"
        problem = cache(problem)
        faulty = np.flatnonzero(wrong[self.places] & rows)
        for line, place in zip(self._lines[faulty].tolist(), self.places[faulty].tolist(), strict=True):
            text = self.distinct[place]
            self._on_fault(
                Fault(line, shortened(text), f"in {where}, {problem(text)}", self.name, remedy or self.remedy)
            )

    def refuse_spreadsheet_errors(self) -> None:
        errors = np.array(list(map(is_spreadsheet_error, self.distinct)), bool)
        self.refuse(errors, lambda text: why_no_number(text, None))

    def refuse_any_value(self, remedy: tuple[str, str] | None = None) -> None:
        """Report every filled cell, for a column that has no name."""
        problem = (
            "there is a value but no name. Notes beside the table cause that, and so do decimal commas that split "
            "their cells. Give the column a name, or remove it."
        )
        self.refuse(np.array(list(map(bool, self.distinct)), bool), lambda _: problem, remedy)

    def refuse_minutes_among_hours(self) -> None:
        """Report a time such as 59:30 if others are like 1:02:10, as in a race's results."""
        colons = np.array([text.count(":") for text in self.distinct])
        problem = "this could be hours and minutes, or minutes and seconds. Write it as h:mm:ss, like the others."
        self.refuse((colons == 1) & (colons == 2).any() & (self.numbers.values[:, 0] > 24), lambda _: problem)

    def as_written(self) -> Texts:
        """Each row's text."""
        return np.array(self.distinct, object)[self.places]

    def text_values(self) -> tuple[Floats, Corpus]:
        """The key of each text, and the corpus that holds them."""
        self.refuse_spreadsheet_errors()
        keys = np.where([text in MISSING for text in self.distinct], np.nan, text_keys(self.distinct))
        return keys, Corpus(
            {key: text for key, text in zip(keys.tolist(), self.distinct, strict=True) if text not in MISSING}
        )

    def number_values(self, units: Sequence[str] | None, mark: str | None, *, points_may_group: bool) -> Floats:
        """Each text's number, in one of the `units`, the column's own first. With None, a word counts as missing."""
        if self.declared is Declared.NUMBER:
            mark = "."
        values = self.numbers.under(None if mark is None else MARKS.index(mark))
        unclear = self.numbers.ambiguous & (mark is None)
        if not points_may_group:  # between commas or tabs, 1.234 is what a program writes
            has_point = unclear & np.array(["." in text for text in self.distinct], bool)
            values, unclear = np.where(has_point, self.numbers.values[:, 0], values), unclear & ~has_point
        self.refuse(unclear, _decimals_or_thousands, ("--decimal", "comma" if points_may_group else "point"))
        if units is not None:
            values = np.where(self.in_unit(*units), values, np.nan)
            self.refuse(self.present & np.isnan(values) & ~unclear, lambda text: self._about_stray(text, units[0]))
        return values

    def _about_stray(self, text: str, unit: str) -> str:
        if text.lower() == self.name.lower():
            return "the header is repeated here, as when files are joined. Remove the line."
        return "this is a row of totals. Remove it." if TOTALS.fullmatch(text) else why_no_number(text, unit)

    def date_values(self, order: str | None) -> Floats:
        values = self.dates.under(None if order is None else DATE_ORDERS.index(order))
        unclear = self.dates.ambiguous & (order is None)
        problem = "the cells do not show which is the day and which the month. Add --dates dmy or --dates mdy."
        self.refuse(unclear, lambda _: problem, ("--dates", DATE_ORDERS[0]))
        self.refuse(self.present & np.isnan(values) & ~unclear, lambda text: _about_no_date(text, order))
        short_years = np.array(list(map(has_unclear_century, self.distinct, values.tolist())), bool)
        self.refuse(short_years, lambda _: "the year could be in either century. Write it with four digits.")
        return values


def _decimals_or_thousands(text: str) -> str:
    sign = "comma" if "," in text else "point"
    return f"the {sign} could mark decimals or thousands. Name the decimal mark: --decimal comma or --decimal point."


def _about_no_date(text: str, order: str | None) -> str:
    if read_date(text):
        return f"day and month are not in the order of the other dates, which is {order}. Correct it, or set --dates."
    if is_spreadsheet_error(text):
        return why_no_number(text, None)
    return "this is not a date, as the other cells are. Write it as 2024-03-31, or empty the cell."
