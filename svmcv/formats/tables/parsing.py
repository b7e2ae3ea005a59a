"""A table's text as blocks of cells, through Arrow's CSV parser."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import charset_normalizer
import numpy as np
import pyarrow
import pyarrow.csv

from svmcv.data.dataset import Floats, Ints
from svmcv.errors import DataError
from svmcv.formats.fault import Fault, fault
from svmcv.formats.tables import cells
from svmcv.formats.tables.layout import Layout
from svmcv.formats.text import unify_line_ends
from svmcv.words import counted

_TEXT = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
_QUICK_MISSING = [*cells.MISSING, *(f" {word}" for word in cells.MISSING)]
_MOST_JOINED = 4  # a quote that is still open after this many blocks is no quote around a cell


class Texts(NamedTuple):
    """A column's cells, as its distinct texts and which of them each row has."""

    distinct: list[str]
    places: Ints


class Cells(NamedTuple):
    lines: Ints  # where each row starts
    last_lines: Ints
    numbers: Floats  # a column for each of `numeric`
    numeric: Sequence[int]
    texts: dict[int, Texts]  # the other columns, by position
    faults: list[Fault]
    blanks: list[int]  # the lines that have all their delimiters, and nothing between them


def text_blocks(chunks: Iterator[str], size: int, name: str) -> Iterator[str]:
    """The text in blocks of about `size` characters, decoded, that end between rows."""
    pending: list[str] = []
    length = quotes = 0
    for chunk in chunks:
        pending.append(chunk)
        length = length + len(chunk)
        quotes = quotes + (chunk.count('"') if '"' in chunk else 0)
        if length >= size * (_MOST_JOINED if quotes % 2 else 1):
            yield _decoded(pending, name)
            pending, length, quotes = [], 0, 0
    if pending:
        yield _decoded(pending, name)


def _decoded(chunks: list[str], name: str) -> str:
    content = "".join(chunks).encode(errors="surrogateescape")
    if b"\0" in content:
        raise DataError(f"{name}: it holds NUL bytes, so it is damaged or not text. Save it again as CSV.")
    found = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "cp1252"], threshold=100).best()
    if found is None:
        raise DataError(f"{name}: its text is neither UTF-8 nor Western European. Save it as CSV UTF-8.")
    return unify_line_ends(str(found)).removesuffix("\x1a")


