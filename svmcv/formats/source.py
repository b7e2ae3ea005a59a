"""Where rows come from. Every command reads them through here, whatever their format."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.schema import Schema
from svmcv.errors import DataError, UsageError
from svmcv.formats.blocks import gathered, join_blocks
from svmcv.formats.fault import Fault
from svmcv.formats.sniff import Format, sniff
from svmcv.formats.svmlight.reader import svmlight_blocks
from svmcv.formats.text import display_name, read_chunks

if TYPE_CHECKING:  # the readers of tables are loaded only for a table
    from svmcv.formats.tables.table_text import TableText


DECIMAL_MARKS = {"point": ".", "comma": ","}
ROWS = "rows"  # as a time, it stands for the order of the file


class Source(NamedTuple):
    """A file, and for a table what its columns are for."""

    path: str
    label: str | None = None
    id: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    sheet: str | None = None
    decimal: str | None = None  # one of DECIMAL_MARKS
    groups: str | None = None  # it may name a column
    time: str | None = None  # a column, or ROWS

    def table_options(self) -> list[str]:
        """The words of the options that were given, and that only a table can take."""
        words = []
        for field in ("sheet", "decimal", "label", "id", "drop", "categorical", "numeric"):
            value = getattr(self, field) or ()
            words += [word for each in ([value] if isinstance(value, str) else value) for word in (f"--{field}", each)]
        return words


def open_rows(
    source: Source, memory: int, *, streaming: bool = False, expect_table: bool = False
) -> "TableText | Iterator[str]":
    """A table's text, or the chunks of an svmlight file. Unless it is `streaming`, the whole must fit the memory."""
    rest = read_chunks(source.path, memory, cost=0 if streaming else 1)
    head = next(rest, "")
    form = sniff(head, expect_table=expect_table or bool(source.table_options()))
    chunks = chain([head], rest)
    if form is not Format.SVMLIGHT:
        from svmcv.formats.tables.table_text import table_text

        return table_text(form, chunks, source, memory)
    if (options := source.table_options()) and head.strip() and "\0" not in head:  # else the reader names the cause
        raise UsageError(f"{options[0]} applies only to a table, and {display_name(source.path)} is not one.")
    return chunks


def read_rows(source: Source, memory: int, *, default_label: float | None = None) -> Dataset:
    """All rows that have a label. With a `default_label`, a table needs no column of labels."""
    opened = open_rows(source, memory)
    if isinstance(opened, Iterator):
        return read_svmlight(opened, source.path, memory)
    from svmcv.formats.tables.reader import read_table

    data = read_table(opened, source, memory, keep_unlabelled=True, need_label=default_label is None).data
    return (
        data.relabelled(np.full(len(data), default_label)) if data.schema.label is None else data.without_unlabelled()
    )


def read_svmlight(
    chunks: Iterator[str], path: str, memory: int, *, held: int = 0, on_fault: Callable[[Fault], None] | None = None
) -> Dataset:
    """`held` bytes of the memory are taken already."""
    return join_blocks(svmlight_blocks(chunks, display_name(path), memory, on_fault=on_fault), path, memory, held)


def read_new_rows(
    source: Source, schema: Schema, memory: int, *, rows: int = 1, kernel_rows: bool = False
) -> Iterator[Dataset]:
    """Rows for a model that was trained on this `schema`, in blocks of at least `rows`. They need no labels."""
    name = display_name(source.path)
    opened = open_rows(source, memory, streaming=True, expect_table=bool(schema.columns))
    if isinstance(opened, Iterator) == bool(schema.columns):
        trained, given = ("a table", "svmlight rows") if schema.columns else ("svmlight rows", "a table, such as CSV")
        raise DataError(f"{name}: it holds {given}, but the training data was {trained}. Give both in one format.")
    if not isinstance(opened, Iterator):
        from svmcv.formats.tables.reader import new_table_rows

        return gathered(new_table_rows(opened, source, schema, memory), rows, source.path, memory)
    if kernel_rows:  # LIBSVM's README writes the serial number of a test row as a question mark
        opened = (chunk.replace("0:?", "0:0") for chunk in opened)
    return gathered(svmlight_blocks(opened, name, memory, need_labels=False), rows, source.path, memory)
