"""Numbers as people write them: with either decimal mark, with thousands set apart, and with a currency or a unit."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.words import dash_problem

# These mean "missing" in any column whose type is not declared.
MISSING = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?", "\\N"})
# In any letter case, these do so among numbers. Among categories they can be one.
MAYBE_MISSING = frozenset({"none", "nil", "-", "--", "\N{EN DASH}", "\N{EM DASH}"})
MISSING_NUMBER = frozenset(
    {*map(str.lower, MISSING), "missing", "-nan", "nat", "n.a.", "#n/a!", ".", "..", *MAYBE_MISSING}
)
UNCOMPUTED = "#UNCOMPUTED!"  # stands for a workbook's formula that has no stored value
MARKS = ".,"
PERCENT = "%"
HOURS = "h:mm"  # the unit of a time of day

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(({other}\d\d)*({other}|[ '\u2019])\d{{3}})+(\{mark}\d*)?")
    for mark, other in ((".", ","), (",", r"\."))
}
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|Rs\.?"
# Such as %, €, mm, °C, mg/dL, sq ft or m2. The xx of 941xx hides digits, and is no unit.
_UNIT = rf"%|‰|{_CURRENCY}|[°℃]?(?:(?!xx)[^\W\d_]{{1,8}}(?:[/ ][^\W\d_]{{1,4}})?[23]?)?"
_AMOUNT = re.compile(
    rf"(?P<minus>[-+(]?)(?:(?P<currency>{_CURRENCY}) ?(?P<inner>[-(]?))?"
    r"(?P<digits>[.,]?[0-9]+(?:[.,' \u2019][0-9]+)*\.?(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<space> ?)(?P<unit>{_UNIT})(?P<close>\)?)"
)
_NO_MONEY = re.compile(rf"({_CURRENCY}) *-")  # as a spreadsheet's accounting format shows 0
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([ap])m)?", re.IGNORECASE | re.ASCII)
_SPELLINGS = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " "})


class Amount(NamedTuple):
    """What a cell is worth with a decimal point, and with a decimal comma. NaN where it cannot be read so."""

    with_point: float
    with_comma: float
    unit: str = ""
    is_glued: bool = False  # letters follow the digits without a space, as they also do in a code such as 2Story


class Notation(NamedTuple):
    """How the plain numbers of a text are written, which are those that need no second look."""

    mark: str | None = "."  # with None, only whole numbers are plain
    missing: Collection[str] = MISSING

    def is_plain(self, text: str) -> bool:
        if text in self.missing:
            return True
        return not any(mark in text for mark in MARKS if mark != self.mark) and bool(
            _PLAIN.fullmatch(text.replace(",", "."))
        )

    def read_plain(self, cells: Sequence[bytes]) -> Floats | None:
        """The cells as numbers, or None unless all of them are plain."""
        as_nan = {word.encode(): b"nan" for word in self.missing}
        cells = list(map(bytes.strip, cells))
        joined = b" ".join(map(as_nan.get, cells, cells))
        if joined.translate(None, b"0123456789+-eEna " + (self.mark or "").encode()):
            return None
        try:
            values = np.array(list(map(float, joined.replace(b",", b".").split())), np.float64)
        except ValueError:
            return None
        return values if len(values) == len(cells) and not np.isinf(values).any() else None


def is_missing_number(text: str) -> bool:
    return text.lower() in MISSING_NUMBER


def read_amount(text: str) -> Amount | None:
    """A cell's number and unit, or None if it is no number with either mark."""
    if _PLAIN.fullmatch(text):
        amount = Amount(value := float(text), _value(text, ",") if "." in text else value)
    elif clock := _CLOCK.fullmatch(text):
        hours = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
        amount = Amount(value := hours + int(clock[2]) / 60 + float(clock[3] or 0) / 3600, value, HOURS)
    elif nothing := _NO_MONEY.fullmatch(text):
        amount = Amount(0, 0, nothing[1])
    elif found := _AMOUNT.fullmatch(text if text.isascii() else text.translate(_SPELLINGS)):
        signs = found["minus"] + (found["inner"] or "")
        if len(signs) > 1 or (signs == "(") != bool(found["close"]) or (found["currency"] and found["unit"]):
            return None
        sign = -1 if signs in ("-", "(") else 1
        with_point, with_comma = (sign * _value(found["digits"], mark) for mark in MARKS)
        if found["currency"] and abs(with_point) > abs(with_comma):  # no price has three decimals after a comma
            with_comma = math.nan
        unit = found["currency"] or found["unit"]
        is_glued = found["unit"][:1].isalpha() and not found["space"]
        amount = Amount(with_point, with_comma, unit.removesuffix("s") if len(unit) > 3 else unit, is_glued)
    else:
        return None
    return amount if math.isfinite(amount.with_point) or math.isfinite(amount.with_comma) else None


def _value(digits: str, mark: str) -> float:
    sign, digits = (-1, digits[1:]) if digits[0] == "-" else (1, digits.removeprefix("+"))
    if _GROUPED[mark].fullmatch(digits):
        digits = re.sub(rf"[^\d\{mark}]", "", digits)
    elif any(other in digits for other in MARKS if other != mark):
        return math.nan
    digits = digits.replace(",", ".")
    return sign * float(digits) if _PLAIN.fullmatch(digits) else math.nan


def is_bare_number(text: str) -> bool:
    """Whether it is a number without a unit, with either mark."""
    return (amount := read_amount(text)) is not None and not amount.unit


def is_spreadsheet_error(text: str) -> bool:
    return text.startswith("#") and bool(re.fullmatch(r"#[A-Z/0]+[!?]", text))


def why_no_number(text: str, unit: str | None) -> str:
    """What is wrong with a cell that stands among numbers with this unit, and what to do."""
    if text == UNCOMPUTED:
        return "the cell has a formula that was never computed. Recalculate the workbook in a spreadsheet, and save it."
    if is_spreadsheet_error(text):
        return "this is a spreadsheet's error. Mend its formula, or empty the cell."
    if re.fullmatch(r"[<>≤≥]=? ?[-+]?[\d.,]+", text):
        return "this is a limit, not a number. Put a number in its place."
    if unit == PERCENT and is_bare_number(text):
        return "the column holds percentages, and this number could also be a share of 1. Write it as text with its %."
    if (amount := read_amount(text)) and amount.unit != (unit or ""):
        others = f"are in {unit}" if unit else "have no unit"
        return f"this is not a number like the others, which {others}. Write them all alike."
    if amount:
        return "its decimal mark or thousands separator is not that of the other numbers. Correct it, or set --decimal."
    if re.fullmatch(r"[-+]?(inf|infinity|[\d.]+e\+?\d+)", text, re.IGNORECASE):
        return "the value is not a finite number. Correct it, or empty the cell."
    return dash_problem(text) or "this is not a number, as the other cells are. Correct it, or empty the cell."
