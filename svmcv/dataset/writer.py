"""Rows as svmlight text, spelled as LIBSVM's programs spell them."""

from collections.abc import Iterable, Iterator

import numpy as np

from svmcv.dataset.rows import Dataset


def format_rows(data: Dataset, digits: int, heads: Iterable[str] | None = None) -> Iterator[str]:
    """Each line is a head (by default the label and qid) and the entries, with `digits` significant digits."""
    row_heads, entry = iter(_labels(data) if heads is None else heads), f"%d:%.{digits}g "
    for block in data.blocks(1 << 16):
        template = "".join([f"{next(row_heads)}{entry * size}\n" for size in block.sizes.tolist()])
        pairs: list[float] = [0] * (2 * len(block.values))
        pairs[::2], pairs[1::2] = block.indices.tolist(), block.values.tolist()
        yield template % tuple(pairs)


def _labels(data: Dataset) -> Iterator[str]:
    for label, qid in np.column_stack((data.labels, data.qids)).tolist():
        yield (f"{label:.17g} " if label == label else "") + (f"qid:{qid:.17g} " if qid == qid else "")
