"""-f markdown: the terminal's lines and tables, to paste into a report. Users' text is never read as markup."""

import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from svmcv.report.page import Entry, Fact, Page, Styled, Title
from svmcv.words import plain

# An underscore inside a word, and a colon or a dot that starts no link, are safe as they are.
_MARKUP = re.compile(r"[\\`*\[\]<>|#~&$@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=](?![\d.])")


class MarkdownPage(Page):
    def __init__(self, file: TextIO) -> None:
        self._target, self._is_first = file, True

    def line(self, text: str = "", style: str = "", *, wrap: bool = True) -> None:
        """A line that must not wrap is a command, and becomes a block of code."""
        if text:
            self._block([_entry(Styled(text, style)) if wrap else f"    {plain(text)}"])

    def log(self, lines: Iterable[str]) -> None:
        self._block([f"- {_entry(line)}" for line in lines])

    def facts(self, facts: Sequence[Fact]) -> None:
        rows: list[list[Entry]] = [list(fact) for fact in facts]
        rows[0][1] = Styled(facts[0][1], "bold")
        self.table(["", "value", "remark"], rows, left=3)

    def table(
        self, titles: Sequence[Title], rows: Sequence[Sequence[Entry]], *, fixed: int = 1, left: int = 0, gap: int = 2
    ) -> None:
        header = [
            title if isinstance(title, str) else _joined(title, is_corner=not n) for n, title in enumerate(titles)
        ]
        cells = [list(map(_entry, row)) for row in (header, *rows)]
        widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * (width - 1) + ("-" if n < left else ":") for n, width in enumerate(widths)])
        padded = (
            [text.ljust(widths[n]) if n < left else text.rjust(widths[n]) for n, text in enumerate(row)]
            for row in cells
        )
        self._block([f"| {' | '.join(row)} |" for row in padded])

    def _block(self, lines: Sequence[str]) -> None:
        if lines:
            self._target.write(("" if self._is_first else "\n") + "\n".join(lines) + "\n")
            self._is_first = False


def _joined(title: tuple[str, str], *, is_corner: bool) -> str:
    """A corner names what runs across, and then what runs down."""
    return f"{title[1]} ↓, {title[0]} →" if is_corner else " ".join(title).strip()


def _entry(entry: Entry) -> str:
    text, style = (entry, "") if isinstance(entry, str) else entry
    escaped = _MARKUP.sub(r"\\\g<0>", plain(text).strip())
    return f"**{escaped}**" if "bold" in style else escaped
