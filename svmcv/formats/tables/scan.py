"""One pass over a table: its layout from the first text, and then its cells block by block."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from svmcv.errors import DataError
from svmcv.formats.fault import Fault, fault
from svmcv.formats.tables import cells
from svmcv.formats.tables.footer import footer_lines
from svmcv.formats.tables.layout import Known, find_layout
from svmcv.formats.tables.parsing import BlockParser, Cells, text_blocks
from svmcv.formats.tables.roles import Columns
from svmcv.formats.tables.table_text import TableText

_THREADS = 2  # with more, they would only wait for the thread that reads
_BLOCK = 1 << 21
_BLOCK_LINES = 400  # each column of a block has a price, so the blocks of a wide table are larger
_BLOCK_COST = 200  # bytes of memory for each character of a block, at worst, with several under way
_LAST_LINES = 1000

_Cell = tuple[int, str, int]  # its line, its text and its column


class Scan:
    """Without `on_fault`, the first fault is an error."""

    def __init__(
        self,
        text: TableText,
        known: Known,
        memory: int,
        on_fault: Callable[[Fault], None] | None = None,
    ) -> None:
        self.name = text.name
        self._text = text
        self.on_fault = on_fault or self._refuse
        first = next(text.chunks, "")
        size = min(
            max(_BLOCK, _BLOCK_LINES * len(first) // (1 + first.count("\n") + first.count("\r"))), memory // _BLOCK_COST
        )
        self._blocks = text_blocks(chain([first], text.chunks), size, text.name)
        self._head = next(self._blocks, "")
        self.layout = find_layout(self._head, text, known)
        self._known = known
        self._blanks = list[int]()
        self._last_row = 0
        self._is_mark_proven = False
        self.columns = Columns(self.layout, text.name)
        self.skipped = [line + text.first_line for line in self.layout.skipped]

    def _refuse(self, found: Fault) -> None:
        raise DataError(f"{self.name}, {found}")

    @property
    def blank_rows(self) -> tuple[int, ...]:
        """The lines between rows that have only delimiters, which is also how a row of missing values is written."""
        return tuple(line for line in self._blanks if line < self._last_row)

    def decimal_mark(self, numeric: Sequence[int]) -> str:
        """That of these columns. A number such as 1,234 is read only if another cell shows what the comma means."""
        first_line = self._text.first_line
        sample = [(record.line + first_line, record.texts[at], at) for record in self.layout.sample for at in numeric]
        mark = self._text.decimal_mark or cells.decimal_mark(text for _, text, _ in sample)
        if mark is None and self.layout.delimiter != ",":
            mark = cells.decimal_mark(text for _, text, _ in self._marked_cells(self._head, first_line, numeric))
        self._is_mark_proven = mark is not None
        if mark is None:
            self._refuse_thousands(sample)
        return mark or ("," if self.layout.delimiter == ";" and _has_decimal_commas(self._head) else ".")

    def _watch_marks(self, block: str, first_line: int, numeric: Collection[int]) -> None:
        """As long as all numbers have been whole, a later one can still be ambiguous."""
        if not self._is_mark_proven and self.layout.delimiter != ",":
            marked = self._marked_cells(block, first_line, numeric)
            self._is_mark_proven = cells.decimal_mark(text for _, text, _ in marked) is not None
            if not self._is_mark_proven:
                self._refuse_thousands(self._marked_cells(block, first_line, numeric))

    def _marked_cells(self, block: str, first_line: int, numeric: Collection[int]) -> Iterator[_Cell]:
        """The cells of these columns that have a point or a comma."""
        if "." in block or "," in block:
            for line, content in enumerate(block.split("\n"), first_line):
                if re.search(r"\d[.,]\d", content):
                    texts = map(cells.tidy, content.split(self.layout.delimiter))
                    yield from ((line, text, at) for at, text in enumerate(texts) if at in numeric)

    def _refuse_thousands(self, found: Iterable[_Cell]) -> None:
        """Between commas or tabs, 1.234 is what a program writes. Between semicolons it may well be a thousand."""
        marks = ",." if self.layout.delimiter == ";" else ","
        for line, text, position in found:
            if any(cells.may_be_thousands(text, mark) for mark in marks):
                sign = "comma" if "," in text else "point"
                remedy = "Name the file's decimal mark with --decimal comma or --decimal point."
                problem = f"the {sign} could mark decimals or thousands. {remedy}"
                self._refuse(fault(line, text, f"in column {self.columns.names[position]}, {problem}"))

    def cells(
        self, wanted: Sequence[int], numeric: Collection[int], mark: str, id_position: int | None
    ) -> Iterator[Cells]:
        """The `wanted` columns. The caller may add to `numeric` as it learns more."""
        parser = BlockParser(self.layout, mark)
        parsing = deque[Future[Cells]]()
        with ThreadPoolExecutor(_THREADS) as threads:
            for block in chain(self._bodies(id_position), [None]):
                if block:
                    self._watch_marks(*block, numeric)
                    parsing.append(threads.submit(parser.parse, *block, wanted, frozenset(numeric)))
                while len(parsing) > (_THREADS if block else 0):
                    parsed = parsing.popleft().result()
                    for found in sorted(parsed.faults):
                        self.on_fault(found)
                    self._blanks += parsed.blanks
                    if len(parsed.lines):
                        self._last_row = int(parsed.lines[-1])
                        yield parsed

    def _bodies(self, id_position: int | None) -> Iterator[tuple[str, int]]:
        """Each block of text with only its rows, and the number of its first line."""
        *above, body = f"{self._head}\n".split("\n", self.layout.body)
        header = "\n".join(above[self.layout.header.start : self.layout.header.stop])
        line = self._text.first_line + self.layout.body
        block = body.removesuffix("\n")
        for following in chain(self._blocks, [None]):
            if header and header in block:  # files that were joined repeat it
                block = f"\n{block}".replace(f"\n{header}\n", "\n" * (2 + header.count("\n")))[1:]
            if following is None and not self._text.has_header:
                block = self._without_footer(block, line, id_position)
            if block:
                yield block, line
            line = line + block.count("\n")
            block = following or ""

    def _without_footer(self, block: str, first_line: int, id_position: int | None) -> str:
        lines = block.rsplit("\n", _LAST_LINES)  # the first is all that comes before the others
        footer = footer_lines(lines, self.layout, id_position, self._known.categories)
        self.skipped += [first_line + lines[0].count("\n") + number for number in footer]
        return "\n".join([*lines[: footer[0]], ""]) if footer else block


def _has_decimal_commas(text: str) -> bool:
    return any(f"{digit}," in text for digit in "0123456789")
