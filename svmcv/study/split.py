"""The job of subset.py: a file's rows in two parts, copied as they were written."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.dataset.reader import read_dataset
from svmcv.dataset.rows import Ints
from svmcv.dataset.splits import read_groups
from svmcv.dataset.text import read_chunks
from svmcv.errors import UsageError
from svmcv.outputs import is_occupied
from svmcv.settings import Resampling
from svmcv.study import notes
from svmcv.study.notes import Note
from svmcv.study.resample import Splitter


class Part(NamedTuple):
    rows: int
    text: Iterator[str]


class SplitResult(NamedTuple):
    train: Part
    test: Part
    stratified: bool
    notes: Sequence[Note]


def split_file(path: str, resampling: Resampling, outputs: Iterable[str], memory: int) -> SplitResult:
    """On classes, these are the rows of `cv --holdout` with the same share and seed."""
    chunks = list(read_chunks(path, memory))
    data = read_dataset(path, memory, chunks=chunks)
    for output in filter(is_occupied, outputs):
        _require_copies(output, chunks, memory)
    groups = read_groups(resampling.groups, data, memory) if resampling.groups else None
    # Whole numbers that seldom repeat are quantities, and stratifying would keep the rare ones from the test rows.
    has_classes = not len(data.not_classes) and len(data.classes) <= max(2, len(data) / 4)
    stratified = has_classes and groups is None and resampling.shuffle
    [split] = Splitter(data, groups, stratified).partitions(resampling)
    train, test = (Part(len(rows), _copy(chunks, data.lines[rows])) for rows in (split.train(0), split.test(0)))
    return SplitResult(train, test, stratified, list(notes.skipped_lines(data)))


def _require_copies(path: str, chunks: Sequence[str], memory: int) -> None:
    """An earlier split of the same rows may be replaced, since nothing is lost with it."""

    def hashes(text: Iterable[str]) -> Ints:
        return np.fromiter((hash(line) for chunk in text for line in chunk.splitlines()), np.int64)

    if not np.isin(hashes(read_chunks(path, memory)), hashes(chunks)).all():
        raise UsageError(f"{path} exists and holds other lines than the data's. Delete it, or choose another name.")


def _copy(chunks: Sequence[str], numbers: Ints) -> Iterator[str]:
    """The lines with these ascending numbers."""
    first = 1
    for chunk in chunks:
        lines = io.StringIO(chunk, newline="").readlines()
        if not lines[-1].endswith(("\n", "\r")):
            lines[-1] += "\n"
        begin, end = np.searchsorted(numbers, [first, first + len(lines)])
        yield "".join([lines[number - first] for number in numbers[begin:end].tolist()])
        first += len(lines)
