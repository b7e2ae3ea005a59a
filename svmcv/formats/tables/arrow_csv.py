"""The quick way through a block of delimited text: Arrow's parser, which takes only blocks without any oddity.

It gives what records.py and delimited.py give for the same block, only sooner.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.formats.tables.lines import Decoder
from svmcv.formats.tables.numbers import Notation
from svmcv.formats.tables.table import Cells

_QUOTE, _LINE_FEED = b'"\n'
_NO_MARK = "\x01"


def record_ends(text: bytes, delimiter: str) -> tuple[Ints, int] | None:
    """The last line of each whole record, from 0, and the length of their text. None if any quote is out of place."""
    signs = np.frombuffer(text, np.uint8)
    if b'"' not in text:
        return np.arange(np.count_nonzero(signs == _LINE_FEED)), len(text)
    quotes, feeds = np.flatnonzero(signs == _QUOTE), np.flatnonzero(signs == _LINE_FEED)
    # Before the text's first quote stands its last sign, which is a line feed.
    neighbours = signs[quotes[::2] - 1].tobytes() + signs[quotes[1::2] + 1].tobytes()
    if neighbours.translate(None, f'"\n{delimiter}'.encode()) or b"\\" in signs[quotes - 1].tobytes():
        return None
    ends = np.flatnonzero(np.searchsorted(quotes, feeds) % 2 == 0)
    if not len(ends) or (delimiter == "\t" and len(ends) < len(feeds)):
        return None
    return ends, int(feeds[ends[-1]]) + 1


def parse_block(
    text: bytes,
    delimiter: str,
    width: int,
    numeric: Sequence[int],
    textual: Sequence[int],
    notation: Notation,
    decode: Decoder,
) -> tuple[Floats, dict[int, Cells]] | None:
    """A block's numbers and texts, or None if a row is ragged or may be blank, or a number is not plain.

    A column in both lists gives only texts.
    """
    import pyarrow
    import pyarrow.csv

    names = list(map(str, range(width)))
    types = dict.fromkeys((names[position] for position in numeric), pyarrow.float64())
    types |= dict.fromkeys((names[position] for position in textual), pyarrow.dictionary("int32", "binary"))
    try:
        table = pyarrow.csv.read_csv(
            pyarrow.py_buffer(text),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[spelling for word in notation.missing for spelling in (word, f" {word}")],
                decimal_point=notation.mark or _NO_MARK,
            ),
        )
    except pyarrow.ArrowInvalid:
        return None
    [batch] = table.combine_chunks().to_batches()
    texts = {position: _as_cells(batch.column(names[position]), decode) for position in textual}
    plain = [names[position] for position in numeric if position not in texts]
    numbers = as_matrix(batch.select(plain)) if plain else np.zeros((len(batch), 0))
    if np.isinf(numbers).any() or _has_empty_row(numbers, texts):
        return None
    if len(plain) < len(numeric):
        numbers, found = np.full((len(batch), len(numeric)), np.nan), numbers
        numbers[:, [position not in texts for position in numeric]] = found
    return numbers, texts


def as_matrix(batch: Any) -> Floats:
    """An Arrow batch of numbers, with NaN for null. Arrow's other ways to numpy load pandas if that is installed."""
    return np.asarray(batch.to_tensor(null_to_nan=True, row_major=True).to_numpy(), np.float64)


def _as_cells(array: Any, decode: Decoder) -> Cells:
    return Cells(decode(array.dictionary.to_pylist()), np.from_dlpack(array.indices).view(np.int32))


def _has_empty_row(numbers: Floats, texts: dict[int, Cells]) -> bool:
    suspects = np.flatnonzero(np.isnan(numbers[:, :1]).all(axis=1))
    suspects = suspects[np.isnan(numbers[suspects]).all(axis=1)]
    for distinct, places in texts.values():
        if len(suspects):
            suspects = suspects[np.array([not text for text in distinct])[places[suspects]]]
    return bool(len(suspects))
