"""A reader's blocks of rows, joined within the memory limit."""

from collections.abc import Iterable, Iterator

from svmcv.data.dataset import Dataset, join_rows
from svmcv.formats.text import display_name, room, too_large

_LARGEST_BLOCK = 1 << 24


def join_blocks(blocks: Iterable[Dataset], path: str, memory: int, held: int = 0) -> Dataset:
    """All blocks as one dataset. `held` bytes of the memory are taken already."""

    def within_limit() -> Iterator[Dataset]:
        size = held
        for block in blocks:
            size += block.nbytes
            if size > room(memory):
                raise too_large(path, memory)
            yield block

    return join_rows(display_name(path), within_limit())


def gathered(blocks: Iterable[Dataset], rows: int, path: str, memory: int) -> Iterator[Dataset]:
    """Blocks of at least `rows` rows, unless those are huge."""
    pending: list[Dataset] = []
    for block in blocks:
        pending.append(block)
        if sum(map(len, pending)) >= rows or sum(part.nbytes for part in pending) > min(memory // 16, _LARGEST_BLOCK):
            yield join_blocks(pending, path, memory)
            pending.clear()
    if pending:
        yield join_blocks(pending, path, memory)
