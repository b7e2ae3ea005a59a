"""The job of subset.py: a file's rows in two parts, copied as they were written."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.dataset.reader import read_dataset
from svmcv.dataset.rows import Ints
from svmcv.dataset.splits import read_groups
from svmcv.dataset.text import read_chunks
from svmcv.errors import DataError, UsageError
from svmcv.outputs import is_occupied, occupied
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


def split_file(
    path: str, resampling: Resampling, outputs: Mapping[str, str], memory: int, *, force: bool
) -> SplitResult:
    """On classes, these are the rows of `cv --holdout` with the same share and seed."""
    chunks = list(read_chunks(path, memory))
    data = read_dataset(path, memory, chunks=chunks)
    for option, output in outputs.items():
        if is_occupied(output):
            _protect(option, output, path, chunks, memory, force=force)
    groups = read_groups(resampling.groups, data, memory) if resampling.groups else None
    # Whole numbers that seldom repeat are quantities, and stratifying would keep the rare ones from the test rows.
    has_classes = not len(data.not_classes) and len(data.classes) <= max(2, len(data) / 4)
    stratified = has_classes and groups is None and resampling.shuffle
    [split] = Splitter(data, groups, stratified).partitions(resampling)
    train, test = (Part(len(rows), _copy(chunks, data.lines[rows])) for rows in (split.train(0), split.test(0)))
    return SplitResult(train, test, stratified, list(notes.skipped_lines(data)))


def _protect(option: str, output: str, source: str, chunks: Sequence[str], memory: int, *, force: bool) -> None:
    """Refuse to replace `output`, unless its lines live on in the data's file, as those of an earlier split do."""

    def hashes(text: Iterable[str]) -> Ints:
        return np.fromiter((hash(line) for chunk in text for line in chunk.splitlines()), np.int64)

    piped = not is_occupied(source)
    if force and not piped:
        return
    try:
        old, data = hashes(read_chunks(output, memory)), hashes(chunks)
    except DataError:  # it is no text, or far larger than the data
        old, data = np.zeros(1, np.int64), np.zeros(0, np.int64)
    if piped and np.array_equal(old, data):
        raise UsageError(
            f"{option} {output}: that file holds the very rows that were piped in, and not even --force replaces an "
            "input. Choose another name."
        )
    if not force and (piped or not np.isin(old, data).all()):
        raise occupied(option, output, "may hold the only copy of its lines")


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
