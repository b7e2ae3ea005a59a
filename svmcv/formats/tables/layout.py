"""Where a table stands among the first lines of a text or a sheet: its header, and the titles and units around that."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple, TypeVar

from svmcv.errors import DataError
from svmcv.formats.tables.dates import read_date
from svmcv.formats.tables.numbers import is_bare_number, is_missing_number, read_amount
from svmcv.formats.tables.records import SPACES
from svmcv.formats.tables.table import LABEL_NAMES, Input
from svmcv.formats.text import display_name

HEAD_ROWS = 200
_HEAD_CELLS = 10_000
_FEWEST_ROWS = 5
_MAX_TITLE_ROWS = 50
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 20, 200

Line = TypeVar("Line")


class Row(NamedTuple):
    line: int
    last_line: int
    texts: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.texts))


class Layout(NamedTuple):
    names: list[str]  # of every column; empty where it has none, and its position if there is no header
    header: range  # its lines; empty if there is none
    body: int  # the line at which the rows start
    skipped: tuple[int, ...]  # the lines above that which hold titles or units
    sample: list[Row]  # the first rows


def take_head(lines: Iterable[Line], width_of: Callable[[Line], int]) -> list[Line]:
    """As many of the first lines as make a fair sample, which is few if they are very wide."""
    head, cells, wide = [], 0, 0
    for line in islice(lines, HEAD_ROWS):
        head.append(line)
        cells += width_of(line)
        wide += width_of(line) > 1
        if (cells > _HEAD_CELLS and wide > 2 * _FEWEST_ROWS) or (cells > 20 * _HEAD_CELLS and wide > 2):
            break
    return head


def known_names(opened: Input) -> set[str]:
    """The names, in lower case, that the model or the options expect in the header."""
    if opened.model is not None:
        return {column.name.lower() for column in opened.model.columns} if opened.model.has_header else set()
    label = opened.source.label
    return set(LABEL_NAMES) if label is None else {label.lower()}


def is_value(text: str) -> bool:
    """Whether it is a number or a date, which a name seldom is."""
    return ((amount := read_amount(text)) is not None and not amount.is_glued) or read_date(text) is not None


def is_mostly_values(row: Row) -> bool:
    sample = row.texts[:_SAMPLE_COLUMNS]
    return 2 * sum(map(is_value, sample)) > max(sum(map(bool, sample)), 2)


def is_comment(texts: Sequence[str], width: int) -> bool:
    """Whether a line that does not have the table's `width` is a comment. One like `#050,26,...` is a faulty row."""
    first = texts[0] if texts else ""
    return first == "#" or first.startswith(("# ", "##")) or (first.startswith("#") and 2 * len(texts) <= width)


def value_columns(rows: Sequence[Row]) -> list[int]:
    """Which of the first columns hold numbers or dates. Those are enough to tell a header from a row."""
    columns = islice(zip(*(row.texts for row in rows[:_SAMPLE_ROWS]), strict=True), _SAMPLE_COLUMNS)
    present = ([text for text in column if not is_missing_number(text)] for column in columns)
    return [position for position, texts in enumerate(present) if 2 * sum(map(is_value, texts)) > len(texts)]


def find_layout(head: Sequence[Row], opened: Input, delimiter: str | None = None) -> Layout:
    name = display_name(opened.source.path)
    lines = [row for row in head if row.filled and not row.texts[0].startswith("sep=")]
    if not lines:
        raise DataError(f"{name}: the file is empty: it has no rows.")
    known = known_names(opened)
    width = _usual_width(lines, known)
    if opened.model is None:
        known = {name for name in known if not (name.isdecimal() and int(name) <= width)}  # that is a position
    top = _first_of_table(lines, width, known)
    rows = [row for row in lines[top + 1 :] if len(row.texts) == width]
    has_header = opened.source.header
    if has_header is None and opened.model is not None and not opened.model.has_header:
        has_header = False
    if has_header is None:
        has_header = len(lines[top].texts) != width or _is_header(lines[top], rows, known, name)
    if not has_header and opened.source.header is None and top and _could_be_names(lines[top - 1], width):
        top, rows, has_header = top - 1, [lines[top], *rows], True
    if not has_header:
        return _without_header(lines, top, width)
    header = lines[top]
    names = _names(header, rows, width, _has_row_names(rows, opened, delimiter))
    rows = [row for row in lines[top + 1 :] if len(row.texts) == len(names)]
    skipped, body = lines[:top], header.last_line + 1
    if rows and _is_units(rows[0], rows[1:], opened):
        skipped, body = [*skipped, rows[0]], rows.pop(0).last_line + 1
    return Layout(names, range(header.line, header.last_line + 1), body, _lines_of(skipped), rows)


