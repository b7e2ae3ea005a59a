"""Small tables for the tests, and what svmcv reads from them."""

import csv
import io

import numpy as np

from svmcv.formats.rows import read_rows
from svmcv.formats.source import Source
from tests.samples import MEMORY, write


def csv_of(delimiter=",", **columns):
    text = io.StringIO()
    rows = zip(*columns.values(), strict=True)
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([list(columns), *rows])
    return text.getvalue()


def labelled(delimiter=",", **columns):
    """The columns, and labels a and b in turn."""
    rows = len(next(iter(columns.values())))
    return csv_of(delimiter, **columns, label=["ab"[row % 2] for row in range(rows)])


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows).round(2).tolist()


def read(folder, content, memory=MEMORY, **options):
    return read_rows(Source(str(write(folder / "table", content)), **options), memory)


def cells_of(data):
    """Each feature by its name: its numbers, or its categories or texts, with None for a missing value."""

    def cell(column, value):
        if np.isnan(value):
            return None
        if column.corpus:
            return column.corpus.texts[value]
        return column.categories[int(value)] if column.categories else value

    columns = zip(data.schema.columns, data.table.T.tolist(), strict=True)
    return {column.name: [cell(column, value) for value in values] for column, values in columns}


def types_of(data):
    return {column.name: column.type for column in data.schema.columns}