class BlockParser:
    """It may parse several blocks at a time, in threads."""

    def __init__(self, layout: Layout, mark: str) -> None:
        self._layout, self._mark = layout, mark
        self._blank = re.compile(rf"[\s{re.escape(layout.delimiter)}]*")

    def parse(self, text: str, first_line: int, wanted: Sequence[int], numeric: Collection[int]) -> Cells:
        """The `wanted` columns of the rows in this text. Those that are `numeric` come as numbers if all are plain."""
        content = text.encode()
        plain = [position for position in wanted if position in numeric]
        try:
            table, ragged = self._read(content, wanted, plain)
            numbers = _as_numbers(table, plain)
            if np.isinf(numbers).any():
                raise pyarrow.ArrowInvalid
        except pyarrow.ArrowInvalid:
            (table, ragged), plain = self._read(content, wanted, []), []
            numbers = np.zeros((len(table), 0))
        texts = {at: _as_texts(table[str(at)]) for at in set(wanted).difference(plain)}

        heights, faults = self._heights(text, len(table) + len(ragged), first_line)
        starts = np.cumsum(heights) - heights
        faults += [
            self._ragged_fault(row, first_line + int(starts[row.number - 1]))
            for row in ragged
            if not self._blank.fullmatch(row.text)
            and not cells.is_comment(row.text, row.actual_columns, row.expected_columns)
        ]
        rows = np.delete(np.arange(len(heights)), [row.number - 1 for row in ragged])
        blanks = self._blanks(text, starts[rows], numbers, texts)
        blank_lines = [first_line + int(starts[rows[row]]) for row, line in blanks.items() if line.strip()]
        kept = np.delete(np.arange(len(rows)), list(blanks)) if blanks else slice(None)
        starts, heights = starts[rows][kept] + first_line, heights[rows][kept]
        texts = {at: Texts(column.distinct, column.places[kept]) for at, column in texts.items()}
        return Cells(starts, starts + heights - 1, numbers[kept], plain, texts, faults, blank_lines)

    def _read(self, content: bytes, wanted: Sequence[int], numeric: Sequence[int]) -> tuple[Any, list[Any]]:
        """The table, and the rows that have another number of cells than it."""
        ragged = []

        def set_aside(row: Any) -> str:
            ragged.append(row)
            return "skip"

        names = [str(at) for at in range(len(self._layout.names))]
        float64 = pyarrow.float64()
        table = pyarrow.csv.read_csv(
            pyarrow.py_buffer(content),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self._layout.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types={names[at]: _TEXT for at in wanted} | {names[at]: float64 for at in numeric},
                include_columns=[names[at] for at in wanted] or names[:1],
                null_values=_QUICK_MISSING,
                decimal_point=self._mark,
            ),
        )
        return table, ragged

    def _heights(self, text: str, records: int, first_line: int) -> tuple[Ints, list[Fault]]:
        """How many lines each record takes. Only a quoted cell with a line break makes that more than one."""
        heights = np.ones(records, np.int64)
        faults = list[Fault]()
        if '"' not in text or records == text.count("\n") + (not text.endswith("\n")):
            return heights, faults
        delimiter = self._layout.delimiter
        line = 0
        seen = 0
        extra = 0
        for quoted in re.finditer(rf'(?<![^\n{re.escape(delimiter)}])"(?:[^"]+|"")*+"?', text):
            if breaks := quoted[0].rstrip("\n").count("\n"):
                line = line + text.count("\n", seen, quoted.start())
                seen = quoted.start()
                swallows = quoted[0].count(delimiter) >= max(len(self._layout.names) - 1, 1) * breaks
                if swallows or not quoted[0].endswith('"'):
                    problem = "this quote is not closed, so it swallows the rows below. Close it, or remove it."
                    faults.append(fault(first_line + line, quoted[0].partition("\n")[0], problem))
                heights[min(line - extra, records - 1)] += breaks
                extra += breaks
        return heights, faults

    def _ragged_fault(self, row: Any, line: int) -> Fault:
        if row.actual_columns > row.expected_columns:
            remedy = (
                f"Put quotes around a cell that holds the delimiter ({self._layout.delimiter!r}), or remove the rest."
            )
        else:
            remedy = "Complete the row, or remove it."
        problem = f"the row has {counted(row.actual_columns, 'cell')}, but the table {row.expected_columns:,}. {remedy}"
        return fault(line, row.text, problem)

    def _blanks(self, text: str, starts: Ints, numbers: Floats, texts: dict[int, Texts]) -> dict[int, str]:
        """The records that are no rows, with their lines. One that says NA everywhere is a row."""
        suspects = np.flatnonzero(np.isnan(numbers[:, :1]).all(axis=1))
        suspects = suspects[np.isnan(numbers[suspects]).all(axis=1)]
        for distinct, places in texts.values():
            suspects = suspects[np.array([not cell for cell in distinct], bool)[places[suspects]]]
        if not len(suspects):
            return {}
        lines = text.split("\n")
        return {row: lines[starts[row]] for row in suspects.tolist() if self._is_blank(lines[starts[row]])}

    def _is_blank(self, line: str) -> bool:
        # In a table of one column, two quotes are how a missing value is written.
        return bool(self._blank.fullmatch(line if len(self._layout.names) == 1 else line.replace('""', "")))


def _as_numbers(table: Any, positions: Sequence[int]) -> Floats:
    # Through a tensor, because Arrow's other ways to numpy load pandas wherever that is installed.
    if not positions or not len(table):
        return np.zeros((len(table), len(positions)))
    batch = table.select([str(position) for position in positions]).combine_chunks().to_batches()[0]
    return np.asarray(batch.to_tensor(null_to_nan=True, row_major=True).to_numpy())


def _as_texts(column: Any) -> Texts:
    if not len(column):
        return Texts([], np.zeros(0, np.int64))
    array = column.combine_chunks()
    return Texts(list(map(cells.tidy, array.dictionary.to_pylist())), np.from_dlpack(array.indices).astype(np.intp))
