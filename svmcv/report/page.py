"""Lines and tables on a terminal. No text is read as markup, and no number is cut short."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TextIO

from svmcv.report.streams import as_shown, terminal_width
from svmcv.words import plain

if TYPE_CHECKING:  # rich is slow to load, and only a table needs it
    from rich.table import Table
    from rich.text import Text


class Styled(NamedTuple):
    text: str
    style: str


Entry = str | Styled
Fact = tuple[str, str, str]  # a name, a value and a remark
Title = str | tuple[str, str]  # of a column: one line, or two


def load_tables() -> None:
    """Load what tables need, at a moment when the process would otherwise only wait."""
    import rich.console
    import rich.table  # noqa: F401


class Page:
    def __init__(self, file: TextIO, into: TextIO | None = None) -> None:
        """The text suits `file`, and goes there or else `into` another stream."""
        from rich.console import Console

        self._file, self._target = file, into or file
        width = terminal_width(file) or 80
        self._console = Console(file=file, width=width, markup=False, highlight=False, emoji=False)

    def line(self, text: str = "", style: str = "", *, wrap: bool = True) -> None:
        self._print(self._text(Styled(text, style)), wrap=wrap)

    def log(self, lines: Iterable[str]) -> None:
        """Lines as they are, quickly enough for millions."""
        self._target.writelines(f"{plain(line)}\n" for line in lines)
        self._target.flush()

    def facts(self, facts: Sequence[Fact]) -> None:
        """A name, a value and a remark on each line. The first value is the headline."""
        from rich.cells import cell_len
        from rich.table import Table
        from rich.text import Text

        facts = [(self._shown(name), self._shown(value), self._shown(remark)) for name, value, remark in facts]
        if sum(max(cell_len(fact[column]) for fact in facts) for column in (0, 1)) + 20 > self._console.width:
            for fact in facts:
                self.line("  ".join(fact))
            return
        table = Table.grid(padding=(0, 2))
        for wraps in (False, False, True):
            table.add_column(no_wrap=not wraps, overflow="fold")
        for number, (name, value, remark) in enumerate(facts):
            table.add_row(Text(name), Text(value, "" if number else "bold"), Text(remark))
        self._print(table)

    def table(
        self, titles: Sequence[Title], rows: Sequence[Sequence[Entry]], *, fixed: int = 1, left: int = 0, gap: int = 2
    ) -> None:
        """Columns that do not fit continue in further tables, each led by the first `fixed` columns.

        The first `left` columns hold words, which may wrap.
        """
        from rich import box
        from rich.cells import cell_len
        from rich.table import Table
        from rich.text import Text

        cells = [[self._text(cell) for cell in row] for row in rows]
        header = ["\n".join(map(self._shown, [title] if isinstance(title, str) else title)) for title in titles]
        widths = [
            max([*map(cell_len, title.split("\n")), *(row[column].cell_len for row in cells)]) + gap
            for column, title in enumerate(header)
        ]
        widths[:left] = [min(width, max(self._console.width // 3, 22)) for width in widths[:left]]
        room = self._console.width + gap - sum(widths[:fixed])
        panels = [list[int]()]
        for column in range(fixed, len(header)):
            if panels[-1] and sum(widths[other] for other in panels[-1]) + widths[column] > room:
                panels.append([])
            panels[-1].append(column)
        for panel in panels:
            columns = [*range(fixed), *panel]
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, gap - 1))
            for column in columns:
                justify, width = column < left, widths[column] - gap
                table.add_column(
                    Text(header[column]), justify="left" if justify else "right", overflow="fold", width=width
                )
            for row in cells:
                table.add_row(*(row[column] for column in columns))
            self.line()
            self._print(table)

    def _text(self, entry: Entry) -> "Text":
        from rich.text import Text

        return Text(self._shown(entry)) if isinstance(entry, str) else Text(self._shown(entry.text), entry.style)

    def _shown(self, text: str) -> str:
        return as_shown(plain(text), self._file)

    def _print(self, content: "Text | Table", *, wrap: bool = True) -> None:
        # Written here, because rich would answer a closed pipe with an exit status of its own.
        with self._console.capture() as captured:
            self._console.print(content, soft_wrap=not wrap)
        self._target.write("\n".join(line.rstrip(" ") for line in captured.get().split("\n")))
        self._target.flush()
