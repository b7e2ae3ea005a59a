"""Every command reads its rows through here, whatever their format. The readers of tables load only for a table."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.schema import Schema
from svmcv.errors import DataError, UsageError
from svmcv.formats.blocks import gathered, join_blocks
from svmcv.formats.fault import Fault
from svmcv.formats.origin import Digest
from svmcv.formats.sniff import Format, sniff
from svmcv.formats.source import Source
from svmcv.formats.svmlight.reader import svmlight_blocks
from svmcv.formats.text import as_strings, display_name, is_pipe, read_bytes

if TYPE_CHECKING:
    from svmcv.formats.tables.table import Table


def open_rows(
    source: Source, memory: int, *, model: Schema | None = None, digest: Digest | None = None
) -> "Table | Iterator[str]":
    """A table, or the chunks of an svmlight file. Rows for a `model` are streamed; all others must fit the memory."""
    name = display_name(source.path)
    live = model is not None and is_pipe(source.path)
    rest = read_bytes(source.path, memory, cost=int(model is None), encoding=source.encoding, live=live)
    rest = digest.watching(rest) if digest else rest
    head = next(rest, b"")
    options = source.table_options()
    form = sniff(head, name, expect_table=bool(options or (model and model.columns)))
    chunks = chain([head], rest)
    if form is Format.SVMLIGHT:
        if options and b"\0" not in head:  # else the reader names the cause
            raise UsageError(f"{options[0]} applies only to a table, and {name} is not one.")
        return as_strings(chunks)
    from svmcv.formats.tables.table import Input

    table_type: type[Table] = importlib.import_module(f"svmcv.formats.tables.{form.value}").TABLE
    return table_type(Input(source, memory, model, chunks))


def read_rows(source: Source, memory: int, *, default_label: float | None = None, hashed: bool = False) -> Dataset:
    """All rows that have a label. With a `default_label`, a table needs no column of labels."""
    digest = Digest(source.path) if hashed else None
    opened = open_rows(source, memory, digest=digest)
    if isinstance(opened, Iterator):
        data = read_svmlight(opened, source.path, memory)
    else:
        from svmcv.formats.tables.reader import read_table

        data = read_table(opened, need_label=default_label is None).data
        has_labels = data.schema.label is not None
        data = data.without_unlabelled() if has_labels else data.relabelled(np.full(len(data), default_label))
    return replace(data, sha256=digest.result()) if digest else data


def read_svmlight(
    chunks: Iterator[str], path: str, memory: int, *, held: int = 0, on_fault: Callable[[Fault], None] | None = None
) -> Dataset:
    """`held` bytes of the memory are taken already."""
    return join_blocks(svmlight_blocks(chunks, display_name(path), memory, on_fault=on_fault), path, memory, held)


def read_new_rows(
    source: Source, schema: Schema, memory: int, *, rows: int = 1, kernel_rows: bool = False
) -> Iterator[Dataset]:
    """Rows for a model that was trained on this `schema`. They need no labels.

    A file gives blocks of at least `rows`. A pipe gives whatever has come, since its writer may wait for the answer.
    """
    name = display_name(source.path)
    opened = open_rows(source, memory, model=schema)
    if isinstance(opened, Iterator) == bool(schema.columns):
        trained, given = ("a table", "svmlight rows") if schema.columns else ("svmlight rows", "a table, such as CSV")
        raise DataError(f"{name}: it holds {given}, but the training data was {trained}. Give both in one format.")
    if isinstance(opened, Iterator):
        if kernel_rows:  # LIBSVM's README writes the serial number of a test row as a question mark
            opened = (chunk.replace("0:?", "0:0") for chunk in opened)
        blocks = svmlight_blocks(opened, name, memory, need_labels=False)
    else:
        from svmcv.formats.tables.new_rows import new_rows

        blocks = new_rows(opened, schema)
    return gathered(blocks, 1 if is_pipe(source.path) else rows, source.path, memory)
