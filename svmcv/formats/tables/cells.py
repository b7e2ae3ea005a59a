"""What the text of one cell means: a number, a missing value or a category."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

from svmcv.words import dash_problem

# These mean "missing" in any column.
MISSING = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?", "\\N"})
# In any letter case, these do so among numbers. Among categories they can be one.
MAYBE_MISSING = frozenset({"none", "nil", "-", "--", "\N{EN DASH}", "\N{EM DASH}"})
MISSING_NUMBER = frozenset({*map(str.lower, MISSING), "missing", "n.a.", "#n/a!", ".", "..", *MAYBE_MISSING})
UNCOMPUTED = "#UNCOMPUTED!"  # stands for a workbook's formula that has no stored value

_CLEAR_LEAD = 50
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other} '\N{{RIGHT SINGLE QUOTATION MARK}}]\d{{3}})+(\{mark}\d*)?")
    for mark, other in (".,", ",.")
}
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DAY = "|".join(
    [
        r"\d{4}-\d\d",
        r"\d{1,4}(?P<mark>[-/.])\d\d?(?P=mark)\d{1,4}",
        rf"\d\d?[-. /]*{_MONTH}([- /]\d{{2,4}})?",
        rf"{_MONTH}[- ]\d\d?(, \d{{4}}|\d\d)?",
    ]
)
_DATE = re.compile(rf"({_DAY})([ T].*\d:\d.*)?|\d\d?:\d\d(:\d\d\S*)?( ?[ap]m)?", re.IGNORECASE)
_FORMATTED = re.compile(r"[-+(]?[$€£¥]\s?[-+]?[\d.,' ]+\)?|[-+]?[\d.,' ]+\s?[%$€£¥]|\([\d.,]+\)")
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+\s?[^\W\d][^\s\d]{0,5}[23]?|[A-Z]{3} [\d.,]+")


def tidy(cell: str) -> str:
    """Without the spaces around it, or the quotes that a space kept the parser from seeing."""
    text = cell.strip()
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1].strip()
    return (
        text
        if text.isascii()
        else re.sub("[\xa0\u202f]", " ", unicodedata.normalize("NFC", text)).strip("\ufeff\u200b")
    )


def folded(text: str) -> str:
    """Equal for texts that differ only as careless typing makes them: in case, width, spacing or a last stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".,;:")


def read_number(text: str, mark: str) -> float | None:
    """A tidy cell as a number, with this decimal mark. NaN if it is missing, and None if it is no number."""
    if text.lower() in MISSING_NUMBER:
        return math.nan
    text = text.replace("−", "-")
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-+\d\{mark}]", "", text)
    if mark == ",":
        text = text.replace(".", "!").replace(",", ".")
    return value if _PLAIN.fullmatch(text) and math.isfinite(value := float(text)) else None


def read_time(text: str, mark: str) -> float:
    """A number, or an ISO date in seconds. NaN if it is neither."""
    if (number := read_number(text, mark)) is not None:
        return number
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return math.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def is_number(text: str) -> bool:
    """With either decimal mark."""
    if _PLAIN.fullmatch(text):
        return True
    return text.lower() not in MISSING_NUMBER and any(read_number(text, mark) is not None for mark in ".,")


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of these cells prove. None if they prove none, as whole numbers and 1,234 do not."""
    votes = {".": 0, ",": 0}
    for text in texts:
        if ("." in text or "," in text) and not _MAYBE_THOUSANDS.fullmatch(text):
            for mark in votes:
                votes[mark] += read_number(text, mark) is not None
            if abs(votes["."] - votes[","]) >= _CLEAR_LEAD:
                break
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def may_be_thousands(text: str, mark: str) -> bool:
    return mark in text and bool(_MAYBE_THOUSANDS.fullmatch(text))


def is_comment(line: str, width: int, usual_width: int) -> bool:
    """For a line with another number of cells than the rows have. One such as `#050,26,...` is a faulty row."""
    return line.startswith(("# ", "##")) or (line.startswith("#") and 2 * width <= usual_width)


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def is_formatted(text: str) -> bool:
    """Whether it is a number in a spreadsheet's format for money or percentages."""
    return bool(_FORMATTED.fullmatch(text))


def has_unit(text: str) -> bool:
    return bool(_WITH_UNIT.fullmatch(text))


def why_no_number(text: str) -> str:
    """What is wrong with a cell that stands among numbers, and what to do."""
    if text == UNCOMPUTED:
        return "the cell has a formula that was never computed. Open the workbook in a spreadsheet, and save it."
    if text.startswith("#"):
        return "this is a spreadsheet's error, not a number. Mend its formula, or empty the cell."
    if re.fullmatch(r"[<>≤≥]=? ?[-+]?[\d.,]+", text):
        return "this is a limit, not a number. Put a number in its place; or, for categories, add --categorical."
    if is_formatted(text):
        return "the number is formatted as money or a percentage. Save the column as plain numbers."
    if is_number(text):
        return "its decimal mark or thousands separator is not the one that the other numbers have."
    if re.fullmatch(r"[-+]?(inf|infinity|[\d.]+e\+?\d+)", text, re.IGNORECASE):
        return "the value is not a finite number. Correct it, or empty the cell."
    return dash_problem(text) or (
        "this is not a number, as the column's other cells are. Correct it or empty the cell; or, if the column holds "
        "categories, name it with --categorical."
    )
