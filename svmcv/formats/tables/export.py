"""A table that has no lines of its own to copy, as CSV."""

import csv
import io
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.formats.tables.numbers import MISSING, Notation, is_bare_number
from svmcv.formats.tables.roles import ColumnNames
from svmcv.formats.tables.table import Declared, Table
from svmcv.formats.text import unify_line_ends
from svmcv.words import without_formula


class Csv(NamedTuple):
    chunks: list[str]
    header: range  # its lines
    first_lines: Ints  # of each row
    last_lines: Ints
    retyped: list[str]  # the columns whose strings or categories CSV would turn into numbers or missing values


def as_csv(table: Table, ids: Collection[str]) -> Csv:
    """The whole table, in which `ids` are still taken for ids. No cell becomes a formula."""
    positions = range(len(table.names))
    # CSV has no index, so such a column needs a name by which it is still taken for an id.
    unmarked = {at for at in table.index if table.names[at] in ids and not table.names[at].startswith("__")}
    names = [_cell(f"{name} id" if at in unmarked else name) for at, name in enumerate(table.names)]
    chunks = [_lines([names])] if table.has_header else []
    header = range(1, 1 + len(chunks))
    heights, size = [], 0
    strings = {at for at in positions if table.declared[at] in (Declared.STRING, Declared.CATEGORY)}
    strings.difference_update(ColumnNames(table).ids_among(positions))
    like_numbers, like_missing, filled = set(strings), set[int](), set[int]()
    for batch in table.batches([], positions, Notation()):
        values = {at: set(batch.texts[at].distinct) - {""} for at in strings}
        like_numbers = {at for at in like_numbers if all(map(is_bare_number, values[at]))}
        like_missing.update(at for at in strings if values[at] & MISSING)
        filled.update(at for at in strings if values[at])
        columns = [(list(map(_cell, batch.texts[at].distinct)), batch.texts[at].places) for at in positions]
        heights.append(
            1 + sum(np.array([text.count("\n") for text in texts], int)[places] for texts, places in columns)
        )
        size += sum(int(np.array(list(map(len, texts)), int)[places].sum()) for texts, places in columns)
        table.input.require_room(2 * size)
        chunks.append(_lines(zip(*(np.array(texts, object)[places] for texts, places in columns), strict=True)))
    last_lines = len(header) + np.cumsum(np.concatenate(heights))
    retyped = [table.names[at] for at in sorted((like_numbers & filled) | like_missing)]
    return Csv(chunks, header, last_lines - np.concatenate(heights) + 1, last_lines, retyped)


def _cell(text: str) -> str:
    return without_formula(unify_line_ends(text))


def _lines(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
