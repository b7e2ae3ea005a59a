"""The one reader of data files, whole or block by block."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from svmcv.dataset.faults import Fault
from svmcv.dataset.parser import Parser
from svmcv.dataset.rows import Dataset
from svmcv.dataset.text import display_name, read_chunks, room, too_large
from svmcv.errors import DataError

_COLUMNS = {
    "labels": np.float64,
    "qids": np.float64,
    "lines": np.int64,
    "sizes": np.int64,
    "indices": np.int32,
    "values": np.float64,
}


def read_dataset(
    path: str, memory: int, *, chunks: Sequence[str] | None = None, on_fault: Callable[[Fault], None] | None = None
) -> Dataset:
    """`chunks` is the file's text, for a caller that has read it already."""
    parser = Parser(display_name(path), on_fault=on_fault)
    blocks = parser.parse(read_chunks(path, memory) if chunks is None else chunks)
    data = join_blocks(blocks, path, memory, held=2 * sum(map(len, chunks or ())))
    return _without_count(data) if _stated_count(data) == len(data) - 1 else data


def read_blocks(path: str, memory: int, *, rows: int = 1, kernel_rows: bool = False) -> Iterator[Dataset]:
    """Blocks of at least `rows` rows, unless those are huge. The rows need no labels."""
    chunks = read_chunks(path, memory, cost=0)
    if kernel_rows:  # LIBSVM's README writes the serial number of a test row as a question mark
        chunks = (chunk.replace("0:?", "0:0") for chunk in chunks)
    blocks = _gathered(Parser(display_name(path), need_labels=False).parse(chunks), rows, path, memory)
    first = next(blocks)
    count, seen = _stated_count(first), len(first) - 1
    more = list(islice(blocks, 1 if count else 0))
    if not count or (count <= seen if more else count != seen):
        yield from chain([first], more, blocks)
        return
    # The rest of the file is not known yet, so the count is taken on trust and checked at the end.
    yield (first := _without_count(first))
    for block in chain(more, blocks):
        block.skipped, seen = first.skipped, seen + len(block)
        yield block
    if seen != count:
        raise DataError(
            f"{first.name}, line {first.skipped[-1]}: '{count:.0f}': this was skipped as a count of rows, but "
            f"{seen:,} follow. Remove the line or, if it is a row, add 1:0 to it."
        )


def _stated_count(data: Dataset) -> float | None:
    """A lone whole number on top is a row without features, unless it is no one's label and counts the rows."""
    lone = len(data) > 3 and not data.sizes[0] and data.labels[0] % 1 == 0 and data.labels[0] not in data.labels[1:]
    return float(data.labels[0]) if lone else None


def _without_count(data: Dataset) -> Dataset:
    data.skipped += (int(data.lines[0]),)
    return data.take(slice(1, None))


def _gathered(blocks: Iterable[Dataset], rows: int, path: str, memory: int) -> Iterator[Dataset]:
    pending: list[Dataset] = []
    for block in blocks:
        pending.append(block)
        if sum(map(len, pending)) >= rows or sum(part.nbytes for part in pending) > min(memory // 16, 1 << 24):
            yield join_blocks(pending, path, memory)
            pending.clear()
    if pending:
        yield join_blocks(pending, path, memory)


def join_blocks(blocks: Iterable[Dataset], path: str, memory: int, held: int = 0) -> Dataset:
    """`held` bytes of the memory are taken already."""
    # A bytearray grows in place, where concatenating at the end would need everything twice.
    buffers = {column: bytearray() for column in _COLUMNS}
    size, skipped = held, tuple[int, ...]()
    for block in blocks:
        size, skipped = size + block.nbytes, block.skipped
        if size > room(memory):
            raise too_large(path, memory)
        for column, buffer in buffers.items():
            buffer += np.ascontiguousarray(getattr(block, column), _COLUMNS[column]).data
    arrays = {column: np.frombuffer(buffer, _COLUMNS[column]) for column, buffer in buffers.items()}
    return Dataset(display_name(path), **arrays, skipped=skipped)
