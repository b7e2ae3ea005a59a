"""Every kind of table as delimited text, so that one reader serves them all."""

import io
from collections.abc import Iterator
from typing import NamedTuple

from svmcv.errors import UsageError
from svmcv.formats.outputs import is_occupied
from svmcv.formats.sniff import Format
from svmcv.formats.source import DECIMAL_MARKS, Source
from svmcv.formats.text import archive_of, display_name


class TableText(NamedTuple):
    """`chunks` hold whole lines, with their line ends as written and any bytes that are not UTF-8 escaped."""

    name: str
    chunks: Iterator[str]
    first_line: int = 1  # the number of the first line, such that a line's number is the one that the user sees
    is_converted: bool = False  # svmcv wrote it, with commas between its cells
    has_header: bool = False  # for certain
    categorical: tuple[str, ...] = ()  # the columns that the file itself declares to be categories
    decimal_mark: str | None = None  # where the user or the file's own types have settled it


def table_text(form: Format, chunks: Iterator[str], source: Source, memory: int) -> TableText:
    path = source.path
    sheet = source.sheet
    name = display_name(source.path)
    mark = DECIMAL_MARKS[source.decimal] if source.decimal else None
    if sheet is not None and form is not Format.WORKBOOK:
        raise UsageError(f"--sheet applies only to a workbook, and {name} is not one.")
    if form is Format.DELIMITED:
        return TableText(name, chunks, decimal_mark=mark)
    # These formats have their index at the end, so a pipe or an archive is read whole.
    seekable = is_occupied(path) and not archive_of(path)
    file = path if seekable else io.BytesIO(b"".join(chunk.encode(errors="surrogateescape") for chunk in chunks))
    if form is Format.PARQUET:
        from svmcv.formats.tables.parquet import parquet_as_csv

        text, categorical, has_fractions = parquet_as_csv(file, name)
        return TableText(
            name,
            text,
            first_line=0,
            is_converted=True,
            has_header=True,
            categorical=categorical,
            decimal_mark="." if has_fractions else mark,
        )
    from svmcv.formats.tables.workbook import sheet_as_csv

    text, has_fractions = sheet_as_csv(file, name, sheet, memory)
    return TableText(name, text, is_converted=True, decimal_mark="." if has_fractions else mark)
