"""A Parquet file as CSV."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow
import pyarrow.csv
import pyarrow.parquet

from svmcv.errors import DataError

_BATCH_CELLS = 200_000


def parquet_as_csv(file: str | io.BytesIO, name: str) -> tuple[Iterator[str], tuple[str, ...], bool]:
    """Its text in batches of rows, the columns that it stores as categories, and whether any stores fractions."""

    def damaged(error: Exception) -> DataError:
        return DataError(f"{name}: the Parquet file is truncated or damaged ({error}). Copy or save it again.")

    def chunks() -> Iterator[str]:
        try:
            batches = parquet.iter_batches(max(_BATCH_CELLS // max(len(schema), 1), 100), use_threads=False)
            for number, batch in enumerate(batches):
                text = io.BytesIO()
                columns = [_as_plain_values(column) for column in batch.columns]
                options = pyarrow.csv.WriteOptions(include_header=number == 0)
                pyarrow.csv.write_csv(pyarrow.record_batch(columns, names=schema.names), text, options)
                yield text.getvalue().decode()
        except (pyarrow.ArrowException, OSError) as error:
            raise damaged(error) from error

    try:
        parquet = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise damaged(error) from error
    schema = parquet.schema_arrow
    categorical = tuple(field.name for field in schema if pyarrow.types.is_dictionary(field.type))
    has_fractions = any(pyarrow.types.is_floating(kind) or pyarrow.types.is_decimal(kind) for kind in schema.types)
    return chunks(), categorical, has_fractions


def _as_plain_values(column: Any) -> Any:
    """Lists and bytes have no CSV form. As text they can at least be dropped, or refused by name."""
    if pyarrow.types.is_nested(column.type) or "binary" in str(column.type) or hasattr(column.type, "extension_name"):
        return pyarrow.array(["" if value is None else repr(value) for value in column.to_pylist()])
    return column