def _without_header(lines: Sequence[Row], top: int, width: int) -> Layout:
    """The layout of a table without a header. A line above the `top` is a title, unless it is a half-empty row."""
    rows = [row for row in lines[top:] if len(row.texts) == width]
    values = value_columns(rows)
    for row in reversed(lines[:top]):
        if len(row.texts) != width or not (any(is_value(row.texts[at]) for at in values) or _recurring(row, rows)):
            break
        top, rows = top - 1, [row, *rows]
    names = [str(position + 1) for position in range(width)]
    body = lines[top].line if top else 1
    return Layout(names, range(0), body, _lines_of(lines[:top]), rows)


def _lines_of(rows: Iterable[Row]) -> tuple[int, ...]:
    return tuple(line for row in rows for line in range(row.line, row.last_line + 1))


def _usual_width(lines: Sequence[Row], known: Collection[str]) -> int:
    """The commonest number of cells. Among equally common ones, that of the later lines."""
    if len(lines[0].texts) == 1 and lines[0].texts[0].lower() in known and not is_value(lines[0].texts[0]):
        return 1
    widths = [len(row.texts) for row in reversed(lines) if not row.texts[0].startswith("# ")] or [1]
    return Counter([width for width in widths if width > 1] or widths).most_common(1)[0][0]


def _first_of_table(lines: Sequence[Row], width: int, known: Collection[str]) -> int:
    """Which line is the header or, without one, the first row. Those above it are titles."""
    used = sum(map(any, zip(*(row.texts for row in lines if len(row.texts) == width), strict=True)))
    candidates = []
    for number, row in enumerate(lines[:_MAX_TITLE_ROWS]):
        fits = abs(len(row.texts) - width) <= 1 and row.filled >= min(used, 2)
        is_full = len(row.texts) == width
        if fits and _has_names(row, known) and not (is_full and _is_like_rows(row, lines, width)):
            return number
        if fits and row.filled >= 0.6 * used and (is_full or not row.texts[0].startswith("# ")):
            candidates.append(number)
        if is_full and is_mostly_values(row):
            return min([*candidates, number])  # the rows have begun
    return candidates[0] if candidates else 0


def _has_names(row: Row, known: Collection[str]) -> bool:
    """Whether it has `known` names. One word is enough, but of numbers, such as years, it must have most."""
    found = {text for text in row.texts if text.lower() in known}
    return not all(map(is_bare_number, found)) or 2 * len(found) > len(known)


def _recurring(row: Row, below: Sequence[Row]) -> int:
    """How many of its words stand in the same column of another row."""
    words = [(at, text) for at, text in enumerate(row.texts[:_SAMPLE_COLUMNS]) if text and not is_value(text)]
    return sum(any(other.texts[at] == text for other in below) for at, text in words)


def _is_like_rows(row: Row, lines: Sequence[Row], width: int) -> bool:
    """Whether most of its words recur in other rows, as the y of a row of answers does."""
    below = [other for other in lines if len(other.texts) == width and other.texts != row.texts]
    words = sum(bool(text) and not is_value(text) for text in row.texts[:_SAMPLE_COLUMNS])
    return 2 * _recurring(row, below) > words


