"""Categories: which spellings are one, their order, and how new rows find those of a model."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.formats.tables.columns import TOTALS, TextColumn
from svmcv.formats.tables.numbers import MISSING, is_bare_number, is_missing_number, read_amount
from svmcv.formats.tables.table import Declared

UNSEEN = -1.0
_GENOTYPE = re.compile(r"(([a-z])\W?\2\W?)+")  # in AA, Aa and aa, the letter case is the meaning


class Categories(NamedTuple):
    names: tuple[str, ...]  # sorted, so that the order of the rows does not matter
    codes: Floats  # of each distinct text; NaN for a missing one
    merged: dict[str, str]  # the spellings that count as another


def learn_categories(column: TextColumn, missing: Collection[str], *, as_written: bool) -> Categories:
    """A column's categories. Unless `as_written`, spellings that differ only in typing go by the commonest one."""
    names = [None if text in missing else _name(text, column.declared) for text in column.distinct]
    rows = Counter[str]()
    for name, count in zip(names, column.counts.tolist(), strict=True):
        if name is not None:
            rows[name] += count
    commonest: dict[str, str] = {}
    for name in () if as_written else sorted(rows, key=lambda name: (-rows[name], name)):
        commonest.setdefault(_folded(name), name)
    merged = {name: twin for name in rows if commonest and (twin := commonest[_folded(name)]) != name}
    if letters := {name: merged.pop(name) for name in list(merged) if _is_letter(name, merged[name])}:
        _refuse_letters(column, letters)
    if not as_written:
        totals = {name for name in rows if TOTALS.fullmatch(name) and (rows[name] == 1 or "sub" in name.lower())}
        if totals:
            problem = "this looks like a row of totals. Remove it; or, if it is a category, add --categorical."
            column.refuse(np.isin(np.array(names, object), list(totals)), lambda _: problem, _as_written(column))
    ordered = _in_order(rows.keys() - merged.keys())
    codes = {name: float(code) for code, name in enumerate(ordered)}
    return Categories(ordered, np.array([codes[merged.get(n, n)] if n else np.nan for n in names]), merged)


class KnownCategories:
    """Finds a model's categories among new cells, however those are typed or another program has saved them."""

    def __init__(self, names: Sequence[str], *, as_written: bool) -> None:
        self.codes = {name: code for code, name in enumerate(names)}
        self.unseen: str | None = None  # the first text that was none of them
        self._twins: dict[str, list[str]] = {}
        for name in names:
            self._twins.setdefault(_resaved(name, as_written), []).append(name)
        self._as_written = as_written

    def look_up(self, column: TextColumn, *, extend: bool = False) -> Floats:
        """The code of each distinct text. An unknown one is UNSEEN, or with `extend` gets a new code."""
        codes, letters = list[float](), dict[str, str]()
        for text in column.distinct:
            name = text if text in self.codes else _name(text, column.declared)
            twins = [] if name in self.codes else self._twins.get(_resaved(name, self._as_written), [])
            if len(twins) == 1:
                letters |= {name: twins[0]} if _is_letter(name, twins[0]) else {}
                name = twins[0]
            if name not in self.codes and is_missing_number(name):
                codes.append(np.nan)
                continue
            if name not in self.codes and not extend:
                self.unseen = self.unseen or name
            codes.append(self.codes.setdefault(name, len(self.codes)) if extend else self.codes.get(name, UNSEEN))
        if letters:
            _refuse_letters(column, letters)
        return np.array(codes, np.float64)


def missing_categories(column: TextColumn, among_numbers: Collection[str], *, as_written: bool) -> Collection[str]:
    """The texts that are no category. Unless the file or the user says otherwise, those that are no number."""
    if column.declared in (Declared.STRING, Declared.CATEGORY):
        return {""}
    if not as_written:
        return among_numbers
    # NA can be a region beside EU, but is none beside the codes 1, 2 and 3.
    return MISSING if all(text in MISSING or is_bare_number(text) for text in column.distinct) else {""}


def _name(text: str, declared: Declared) -> str:
    if not text.isascii():
        text = re.sub("[\xa0\u202f]", " ", text)
        # Accents are joined to their letters. Composing any text would also replace some characters of Japanese names.
        has_parts = re.search("[\u0300-\u036f\u1100-\u11ff\u3099\u309a]", text)
        return unicodedata.normalize("NFC", text) if has_parts else text
    # pandas writes 2007 as 2007.0 once the column has a missing value.
    is_resaved = declared is Declared.NOTHING and text.endswith(".0") and text[:-2].removeprefix("-").isdecimal()
    return text[:-2] if is_resaved else text


def _folded(name: str) -> str:
    """Equal for names that differ only as careless typing makes them: in case, width, spacing or a last stop."""
    spaced = " ".join(unicodedata.normalize("NFKC", name).split())
    spaced = spaced.rstrip(".,;:") or spaced
    return spaced if _GENOTYPE.fullmatch(spaced.casefold()) else spaced.casefold()


def _resaved(name: str, as_written: bool) -> str:
    """Equal also for the spellings that programs give one value: TRUE, True and 1, or 02134 and 2134."""
    if name.isdecimal():
        return name.lstrip("0") or "0"
    return {"true": "1", "false": "0"}.get(name.lower()) or (name if as_written else _folded(name))


def _is_letter(name: str, twin: str) -> bool:
    return len(name) == 1 and name.swapcase() == twin


def _refuse_letters(column: TextColumn, twins: dict[str, str]) -> None:
    """Report single letters that occur in both cases: m and M are one sex, but two letters of an alphabet."""
    column.refuse(
        np.array([text in twins for text in column.distinct], bool),
        lambda text: (
            f"{text!r} and {twins[text]!r} differ only in letter case. Spell them alike; or, if they are different, "
            "add --categorical."
        ),
        _as_written(column),
    )


def _as_written(column: TextColumn) -> tuple[str, str]:
    return "--categorical", column.name


def _in_order(names: Collection[str]) -> tuple[str, ...]:
    """The names sorted: numbers by their values, and words as in a dictionary."""
    amounts = {name: read_amount(name) for name in names} if all(map(is_bare_number, names)) else {}
    values = {name: amount.with_point for name, amount in amounts.items() if amount and not np.isnan(amount.with_point)}
    return tuple(sorted(names, key=lambda name: (values.get(name, 0), name.lower(), name)))
