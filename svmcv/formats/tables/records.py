"""Delimited text cut into records and cells, however its writer treated quotes.

A cell is quoted if, apart from spaces, it starts and ends with a quote. Inside it a quote is doubled or, as R writes
it, follows a backslash. Any other quote is a character like the rest. Each cell is judged alone, so nothing is guessed
about the file.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

SPACES = " "  # as a delimiter, it stands for any run of spaces and tabs
_ONE_LINE_ESCAPED = rb'(?:[^"\\\n]++|\\.)*+'
_DOUBLED = rb'(?:[^"]++|"")*+'
_ESCAPED = rb'(?:[^"\\]++|\\[\s\S])*+'
_STILL_OPEN = re.compile(rb'[ \t]*"(?:[^"\\]++|""|\\[\s\S])*+\Z')


class Record(NamedTuple):
    line: int
    last_line: int
    cells: list[bytes]  # none for a blank line
    end: int  # where the next record starts in the text
    open_quote: bytes | None = None  # a cell whose quote is never closed


def split_records(text: bytes, delimiter: str, first_line: int, *, is_whole: bool) -> Iterator[Record]:
    """The records of a text of whole lines. Unless it `is_whole`, a last one with an open quote is held back."""
    separator = None if delimiter == SPACES else delimiter.encode()
    any_cell, bare_cell = _patterns(delimiter)
    start, line = 0, first_line
    while start < len(text):
        end = text.index(b"\n", start) + 1
        content = text[start : end - 1]
        if b'"' not in content or (content.startswith(b"# ") and content.count(b'"') % 2):  # a comment opens no quote
            yield Record(line, line, content.split(separator) if content.strip(b" ") else [], end)
            start, line = end, line + 1
            continue
        cells, open_quote, end = list[bytes](), None, start
        while not cells or text[end - 1] != ord("\n"):
            found = any_cell.match(text, end)
            assert found is not None  # any text is a bare cell
            if delimiter == "\t" and _spans_rows(found[0][:-1]):
                found = bare_cell.match(text, end)
                assert found is not None
            cell = found[found.lastindex or 0]
            if found.lastgroup != "bare":
                cell = cell.replace(b'""' if found.lastgroup == "doubled" else b'\\"', b'"')
            elif cell.lstrip().startswith(b'"'):
                if not is_whole and _STILL_OPEN.match(text, end) and (delimiter != "\t" or text.find(b"\t", end) < 0):
                    return
                if cell.count(b'"') == 1 and delimiter != "\t":
                    open_quote = open_quote or cell
            cells.append(cell)
            end = found.end()
        last_line = line + text.count(b"\n", start, end - 1)
        yield Record(line, last_line, cells, end, open_quote)
        start, line = end, last_line + 1


def _spans_rows(cell: bytes) -> bool:
    """Whether a TSV's cell seems to hold whole rows. Most writers know no quoting, so its quotes are then text."""
    return b"\n" in cell and b"\t" in cell


def _patterns(delimiter: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """Two patterns for a cell and the delimiter or line feed after it: one that heeds quotes, and one that does not."""
    if delimiter == SPACES:
        padding, bare, end = rb"[ \t]*+", rb"[ \t]*+(?P<bare>[^ \t\n]*+)", rb"(?:[ \t]*\n|[ \t]+)"
    else:
        sign = re.escape(delimiter.encode())
        padding, bare, end = rb" *+", rb"(?P<bare>[^\n%s]*+)" % sign, rb" *+[\n%s]" % sign
    quoted = rb'"(?:(%s)"%s|(?P<doubled>%s)"%s|(%s)"%s)' % (_ONE_LINE_ESCAPED, end, _DOUBLED, end, _ESCAPED, end)
    return re.compile(padding + quoted + b"|" + bare + end), re.compile(bare + end)
