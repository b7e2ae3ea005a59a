"""Parquet. Only the columns that are asked for are read."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet
from pyarrow import types

from svmcv.errors import DataError
from svmcv.formats.tables.arrow_csv import as_matrix
from svmcv.formats.tables.numbers import Notation
from svmcv.formats.tables.table import Cells, Declared, Input, RowBatch, Table
from svmcv.formats.tables.threads import in_threads

_BATCH_BYTES = 1 << 22
_FEWEST_ROWS = 256
_CELL_BYTES, _COLUMN_BYTES = 12, 7000
_INDEX_COST = 11  # bytes of memory for each byte of the index
_TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


class ParquetTable(Table):
    title = "a Parquet file"

    def __init__(self, opened: Input) -> None:
        super().__init__(opened)
        self._content = opened.seekable()
        with self._refusing_damage():
            opened.require_room(_INDEX_COST * self._index_size())
            file = pyarrow.parquet.ParquetFile(self._content)
            self._metadata, schema = file.metadata, file.schema_arrow
            pandas = json.loads((schema.metadata or {}).get(b"pandas", "{}"))
        self._fields = schema.names
        self._types = schema.types
        self._takes_ticks = bool(opened.model and opened.model.durations_in_ticks)
        categories = {each["field_name"] for each in pandas.get("columns", ()) if each["pandas_type"] == "categorical"}
        declared = [
            Declared.CATEGORY if name in categories else _declared(kind)
            for name, kind in zip(self._fields, self._types, strict=True)
        ]
        self.set_columns(self._fields, dict(enumerate(declared)))
        self.index = frozenset(at for at, name in enumerate(self._fields) if name in pandas.get("index_columns", ()))

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
            raise DataError(
                f"{self.name}: the Parquet file is truncated or damaged ({error}). Copy or save it again."
            ) from error

    def batches(self, numeric: Sequence[int], textual: Sequence[int], notation: Notation) -> Iterator[RowBatch]:
        names = [self._fields[position] for position in numeric]
        scales = np.array(list(map(self._scale, numeric)))
        are_doubles = all(types.is_float64(self._types[position]) for position in numeric)

        def convert(line: int, batch: Any) -> RowBatch:
            doubles = batch.select(names)
            if not are_doubles:
                doubles = pyarrow.RecordBatch.from_arrays(list(map(_as_doubles, doubles.columns)), names)
            numbers = as_matrix(doubles) if numeric else np.zeros((len(batch), 0))
            infinite = np.array(numeric)[np.isinf(numbers).any(axis=0)].tolist() if np.isinf(numbers).any() else []
            texts = {at: _as_cells(batch.column(self._fields[at]), self._scale(at)) for at in {*textual, *infinite}}
            lines = np.arange(line, line + len(batch))
            return RowBatch(lines, lines, numbers if (scales == 1).all() else numbers / scales, texts)

        with self._refusing_damage():
            yield from in_threads(partial(convert, *each) for each in self._read(sorted({*numeric, *textual})))

    def _scale(self, position: int) -> float:
        """What a stored number is divided by, to give a date in seconds and a duration in hours."""
        kind = self._types[position]
        if types.is_date(kind):
            return 1 / 86_400 if types.is_date32(kind) else 1e3
        if types.is_duration(kind) and not self._takes_ticks:
            return 3600 * _TICKS_A_SECOND[kind.unit]
        return _TICKS_A_SECOND[kind.unit] if types.is_timestamp(kind) else 1

    def _read(self, positions: Sequence[int]) -> Iterator[tuple[int, Any]]:
        """Arrow's batches, each after the number of its first row. A long string that many rows share is held once."""
        names = [self._fields[position] for position in positions]
        strings = [self._fields[position] for position in positions if _holds_bytes(self._types[position])]
        size = self._unpacked_size(set(strings))
        held = size + _CELL_BYTES * self._metadata.num_rows * len(names) if self.input.model is None else 0
        self.input.require_room(held + _COLUMN_BYTES * len(names) + _INDEX_COST * self._metadata.serialized_size)
        row_bytes = 8 * len(names) + size // max(self._metadata.num_rows, 1)
        file = pyarrow.parquet.ParquetFile(
            self._content, metadata=self._metadata, read_dictionary=strings, buffer_size=1 << 16, pre_buffer=False
        )
        line, rows = 1, max(_BATCH_BYTES // max(row_bytes, 1), _FEWEST_ROWS)
        for batch in filter(len, file.iter_batches(rows, columns=names, use_threads=False)):
            yield line, batch
            line += len(batch)

    def _index_size(self) -> int:
        """The length of the file's index, which stands before its last four bytes."""
        with open(self._content, "rb") if isinstance(self._content, str) else nullcontext(self._content) as file:
            file.seek(-8, os.SEEK_END)
            ending = file.read()
        return int.from_bytes(ending[:4], "little") if ending.endswith(b"PAR1") else 0

    def _unpacked_size(self, names: set[str]) -> int:
        leaves = [
            at for at in range(self._metadata.num_columns) if names and self._metadata.schema.column(at).path in names
        ]
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        return sum(group.column(leaf).total_uncompressed_size for group in groups for leaf in leaves)


TABLE = ParquetTable


def _declared(kind: Any) -> Declared:
    kind = getattr(kind, "storage_type", kind)
    if types.is_dictionary(kind) or types.is_boolean(kind):
        return Declared.CATEGORY
    if types.is_timestamp(kind) or types.is_date(kind):
        return Declared.DATE
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind) or types.is_duration(kind):
        return Declared.NUMBER
    return Declared.NESTED if types.is_nested(kind) else Declared.STRING


def _holds_bytes(kind: Any) -> bool:
    return str(kind).removeprefix("large_").removesuffix("_view") in ("string", "binary")


def _as_doubles(column: Any) -> Any:
    kind = column.type
    if types.is_float64(kind):
        return column
    if types.is_temporal(kind):
        column = column.view(pyarrow.int32() if kind.bit_width == 32 else pyarrow.int64())
    elif not types.is_integer(kind):  # through its digits, so that a single's 0.1 is the 0.1 that CSV would give
        column = column.cast("string")
    return column.cast("float64", safe=False)


def _as_cells(column: Any, scale: float) -> Cells:
    if types.is_duration(column.type):
        ticks = column.view(pyarrow.int64()).to_pylist()
        return Cells.of(["" if each is None else repr(each / scale) for each in ticks], list)
    if isinstance(column, pyarrow.ExtensionArray) or types.is_nested(column.type):
        return Cells.of(list(map(_text, column.to_pylist())), list)
    if not types.is_dictionary(column.type):
        column = (column if types.is_fixed_size_binary(column.type) else column.cast("string")).dictionary_encode()
    # A null has any index, so it is given one of its own. Of a long dictionary, this batch needs only a part.
    indices = as_matrix(pyarrow.RecordBatch.from_arrays([column.indices], ["indices"]))[:, 0]
    places = np.fmin(indices, len(column.dictionary)).astype(np.intp)
    used = np.flatnonzero(np.bincount(places))
    first = int(used[0])
    values = [*column.dictionary[first : int(used[-1]) + 1].to_pylist(), None]
    distinct = [_text(values[place]) for place in (used - first).tolist()]
    codes = np.zeros(len(column.dictionary) + 1, np.int32)
    codes[used] = np.arange(len(used))
    return Cells(distinct, codes[places])


def _text(value: object) -> str:
    if isinstance(value, bytes):
        text = value.decode(errors="replace")
        return text.strip() if text.encode() == value else value.hex()
    return "" if value is None else str(value).strip()
