"""How a delimited text is laid out: its delimiter, its header, and the lines around its rows that are no rows."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from svmcv.errors import DataError
from svmcv.formats.tables import cells
from svmcv.formats.tables.table_text import TableText

MAX_COLUMNS = 100_000
_DELIMITERS = "\t;,|"  # of two that fit equally, the rarer in ordinary text wins
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 10_000
_FEWEST_ROWS = 5
_MAX_TITLE_ROWS = 50
_TELLING_COLUMNS = 200
_SNIFFED = 1 << 19


class Record(NamedTuple):
    line: int  # from 0
    end: int  # the line after it
    texts: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.texts))


class Layout(NamedTuple):
    delimiter: str
    names: list[str]  # of every column; empty where it has none, and its position if there is no header
    header: range  # its lines, from 0; empty if there is none
    body: int  # the line at which the rows start
    skipped: tuple[int, ...]  # the lines above that which hold titles or units
    sample: list[Record]  # the first rows

    def column(self, position: int) -> list[str]:
        return [record.texts[position] for record in self.sample]


class Known(NamedTuple):
    """What the options or a model say about a table before it is read."""

    names: Collection[str]  # of columns; a line that has them is the header
    categories: Collection[str] = ()  # a line that has one of these is a row


def find_layout(head: str, text: TableText, expected: Known) -> Layout:
    """`head` is the start of the text."""
    delimiter = "," if text.is_converted else _choose_delimiter(head)
    records = [record for record in _records(head, delimiter) if record.filled or text.has_header]
    rows = [record for record in records if not _is_comment(record)] or records
    if not rows:
        raise DataError(f"{text.name}: the file is empty: it has no rows.")
    width = _usual_width(rows)
    if width > MAX_COLUMNS:
        raise DataError(f"{text.name}: {width:,} columns are past the limit of {MAX_COLUMNS:,}.")
    known = {name.lower() for name in expected.names}
    if len(known) == 1:  # a lone small number is a column's position
        known -= {str(position + 1) for position in range(width)}
    top = 0 if text.has_header else _first_of_table(records, width, known)
    first = records[top]
    below = [record for record in records[top + 1 :] if len(record.texts) == width]
    skipped = [
        line for record in records[:top] if not _is_separator_hint(record) for line in range(record.line, record.end)
    ]
    if not (text.has_header or len(first.texts) != width or _is_header(first, below, known)):
        return Layout(
            delimiter, [str(n + 1) for n in range(width)], range(0), first.line, tuple(skipped), [first, *below]
        )
    body = first.end
    if below and not text.has_header and _is_units(below[0], below[1:], expected.categories):
        skipped += range(below[0].line, body := below.pop(0).end)
    return Layout(delimiter, _names(first, below, width), range(first.line, first.end), body, tuple(skipped), below)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _records(head: str, delimiter: str) -> Iterator[Record]:
    """The first records, as many as make a fair sample."""
    reader = csv.reader(_lines(head), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    line = 0
    size = 0
    full = 0
    try:
        for texts in islice(reader, _SAMPLE_ROWS):
            record = Record(line, line := reader.line_num, list(map(cells.tidy, texts)))
            yield record
            full += 2 * record.filled > len(texts) > 1
            if (size := size + len(texts)) > _SAMPLE_CELLS and full >= _FEWEST_ROWS:
                return
    except csv.Error:  # a quote that never closes, which the reader of the rows reports
        return


def _choose_delimiter(head: str) -> str:
    if hint := re.match(r'"?sep=(.)"?\s*\n', head):  # Excel's own line
        return hint[1]

    def fit(delimiter: str) -> float:
        """The share of lines that it cuts into the usual number of cells."""
        widths = [len(row) for row in islice(csv.reader(lines, delimiter=delimiter), _SAMPLE_ROWS)]
        [(width, count)] = Counter([width for width in widths if width > 1] or [0]).most_common(1)
        return count / len(widths) if width else 0

    lines = [line for line in islice(_lines(head[:_SNIFFED]), _MAX_TITLE_ROWS + 10) if line.strip()]
    try:
        best = max(_DELIMITERS, key=lambda delimiter: fit(delimiter) * (1 if delimiter == "," else 1.1))
        return best if fit(best) > 0.3 or fit(" ") < 0.9 else " "
    except csv.Error:
        return ","


def _usual_width(records: Sequence[Record]) -> int:
    """The commonest number of cells. Among equally common ones, that of the later records."""
    widths = [len(record.texts) for record in reversed(records)]
    return Counter([width for width in widths if width > 1] or widths).most_common(1)[0][0]


def _is_comment(record: Record) -> bool:
    return bool(record.texts) and record.texts[0].startswith("#") and record.texts[0] != "#N/A"


def _is_separator_hint(record: Record) -> bool:
    return record.texts[0].startswith("sep=")


def _first_of_table(records: Sequence[Record], width: int, known: Collection[str]) -> int:
    """Which record is the header or, without one, the first row. Those above it are titles."""
    full = [record.texts for record in records if len(record.texts) == width]
    used = sum(map(any, zip(*full, strict=True)))
    candidates = []
    for number, record in enumerate(records[:_MAX_TITLE_ROWS]):
        fits = abs(len(record.texts) - width) <= 1 and record.filled >= min(used, 2) and not _is_separator_hint(record)
        if fits and _has_names(record, known):
            return number
        if fits and record.filled >= 0.6 * used:
            candidates.append(number)
        if len(record.texts) == width and 2 * sum(map(cells.is_number, record.texts)) > max(record.filled, 2):
            return min([*candidates, number])  # the rows have begun
    return candidates[0] if candidates else 0


def numeric_columns(records: Sequence[Record]) -> list[int]:
    """Which of the first columns hold numbers. Those are enough to tell a header from a row."""
    columns = islice(zip(*(record.texts for record in records[:20]), strict=True), _TELLING_COLUMNS)
    present = ([text for text in column if text.lower() not in cells.MISSING_NUMBER] for column in columns)
    return [at for at, texts in enumerate(present) if 2 * sum(map(cells.is_number, texts)) > len(texts)]


def _recurs(record: Record, below: Sequence[Record]) -> bool:
    return any(text and text == other.texts[at] for at, text in enumerate(record.texts) for other in below)


def _has_names(record: Record, known: Collection[str]) -> bool:
    """One word is enough. Of names that are numbers, such as years or wavelengths, it must have most."""
    found = {text for text in record.texts if text.lower() in known}
    return not all(map(cells.is_number, found)) or 2 * len(found) > len(known)


def _is_header(record: Record, below: Sequence[Record], known: Collection[str]) -> bool:
    texts = record.texts
    if _has_names(record, known):
        return True
    if len(texts) > 2 and texts[1:] in ([str(n) for n in range(first, len(texts) - 1 + first)] for first in (0, 1)):
        return True  # pandas numbers the columns that have no names
    if numeric := numeric_columns(below):
        words = [at for at in numeric if cells.read_number(texts[at], ".") is None and not cells.is_number(texts[at])]
        return 2 * len(words) >= len(numeric) or (bool(words) and not _recurs(record, below))
    return not any(map(cells.is_number, texts)) and not _recurs(record, below)


def _is_units(record: Record, below: Sequence[Record], categories: Collection[str]) -> bool:
    """Whether it has words over most columns of numbers, and nothing that a row has."""
    numeric = numeric_columns(below)
    words = sum(record.texts[at].lower() not in cells.MISSING_NUMBER for at in numeric)
    has_values = any(cells.is_number(text) or text in categories for text in record.texts) or _recurs(record, below)
    return 2 * words >= len(numeric) > 0 and not has_values


def _names(header: Record, below: Sequence[Record], width: int) -> list[str]:
    names = [" ".join(text.split()) for text in header.texts]
    if names and len(names[0]) > 1:
        names[0] = names[0].removeprefix("#").strip()  # as numpy writes a header
    if len(names) == width - 1 and any(record.texts[-1] for record in below):
        return ["", *names]  # R gives the row names no cell in the header
    return [*names, ""][:width]
