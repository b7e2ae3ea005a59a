"""CSV, TSV and their kin. They declare no types, so this is the one format in which everything must be guessed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.formats.fault import Fault, fault
from svmcv.formats.tables import arrow_csv
from svmcv.formats.tables.delimiter import choose_delimiter
from svmcv.formats.tables.footer import FOOTER_ROWS, footer_rows
from svmcv.formats.tables.layout import (
    HEAD_ROWS,
    Row,
    find_layout,
    is_comment,
    is_mostly_values,
    known_names,
    take_head,
)
from svmcv.formats.tables.lines import columns_of, decoder, unified_lines
from svmcv.formats.tables.numbers import Notation, is_bare_number
from svmcv.formats.tables.records import SPACES, Record, split_records
from svmcv.formats.tables.table import Cells, Input, RowBatch, Table
from svmcv.formats.tables.threads import in_threads
from svmcv.words import counted

_HEAD_BYTES, _FEWEST_HEAD_LINES = 1 << 20, 12
_BLOCK = 1 << 21
_BLOCK_LINES = 400  # each column of a block has a price, so the blocks of a wide table are larger
_BLOCK_COST = 200  # bytes of memory for each byte of a block, at worst, with several under way
_SMALL_BLOCK = 1 << 17  # for less, loading Arrow takes longer than it saves
_ARROW_COLUMN_COST = 50_000  # bytes of the memory limit
_LONGEST_CELL = 1 << 24  # a quote that is still open after so many bytes is never closed
_FEWEST_ARROW_ROWS = 10
_FOOTER_BYTES = 200_000  # less than any last piece has
_OPEN_QUOTE = "this quote is not closed, so it swallows the rows below. Close it, or remove it."


class _Block(NamedTuple):
    """Whole records: either where each one ends, if the text is regular enough for Arrow, or else their cells."""

    text: bytes
    line: int
    last_lines: Ints | None
    records: list[Record] | None


class DelimitedTable(Table):
    title = "delimited text"
    options = ("delimiter", "encoding", "header")

    def __init__(self, opened: Input) -> None:
        super().__init__(opened)
        chunks = opened.chunks()
        first = next(chunks, b"")
        self._decode = decoder(first)
        lines = unified_lines(chain([first], chunks), self.name)
        start = [self._live_head(lines)] if opened.is_live else _first_chunks(lines)
        self._unread = [chain(start, lines)]
        head = b"".join(start)
        if opened.is_live:  # only its first row has a say, however many have come by now
            head = head[: self._end_of_first_row(head)]
        self._delimiter = self._choose_delimiter(head)
        records = take_head(split_records(head, self._delimiter, 1, is_whole=True), lambda record: len(record.cells))
        self._layout = layout = find_layout([self._row(record) for record in records], opened, self._delimiter)
        self._header = next((record.cells for record in records if record.line in layout.header), None)
        self._suits_arrow = self._delimiter != SPACES and len(layout.names) * _ARROW_COLUMN_COST < opened.memory
        size = max(_BLOCK, _BLOCK_LINES * len(head) // (1 + head.count(b"\n"))) if self._suits_arrow else _BLOCK // 2
        self._block_size = min(size, opened.memory // _BLOCK_COST)
        self.set_columns(layout.names)
        self.has_header = bool(layout.header)
        self.header_lines = layout.header
        self.skipped = layout.skipped
        self.sample = [row.texts for row in layout.sample]
        self.points_may_group = self._delimiter == ";"

    def _row(self, record: Record) -> Row:
        return Row(record.line, record.last_line, self._decode(record.cells))

    def _live_head(self, lines: Iterator[bytes]) -> bytes:
        """As much of a pipe as holds its first row."""
        head = b""
        while self._end_of_first_row(head) is None and (more := next(lines, None)):
            head += more
        return head

    def _end_of_first_row(self, head: bytes) -> int | None:
        """Where the first row ends, if it has come: below the line with the model's names, or the first with values."""
        model, wanted = self.input.model, self.input.source.header
        awaits_header = (model is not None and model.has_header) if wanted is None else wanted
        names = known_names(self.input)
        for record in islice(split_records(head, self._choose_delimiter(head), 1, is_whole=False), HEAD_ROWS):
            row = self._row(record)
            if awaits_header and any(text.lower().lstrip("# ") in names for text in row.texts):
                awaits_header = False
            elif row.texts and not row.texts[0].startswith("# ") and (not awaits_header or is_mostly_values(row)):
                return record.end
        return len(head) if head.count(b"\n") >= HEAD_ROWS else None

    def _choose_delimiter(self, head: bytes) -> str:
        return self.input.source.delimiter or choose_delimiter(head, known_names(self.input), self._decode)

    def batches(self, numeric: Sequence[int], textual: Sequence[int], notation: Notation) -> Iterator[RowBatch]:
        as_texts = set(textual)  # it grows by the columns that turn out not to be plain
        jobs = (partial(self._parse, block, numeric, sorted(as_texts), notation) for block in self._whole_records())
        for batch in in_threads(jobs, is_worthwhile=self._suits_arrow and not self.input.is_live):
            as_texts.update(batch.texts)
            yield batch

    def _whole_records(self) -> Iterator[_Block]:
        """The body in blocks that end between records."""
        line, rest = self._layout.body, b""
        for text, is_last in self._pieces():
            text = self._without_footer(rest + text, line) if is_last else rest + text
            is_whole = is_last or len(rest) > _LONGEST_CELL
            ends = self._suits_arrow and len(text) >= _SMALL_BLOCK and arrow_csv.record_ends(text, self._delimiter)
            if ends and len(ends[0]) >= _FEWEST_ARROW_ROWS and not (is_last and ends[1] < len(text)):
                last_lines, size = line + ends[0], ends[1]
                yield _Block(text[:size], line, last_lines, None)
                line, rest = int(last_lines[-1]) + 1, text[size:]
            elif records := list(split_records(text, self._delimiter, line, is_whole=is_whole)):
                yield _Block(text, line, None, records)
                line, rest = records[-1].last_line + 1, text[records[-1].end :]
            else:
                rest = text

    def _pieces(self) -> Iterator[tuple[bytes, bool]]:
        """The text below the header, and whether each piece is the last. That one is long enough to show a footer."""
        chunks = self._unread.pop() if self._unread else unified_lines(self.input.chunks(), self.name)
        pending, size = list[bytes](), 0
        for chunk in _without_first_lines(chunks, self._layout.body - 1):
            if self.input.is_live:
                yield chunk, False
                continue
            if size >= self._block_size and len(pending) > 1:
                yield b"".join(pending[:-1]), False
                pending, size = pending[-1:], len(pending[-1])
            pending.append(chunk)
            size += len(chunk)
        yield b"".join(pending), True

    def _without_footer(self, text: bytes, first_line: int) -> bytes:
        tail = text[-_FOOTER_BYTES:] if len(text) > _FOOTER_BYTES else b"\n" + text
        lines = tail.rsplit(b"\n", FOOTER_ROWS + 1)[1:-1]
        # Only lines below the last one with an odd quote are sure to be records of their own.
        lines = lines[max((number + 1 for number, line in enumerate(lines) if line.count(b'"') % 2), default=0) :]
        start = first_line + text.count(b"\n") - len(lines)
        records = split_records(b"".join(line + b"\n" for line in lines), self._delimiter, start, is_whole=True)
        footer = footer_rows([self._row(record) for record in records], self._layout)
        if not footer:
            return text
        self.skipped = (*self._layout.skipped, *(row.line for row in footer if any(row.texts)))
        return text[: len(text) - sum(len(line) + 1 for line in lines[footer[0].line - start :])]

    def _parse(self, block: _Block, numeric: Sequence[int], textual: Sequence[int], notation: Notation) -> RowBatch:
        wanted = numeric, textual, notation, self._decode
        if block.last_lines is not None:
            parsed = arrow_csv.parse_block(block.text, self._delimiter, len(self.names), *wanted)
            if parsed and len(parsed[0]) == len(block.last_lines) and not self._may_repeat_header(parsed[1]):
                lines = np.concatenate(([block.line], block.last_lines[:-1] + 1))
                return RowBatch(
                    lines, block.last_lines, *parsed, self._stray_quote_faults(block, lines, block.last_lines)
                )
        records = block.records or split_records(block.text, self._delimiter, block.line, is_whole=True)
        rows, faults, blanks = self._rows_among(records)
        lines = np.array([row.line for row in rows], np.int64)
        last_lines = np.array([row.last_line for row in rows], np.int64)
        faults += self._stray_quote_faults(block, lines, last_lines)
        return RowBatch(lines, last_lines, *columns_of([row.cells for row in rows], *wanted), faults, blanks)

    def _may_repeat_header(self, texts: dict[int, Cells]) -> bool:
        """Whether a block may repeat the header, as joined files do. Arrow refuses one with a name among numbers."""
        names = self._layout.names
        return self.has_header and bool(texts) and all(names[at] in cells.distinct for at, cells in texts.items())

    def _rows_among(self, records: Iterable[Record]) -> tuple[list[Record], list[Fault], list[int]]:
        """The rows, the faults of the other records, and the lines of the rows that have only empty cells."""
        width = len(self.names)
        rows, faults, blanks = list[Record](), list[Fault](), list[int]()
        for record in records:
            if width == 1 and not record.cells and self.input.model is not None:
                record = record._replace(cells=[b""])  # in one column, an empty cell is a blank line
            cells = record.cells
            if not any(map(bytes.strip, cells)):
                if self.input.model is not None and len(cells) == width:
                    rows.append(record)
                    blanks.append(record.line)
            elif cells == self._header and width > 1 and not all(map(is_bare_number, self._layout.names)):
                continue  # files that were joined repeat it
            elif len(cells) == width and not record.open_quote:
                rows.append(record)
            elif not is_comment(self._row(record).texts, width):
                faults.append(self._row_fault(record))
        return rows, faults, blanks

    def _row_fault(self, record: Record) -> Fault:
        if record.open_quote:
            return fault(record.line, self._decode([record.open_quote])[0], _OPEN_QUOTE)
        cells, width = len(record.cells), len(self.names)
        if cells < width:
            remedy = "Complete the row, or remove it."
        else:
            remedy = f"Put quotes around a cell that holds {self._delimiter!r}, or give each column a name."
        problem = f"the row has {counted(cells, 'cell')}, but the table {width:,}. {remedy}"
        return fault(record.line, self._delimiter.join(self._row(record).texts), f"{problem} See also --delimiter.")

    def _stray_quote_faults(self, block: _Block, lines: Ints, last_lines: Ints) -> list[Fault]:
        """The faults of cells in which two stray quotes enclose rows: lines of the table's width, with numbers."""
        tall = np.flatnonzero(last_lines > lines)
        contents = block.text.split(b"\n") if len(tall) else []
        faults = []
        for first, last in zip(lines[tall].tolist(), last_lines[tall].tolist(), strict=True):
            own = contents[first - block.line : last - block.line + 1]
            rows = [content.split(self._delimiter.encode()) for content in own]
            are_wide = all(len(cells) == len(self.names) > 1 for cells in rows)
            if are_wide and any(all(map(is_bare_number, self._decode(cells))) for cells in zip(*rows, strict=True)):
                [opening] = self._decode([own[0][own[0].index(b'"') :]])
                faults.append(fault(first, opening, _OPEN_QUOTE))
        return faults


TABLE = DelimitedTable


def _first_chunks(chunks: Iterator[bytes]) -> list[bytes]:
    """As many chunks from the start of the text as show its layout."""
    taken, lines = [], 0
    for chunk in chunks:
        taken.append(chunk)
        lines += chunk.count(b"\n")
        if lines >= HEAD_ROWS or (sum(map(len, taken)) >= _HEAD_BYTES and lines >= _FEWEST_HEAD_LINES):
            break
    return taken


def _without_first_lines(chunks: Iterable[bytes], count: int) -> Iterator[bytes]:
    for chunk in chunks:
        *above, rest = chunk.split(b"\n", count) if count else [chunk]
        count -= len(above)
        if rest:
            yield rest
