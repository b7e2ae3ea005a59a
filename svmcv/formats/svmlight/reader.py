"""The one reader of svmlight files. It yields blocks of rows, which a caller that needs them all joins."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from svmcv.data.dataset import Dataset
from svmcv.errors import DataError
from svmcv.formats.fault import Fault
from svmcv.formats.svmlight.parser import Parser
from svmcv.formats.text import room, unify_line_ends

_FEWEST_COUNTED = 4  # a smaller number on top is too likely to be a label


def svmlight_blocks(
    chunks: Iterable[str],
    name: str,
    memory: int,
    *,
    need_labels: bool = True,
    on_fault: Callable[[Fault], None] | None = None,
) -> Iterator[Dataset]:
    """The rows in these chunks of text, without a first line that only counts them.

    A lone number on top is a row of zeros, unless exactly that many rows follow. Until that is known, the blocks
    are held back.
    """
    parser = Parser(name, need_labels=need_labels, on_fault=on_fault)
    blocks = filter(len, parser.parse(chunks))
    first = next(blocks, None)
    if first is None:
        return
    number = first.labels[0]
    line = int(first.lines[0])
    held = [first]
    if not first.sizes[0] and number % 1 == 0 and number >= _FEWEST_COUNTED:
        size = first.nbytes
        while parser.rows_seen - 1 <= number and (block := next(blocks, None)) is not None:
            held.append(block)
            if (size := size + block.nbytes) > room(memory):
                raise _count_or_row(first)
        if parser.rows_seen - 1 == number:
            held[0] = first.take(slice(1, None))
            if any(number in block.labels for block in held):
                raise _count_or_row(first)
            held = [replace(block, skipped=(*block.skipped, line)) for block in held if len(block)]
    held.reverse()
    yield from chain((held.pop() for _ in range(len(held))), blocks)


def only_labels(chunk: str) -> str:
    """The same lines without their entries, which take most of the time to read."""
    text = unify_line_ends(chunk)
    heads = re.findall(r"([^\S\n]*\S*(?:[^\S\n]+qid:[^\S\n]*\S+)?).*\n", text if text.endswith("\n") else f"{text}\n")
    return "\n".join(heads) + "\n"


def _count_or_row(first: Dataset) -> DataError:
    return DataError(
        f"{first.name}, line {first.lines[0]}: '{first.labels[0]:.0f}': this could be a count of the rows, or a row "
        "of zeros. Start the line with #, or add 1:0 to it."
    )
