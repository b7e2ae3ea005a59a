"""Rows as svmlight text, spelled as LIBSVM's programs spell them."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Dataset


def format_rows(data: Dataset, digits: int, heads: Iterable[str] | None = None) -> Iterator[str]:
    """The rows as text: a head (by default the label and qid), and entries of `digits` significant digits."""
    row_heads = iter(_heads(data) if heads is None else heads)
    for block in data.blocks(1 << 16):
        # Each row takes two slots for each entry, one for its head and one for its end.
        words = np.full(2 * (len(block.values) + len(block)), "\n", object)
        words[2 * (block.starts[:-1] + np.arange(len(block)))] = list(islice(row_heads, len(block)))
        slots = 2 * (np.arange(len(block.values)) + block.owners()) + 1
        words[slots], words[slots + 1] = _spelled(block.indices, "%d:"), _spelled(block.values, f"%.{digits}g ")
        yield "".join(words.tolist())


def _spelled(numbers: NDArray[Any], form: str) -> NDArray[Any]:
    """Formatting is the slow step, so each distinct number is formatted once."""
    bits, places = np.unique(numbers.view(f"i{numbers.itemsize}"), return_inverse=True)
    texts = (f"{form}|" * len(bits) % tuple(bits.view(numbers.dtype).tolist())).split("|")
    return np.array(texts, object)[places]


def _heads(data: Dataset) -> Iterator[str]:
    """What comes before each row's entries. It is never empty on a row without any: a blank line is no row."""
    ids = [""] * len(data) if data.ids is None else data.ids.tolist()
    for label, qid, name, size in zip(
        data.labels.tolist(), data.group_codes.tolist(), ids, data.sizes.tolist(), strict=True
    ):
        words = [name] if name else [] if math.isnan(label) else [f"{label:.17g}"]
        if not math.isnan(qid):
            words.append(f"qid:{qid:.17g}")
        if not size and math.isnan(label):
            words.append("1:0")
        yield "".join(f"{word} " for word in words)
