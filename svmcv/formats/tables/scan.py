"""One pass over a table: its layout from the first text, and then its cells block by block."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain

from svmcv.errors import DataError
from svmcv.formats.fault import Fault, fault
from svmcv.formats.tables import cells
from svmcv.formats.tables.grid import TableText
from svmcv.formats.tables.layout import find_layout, footer_lines
from svmcv.formats.tables.parsing import BlockParser, Cells, text_blocks
from svmcv.formats.tables.roles import Columns

_LARGEST_BLOCK = 1 << 22
_BLOCK_COST = 64  # bytes of memory for each character of a block, at worst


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
        self._blocks = text_blocks(text.chunks, min(_LARGEST_BLOCK, memory // (4 * _BLOCK_COST)), text.name)
        self._head = next(self._blocks, "")
        self.layout = find_layout(self._head, text, known_names)
        self.columns = Columns(self.layout, text.name)
        self.skipped = [line + text.first_line for line in self.layout.skipped]

    def _refuse(self, found: Fault) -> None:
        raise DataError(f"{self.name}, {found}")

    def decimal_mark(self, numeric: Sequence[int]) -> str:
        """That of these columns. A number such as 1,234 is read only if another cell shows what the comma means."""
        sample = [(record.line, record.texts[at], at) for record in self.layout.sample for at in numeric]
        if mark := cells.decimal_mark(text for _, text, _ in sample):
            return mark
        # Between commas or tabs, 1.234 is what a program writes. Between semicolons it may well be a thousand.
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
        layout, parser = self.layout, BlockParser(self.layout, mark, self.on_fault)
        *above, body = f"{self._head}\n".split("\n", layout.body)
        header = "\n".join(above[layout.header.start : layout.header.stop])
        line, block = self._text.first_line + layout.body, body.removesuffix("\n")
        for following in chain(self._blocks, [None]):
            if header:  # files that were joined repeat it
                block = (
                    f"\n{block}".replace(f"\n{header}\n", "\n" * (2 + header.count("\n")))[1:]
                    if header in block
                    else block
                )
            if following is None and not self._text.has_header:
                block = self._without_footer(block, line, id_position)
            if block and len((parsed := parser.parse(block, line, wanted, numeric)).lines):
                yield parsed
            line, block = line + block.count("\n"), following or ""

    def _without_footer(self, block: str, first_line: int, id_position: int | None) -> str:
        start, *lines = ["", *block.split("\n")] if block.count("\n", 0, 1 << 20) < 1000 else block.rsplit("\n", 1000)
        footer = footer_lines(lines, self.layout, id_position)
        if not footer:
            return block
        above = start.count("\n") + 1 if start else 0
        self.skipped += [first_line + above + number for number in footer]
        return "\n".join([start, *lines[: footer[0]], ""] if start else [*lines[: footer[0]], ""])


def _has_decimal_commas(text: str) -> bool:
    return any(f"{digit}," in text for digit in "0123456789")
