"""`split`: the job of subset.py. It writes a file's rows in two parts, copied as they were written."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.data.labels import look_like_classes
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import DataError, UsageError
from svmcv.formats.groups import read_groups
from svmcv.formats.outputs import is_occupied, occupied, write_files
from svmcv.formats.source import Source
from svmcv.formats.svmlight.reader import read_dataset
from svmcv.formats.text import read_chunks
from svmcv.notes.data import about_groups, skipped_lines
from svmcv.notes.note import Note
from svmcv.settings import Resampling
from svmcv.splits.splitter import Splitter


class SplitRequest(NamedTuple):
    source: Source
    resampling: Resampling
    train: str | None = None
    test: str | None = None
    force: bool = False
    memory: int | None = None


class SplitResult(NamedTuple):
    train_rows: int
    test_rows: int
    stratified: bool
    notes: tuple[Note, ...]


def split_file(request: SplitRequest) -> SplitResult:
    """On classes, these are the rows of `cv --holdout` with the same share and seed."""
    path, resampling, memory = request.source.path, request.resampling, local_machine(None, request.memory).memory
    chunks = list(read_chunks(path, memory))
    data = read_dataset(path, memory, chunks=chunks)
    for option, output in (("--train", request.train), ("--test", request.test)):
        if output and is_occupied(output):
            _protect(option, output, path, chunks, memory, force=request.force)
    groups = read_groups(resampling.groups, data, memory) if resampling.groups else None
    # Stratifying quantities would keep the rare ones from the test rows.
    stratified = look_like_classes(data) and groups is None and resampling.shuffle
    [split] = Splitter(data, groups, stratified).partitions(resampling)
    train, test = split.train(0), split.test(0)
    parts = {
        out: _copy(chunks, data.lines[rows]) for out, rows in ((request.train, train), (request.test, test)) if out
    }
    # Files before stdout, so that a closed pipe cannot lose them.
    write_files({output: text for output, text in parts.items() if output != "-"})
    write_files({output: text for output, text in parts.items() if output == "-"})
    notes = (*skipped_lines(data), *about_groups(data, resampling.groups, groups))
    return SplitResult(len(train), len(test), stratified, notes)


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
