"""Where rows come from. Every command reads them through here, whatever their format."""

from collections.abc import Iterator
from typing import NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.formats.svmlight import reader


class Source(NamedTuple):
    path: str


def read_rows(source: Source, memory: int) -> Dataset:
    """All rows, each with a label."""
    return reader.read_dataset(source.path, memory)


def read_new_rows(source: Source, memory: int, *, rows: int = 1, kernel_rows: bool = False) -> Iterator[Dataset]:
    """Rows to apply a model to, in blocks of at least `rows`. They need no labels."""
    return reader.read_blocks(source.path, memory, rows=rows, kernel_rows=kernel_rows)
