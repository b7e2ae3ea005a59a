"""What the formats that are lines of text share: their line ends, their encoding, and rows turned into columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.errors import DataError
from svmcv.formats.tables.numbers import Notation
from svmcv.formats.tables.table import Cells

Decoder = Callable[[Sequence[bytes]], list[str]]
_CELLS_AT_ONCE = 20_000


def decoder(start: bytes) -> Decoder:
    """Turns cells of the file that has this start into texts, without the spaces around them.

    Each cell is decoded alone, so it is the same text wherever it stands, and in a pipe as in a file.
    """
    line_end = b"" if b"\n" in start or b"\r" not in start else b"\r"  # by which ftfy knows an old Mac's encoding

    def decode(cells: Sequence[bytes]) -> list[str]:
        if all(map(bytes.isascii, cells)):  # most tables never need ftfy, which is slow to load
            return list(map(str.strip, map(bytes.decode, cells)))
        from ftfy import guess_bytes

        return [guess_bytes(cell + line_end)[0].strip().strip("\ufeff\u200b") for cell in cells]

    return decode


def unified_lines(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The chunks with a line feed, and nothing else, at the end of every line."""
    for chunk in chunks:
        if b"\0" in chunk:
            raise DataError(f"{name}: it holds NUL bytes, so it is damaged or not text. Save it again as CSV.")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if chunk := chunk.removesuffix(b"\x1a"):
            yield chunk if chunk.endswith(b"\n") else chunk + b"\n"


def columns_of(
    rows: Sequence[Sequence[bytes]],
    numeric: Sequence[int],
    textual: Sequence[int],
    notation: Notation,
    decode: Decoder,
) -> tuple[Floats, dict[int, Cells]]:
    """A batch's numbers and texts, from rows of cells."""
    numbers = np.full((len(rows), len(numeric)), np.nan)
    as_texts = set(textual)
    candidates = [place for place, position in enumerate(numeric) if position not in as_texts]
    step = max(_CELLS_AT_ONCE // max(len(rows), 1), 1)
    # Many columns are read at once. If a cell among them is not plain, each half is tried alone.
    groups = [candidates[first : first + step] for first in range(0, len(candidates), step)]
    while groups:
        places = groups.pop()
        pick = itemgetter(*(numeric[place] for place in places))
        cells = list(chain.from_iterable(map(pick, rows)) if len(places) > 1 else map(pick, rows))
        if (values := notation.read_plain(cells)) is not None:
            numbers[:, places] = values.reshape(len(rows), len(places))
        elif len(places) == 1:
            as_texts.add(numeric[places[0]])
        else:
            groups += places[: len(places) // 2], places[len(places) // 2 :]
    return numbers, {position: Cells.of([row[position] for row in rows], decode) for position in as_texts}
