"""How a delimited text is laid out: its delimiter, its header, and the lines around its rows that are no rows."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from svmcv.errors import DataError
from svmcv.formats.tables import cells
from svmcv.formats.tables.grid import TableText

MAX_COLUMNS = 100_000
_DELIMITERS = "\t;,|"  # of two that fit equally, the rarer in ordinary text wins
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 10_000
_FEWEST_ROWS = 5
_MAX_TITLE_ROWS = 50
_MAX_FOOTER_LINES = 12
_TELLING_COLUMNS = 200
_SNIFFED = 1 << 19
_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|sd|std|stdev|min|max|count", re.I)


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


def find_layout(head: str, text: TableText, known_names: Collection[str]) -> Layout:
    """`head` is the start of the text. A row that holds one of the `known_names` is taken for the header."""
    delimiter = "," if text.is_converted else _choose_delimiter(head)
    records = [record for record in _records(head, delimiter) if record.filled or text.has_header]
    rows = [record for record in records if not _is_comment(record)] or records
    if not rows:
        raise DataError(f"{text.name}: the file is empty: it has no rows.")
    width = _usual_width(rows)
    if width > MAX_COLUMNS:
        raise DataError(f"{text.name}: {width:,} columns are past the limit of {MAX_COLUMNS:,}.")
    known = {name.lower() for name in known_names}
    top = 0 if text.has_header else _first_of_table(records, width, known)
    first, below = records[top], [record for record in records[top + 1 :] if len(record.texts) == width]
    skipped = [
        line for record in records[:top] if not _is_separator_hint(record) for line in range(record.line, record.end)
    ]
    if not (text.has_header or len(first.texts) != width or _is_header(first, below, known)):
        return Layout(
            delimiter, [str(n + 1) for n in range(width)], range(0), first.line, tuple(skipped), [first, *below]
        )
    body = first.end
    if below and not text.has_header and _is_units(below[0], below[1:]):
        skipped += range(below[0].line, body := below.pop(0).end)
    return Layout(delimiter, _names(first, below, width), range(first.line, first.end), body, tuple(skipped), below)


def footer_lines(lines: Sequence[str], layout: Layout, id_position: int | None) -> list[int]:
    """Which of a text's last lines hold totals or footnotes."""
    found: list[int] = []
    for number in range(len(lines) - 1, max(len(lines) - _MAX_FOOTER_LINES, 1), -1):
        texts = [cells.tidy(cell) for cell in next(csv.reader([lines[number]], delimiter=layout.delimiter), [])]
        words = {
            at: text
            for at, text in enumerate(texts)
            if text.lower() not in cells.MISSING_NUMBER and not cells.is_number(text)
        }
        if not any(texts):
            continue
        if not words or lines[number].count('"') % 2:
            break
        (position, word), filled = next(iter(words.items())), sum(map(bool, texts))
        is_summary = bool(_SUMMARY.fullmatch(word.rstrip(":"))) and len(set(words.values())) == 1
        alone = filled == 1 and sum(map(bool, layout.names)) > 1 and (" " in word or position != id_position)
        is_note = alone or (word.startswith("#") and position == 0 and len(texts) != len(layout.names))
        if not (is_summary or is_note) or sum(word in line for line in lines) > 1:
            break
        found.append(number)
    return found[::-1]


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _records(head: str, delimiter: str) -> Iterator[Record]:
    """The first records, as many as make a fair sample."""
    reader, line, size = csv.reader(_lines(head), delimiter=delimiter, skipinitialspace=delimiter != "\t"), 0, 0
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
        if fits and any(text.lower() in known and not text.isdigit() for text in record.texts):
            return number
        if fits and record.filled >= 0.6 * used:
            candidates.append(number)
        if len(record.texts) == width and 2 * sum(map(cells.is_number, record.texts)) > max(record.filled, 2):
            return min([*candidates, number])  # the rows have begun
    return candidates[0] if candidates else 0


def _numeric_columns(records: Sequence[Record]) -> list[int]:
    """Which of the first columns hold numbers. Those are enough to tell a header from a row."""
    columns = islice(zip(*(record.texts for record in records[:20]), strict=True), _TELLING_COLUMNS)
    present = ([text for text in column if text.lower() not in cells.MISSING_NUMBER] for column in columns)
    return [at for at, texts in enumerate(present) if 2 * sum(map(cells.is_number, texts)) > len(texts)]


def _recurs(record: Record, below: Sequence[Record]) -> bool:
    return any(text and text == other.texts[at] for at, text in enumerate(record.texts) for other in below)


def _is_header(record: Record, below: Sequence[Record], known: Collection[str]) -> bool:
    texts = record.texts
    if any(text.lower() in known and not cells.is_number(text) for text in texts):
        return True
    if len(texts) > 2 and texts[1:] in ([str(n) for n in range(first, len(texts) - 1 + first)] for first in (0, 1)):
        return True  # pandas numbers the columns that have no names
    if numeric := _numeric_columns(below):
        words = [at for at in numeric if cells.read_number(texts[at], ".") is None and not cells.is_number(texts[at])]
        return 2 * len(words) >= len(numeric) or (bool(words) and not _recurs(record, below))
    return not any(map(cells.is_number, texts)) and not _recurs(record, below)


def _is_units(record: Record, below: Sequence[Record]) -> bool:
    """Whether it has words over most columns of numbers, and nothing that a row has."""
    numeric = _numeric_columns(below)
    words = sum(record.texts[at].lower() not in cells.MISSING_NUMBER for at in numeric)
    has_values = any(map(cells.is_number, record.texts)) or _recurs(record, below)
    return 2 * words >= len(numeric) > 0 and not has_values


def _names(header: Record, below: Sequence[Record], width: int) -> list[str]:
    names = [" ".join(text.split()) for text in header.texts]
    if names and len(names[0]) > 1:
        names[0] = names[0].removeprefix("#").strip()  # as numpy writes a header
    if len(names) == width - 1 and any(record.texts[-1] for record in below):
        return ["", *names]  # R gives the row names no cell in the header
    return [*names, ""][:width]