def _is_header(row: Row, below: Sequence[Row], known: Collection[str], name: str) -> bool:
    values = value_columns([other for other in below if other.texts != row.texts])
    words = [at for at in values if not is_missing_number(row.texts[at]) and not is_value(row.texts[at])]
    if words and 2 * len(words) >= len(values):
        return True
    if _is_like_rows(row, below, len(row.texts)):
        return False
    if _has_names(row, known):
        return True
    if _recurring(row, below):
        return False
    if words or not any(map(is_value, row.texts)):
        return True
    counts = [list(map(str, range(first, first + len(row.texts) - 1))) for first in (0, 1)]
    has_fractions = any(not other.texts[at].isdecimal() for other in below[:_SAMPLE_ROWS] for at in values[1:])
    if has_fractions and len(row.texts) > 2 and row.texts[1:] in counts:
        return True  # pandas numbers the columns that have no names
    rises_alone = _rises(row, values) and not any(_rises(other, values) for other in below)
    if len(below) >= _FEWEST_ROWS and (rises_alone or _has_lone_word(row, below)):
        raise DataError(
            f"{name}, line {row.line}: this could be a row, or a header whose names are numbers. Add --header or "
            "--no-header."
        )
    return False


def _has_lone_word(row: Row, below: Sequence[Row]) -> bool:
    """Whether it has a word of its own above a column whose few words all recur, as `type` has above the classes."""
    for position, text in enumerate(row.texts[:_SAMPLE_COLUMNS]):
        counts = Counter(other.texts[position] for other in below)
        if text and not is_value(text) and not is_missing_number(text) and min(counts.values()) > 2:
            return True
    return False


def _rises(row: Row, positions: Sequence[int]) -> bool:
    """Whether a few whole numbers, or many of any kind, rise from left to right as years and wavelengths do."""
    numbers = [amount.with_point for position in positions if (amount := read_amount(row.texts[position]))]
    fewest = 8 if any(number % 1 for number in numbers) else 4
    return len(numbers) >= fewest and all(left < right for left, right in pairwise(numbers))


def _could_be_names(row: Row, width: int) -> bool:
    """Whether the line above the rows may be a header that is too short, as when decimal commas split cells."""
    return row.filled >= max(2, width / 2) and not any(map(is_value, row.texts)) and not row.texts[0].startswith("# ")


def _is_units(row: Row, below: Sequence[Row], opened: Input) -> bool:
    """Whether it has words over several columns of numbers, and nothing that a row has."""
    values = value_columns(below)
    words = sum(not is_missing_number(row.texts[at]) for at in values)
    columns = opened.model.columns if opened.model else ()
    has_category = any(not set(row.texts).isdisjoint(column.categories) for column in columns if column.categories)
    is_like_a_row = has_category or any(map(is_value, row.texts)) or _recurring(row, below)
    return words >= min(2, len(values) / 2) > 0 and not is_like_a_row


def _has_row_names(rows: Sequence[Row], opened: Input, delimiter: str | None) -> bool:
    """Whether rows with one cell more than the header start with their names, as R writes them."""
    if opened.model is not None and opened.model.id != "column 1" and delimiter != SPACES:
        return False
    firsts = [row.texts[0] for row in rows]
    numbers = [int(text) for text in firsts if text.isdecimal() and len(text) < 20]
    may_be_split = delimiter == "," and numbers != sorted(numbers)  # by a decimal comma
    return len(set(firsts)) == len(firsts) and sum(map(is_value, firsts)) == len(numbers) and not may_be_split


def _names(header: Row, rows: Sequence[Row], width: int, has_row_names: bool) -> list[str]:
    """A name for each cell of a row; or, if the rows do not fit the header, its names alone."""
    names = list(header.texts)
    if len(names) > 1 and names[0] == "#" and len(names) == width + 1:  # as numpy writes a header
        names.pop(0)
    elif len(names[0]) > 1:
        names[0] = names[0].removeprefix("#").strip()
    if len(names) == width - 1 and not any(row.texts[-1] for row in rows):
        return [*names, ""]
    if len(names) == width - 1 and has_row_names:
        return ["", *names]
    return names if any(names[width:]) else names[:width]
