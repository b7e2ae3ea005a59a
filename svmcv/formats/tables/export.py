"""A table that has no lines of its own to copy, as CSV."""

import csv
import io
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.formats.tables.numbers import Notation
from svmcv.formats.tables.table import Table
from svmcv.formats.text import unify_line_ends
from svmcv.words import without_formula


def as_csv(table: Table, ids: Collection[str]) -> tuple[list[str], range, Ints, Ints]:
    """Chunks of text, the header's lines in it, and each row's first and last line. No cell becomes a formula."""
    positions = range(len(table.names))
    # CSV has no index, so such a column needs a name by which it is still taken for an id.
    unmarked = {at for at in table.index if table.names[at] in ids and not table.names[at].startswith("__")}
    names = [_cell(f"{name} id" if at in unmarked else name) for at, name in enumerate(table.names)]
    chunks = [_lines([names])] if table.has_header else []
    header = range(1, 1 + len(chunks))
    heights, size = [], 0
    for batch in table.batches([], positions, Notation()):
        columns = [(list(map(_cell, batch.texts[at].distinct)), batch.texts[at].places) for at in positions]
        heights.append(
            1 + sum(np.array([text.count("\n") for text in texts], int)[places] for texts, places in columns)
        )
        size += sum(int(np.array(list(map(len, texts)), int)[places].sum()) for texts, places in columns)
        table.input.require_room(2 * size)
        chunks.append(_lines(zip(*(np.array(texts, object)[places] for texts, places in columns), strict=True)))
    last_lines = len(header) + np.cumsum(np.concatenate(heights))
    return chunks, header, last_lines - np.concatenate(heights) + 1, last_lines


def _cell(text: str) -> str:
    return without_formula(unify_line_ends(text))


def _lines(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
