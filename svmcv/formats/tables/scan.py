"""One pass over a table: its layout from the first text, and then its cells block by block."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from svmcv.errors import DataError
from svmcv.formats.fault import Fault, fault
from svmcv.formats.tables import cells
from svmcv.formats.tables.grid import TableText
from svmcv.formats.tables.layout import find_layout, footer_lines
from svmcv.formats.tables.parsing import BlockParser, Cells, text_blocks
from svmcv.formats.tables.roles import Columns

_THREADS = 2  # with more, they would only wait for the thread that reads
_BLOCK = 1 << 21
_BLOCK_LINES = 100  # each column of a block has a price, so the blocks of a wide table are larger
_BLOCK_COST = 200  # bytes of memory for each character of a block, at worst, with several under way
_LAST_LINES = 1000


class Scan:
    """Without `on_fault`, the first fault is an error."""

    def __init__(
        self,
        text: TableText,
        known_names: Collection[str],
        memory: int,
        on_fault: Callable[[Fault], None] | None = None,
    ) -> None:
        self.name, self._text, self.on_fault = text.name, text, on_fault or self._refuse
        first = next(text.chunks, "")
        size = min(
            max(_BLOCK, _BLOCK_LINES * len(first) // (1 + first.count("\n") + first.count("\r"))), memory // _BLOCK_COST
        )
        self._blocks = text_blocks(chain([first], text.chunks), size, text.name)
        self._head = next(self._blocks, "")
        self.layout = find_layout(self._head, text, known_names)
        self.columns = Columns(self.layout, text.name)
        self.skipped = [line + text.first_line for line in self.layout.skipped]

    def _refuse(self, found: Fault) -> None:
        raise DataError(f"{self.name}, {found}")

    def decimal_mark(self, numeric: Sequence[int]) -> str:
        """That of these columns. A number such as 1,234 is read only if another cell shows what the comma means."""
        if mark := cells.decimal_mark(record.texts[at] for record in self.layout.sample for at in numeric):
            return mark
        # Between commas or tabs, 1.234 is what a program writes. Between semicolons it may well be a thousand.
        sample = ((record.line, record.texts[at], at) for record in self.layout.sample for at in numeric)
        for line, text, position in sample:
            if cells.may_be_thousands(text, ",") or (
                self.layout.delimiter == ";" and cells.may_be_thousands(text, ".")
            ):
                sign = "comma" if "," in text else "point"
                problem = (
                    f"the {sign} could mark decimals or thousands. Save the numbers without a thousands separator, "
                    "or with another number of decimals."
                )
                self._refuse(
                    fault(line + self._text.first_line, text, f"in column {self.columns.names[position]}, {problem}")
                )
        return "," if self.layout.delimiter == ";" and _has_decimal_commas(self._head) else "."

    def cells(
        self, wanted: Sequence[int], numeric: Collection[int], mark: str, id_position: int | None
    ) -> Iterator[Cells]:
        """The `wanted` columns. The caller may add to `numeric` as it learns more."""
        parser, parsing = BlockParser(self.layout, mark), deque[Future[Cells]]()
        with ThreadPoolExecutor(_THREADS) as threads:
            for block in chain(self._bodies(id_position), [None]):
                if block:
                    parsing.append(threads.submit(parser.parse, *block, wanted, frozenset(numeric)))
                while len(parsing) > (_THREADS if block else 0):
                    parsed = parsing.popleft().result()
                    for found in sorted(parsed.faults):
                        self.on_fault(found)
                    if len(parsed.lines):
                        yield parsed

    def _bodies(self, id_position: int | None) -> Iterator[tuple[str, int]]:
        """Each block of text with only its rows, and the number of its first line."""
        *above, body = f"{self._head}\n".split("\n", self.layout.body)
        header = "\n".join(above[self.layout.header.start : self.layout.header.stop])
        line, block = self._text.first_line + self.layout.body, body.removesuffix("\n")
        for following in chain(self._blocks, [None]):
            if header and header in block:  # files that were joined repeat it
                block = f"\n{block}".replace(f"\n{header}\n", "\n" * (2 + header.count("\n")))[1:]
            if following is None and not self._text.has_header:
                block = self._without_footer(block, line, id_position)
            if block:
                yield block, line
            line, block = line + block.count("\n"), following or ""

    def _without_footer(self, block: str, first_line: int, id_position: int | None) -> str:
        lines = block.rsplit("\n", _LAST_LINES)  # the first is all that comes before the others
        footer = footer_lines(lines, self.layout, id_position)
        self.skipped += [first_line + lines[0].count("\n") + number for number in footer]
        return "\n".join([*lines[: footer[0]], ""]) if footer else block


def _has_decimal_commas(text: str) -> bool:
    return any(f"{digit}," in text for digit in "0123456789")
