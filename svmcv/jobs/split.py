"""`split`: the job of subset.py. It writes a file's rows in two parts, copied as they were written."""

import codecs
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Ints, spans
from svmcv.data.labels import look_like_classes
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import DataError, UsageError
from svmcv.formats.groups import COPIES
from svmcv.formats.outputs import is_occupied, occupied, write_files
from svmcv.formats.rows import open_rows, read_svmlight
from svmcv.formats.source import Source
from svmcv.formats.svmlight.reader import only_labels
from svmcv.formats.text import as_strings, read_bytes
from svmcv.notes.data import about_groups, about_reading, types_lost
from svmcv.notes.note import Note
from svmcv.splits.options import SplitOptions
from svmcv.study.study import make_splitter


class SplitRequest(NamedTuple):
    source: Source
    resampling: SplitOptions
    train: str | None = None
    test: str | None = None
    force: bool = False
    memory: int | None = None


class SplitResult(NamedTuple):
    train_rows: int
    test_rows: int
    stratified: bool
    notes: tuple[Note, ...]


class _Text(NamedTuple):
    """A file as it was written, and where its rows stand in it."""

    chunks: list[str]
    header: range
    first_lines: Ints  # of each row
    last_lines: Ints
    retyped: Sequence[str] = ()  # the columns that lose their declared types in this text

    def part(self, rows: Ints, encoding: str | None) -> Iterable[str | bytes]:
        """The header and these rows, which ascend. They keep an `encoding` that was named, so that it still holds."""
        lines = spans(self.first_lines[rows], 1 + self.last_lines[rows] - self.first_lines[rows])
        text = _copy(self.chunks, np.concatenate((np.array(self.header, np.int64), lines)))
        return codecs.iterencode(text, encoding) if encoding else text


def split_file(request: SplitRequest) -> SplitResult:
    """Write training and test rows. On classes they are those of `cv --holdout` with that share and seed."""
    resampling = request.resampling
    memory = local_machine(None, request.memory).memory
    data, text = _read(request.source, memory)
    for option, output in (("--train", request.train), ("--test", request.test)):
        if output and is_occupied(output):
            _protect(option, output, request.source, text.chunks, memory, force=request.force)
    # Stratifying quantities would keep the rare ones from the test rows. Unlabelled rows are a stratum of their own.
    strata = replace(data, labels=np.nan_to_num(data.labels, nan=np.nanmin(data.labels, initial=0) - 1))
    if resampling.stratify and not look_like_classes(strata):
        raise UsageError("--stratify applies only to classes.")
    is_free = resampling.shuffle and not resampling.time and (not resampling.groups or resampling.stratify)
    stratified = is_free and look_like_classes(strata)
    splitter = make_splitter(strata, resampling, memory, stratified=stratified)
    [split] = splitter.partitions(resampling)
    train, test = np.sort(split.train(0)), np.sort(split.test(0))
    outputs = (request.train, train), (request.test, test)
    parts = {output: text.part(rows, request.source.encoding) for output, rows in outputs if output}
    # Files before stdout, so that a closed pipe cannot lose them.
    write_files({output: lines for output, lines in parts.items() if output != "-"})
    write_files({output: lines for output, lines in parts.items() if output == "-"})
    notes = (*about_reading(data), *about_groups(data, resampling.groups, splitter.groups))
    if text.retyped:
        notes = (*notes, types_lost(text.retyped))
    return SplitResult(len(train), len(test), stratified, notes)


def _read(source: Source, memory: int) -> tuple[Dataset, _Text]:
    opened = open_rows(source, memory)
    if isinstance(opened, Iterator):
        chunks = list(opened)
        # The first chunk shows whether this is an svmlight file at all. Of the others, a split needs only the labels.
        needed = iter(chunks) if source.groups == COPIES else chain(chunks[:1], map(only_labels, chunks[1:]))
        data = read_svmlight(needed, source.path, memory, held=2 * sum(map(len, chunks)))
        return data, _Text(chunks, range(0), data.lines, data.lines)
    from svmcv.formats.tables.export import as_csv
    from svmcv.formats.tables.reader import read_table

    data, _, last_lines = read_table(opened, features=source.groups == COPIES)
    if opened.header_lines is None:
        return data, _Text(*as_csv(opened, data.remarks.ids))
    return data, _Text(list(as_strings(opened.input.chunks())), opened.header_lines, data.lines, last_lines)


def _protect(option: str, output: str, source: Source, chunks: Sequence[str], memory: int, *, force: bool) -> None:
    """Refuse to replace `output`, unless its lines live on in the data's file, as those of an earlier split do."""

    def hashes(text: Iterable[str]) -> Ints:
        return np.fromiter((hash(line) for chunk in text for line in chunk.splitlines()), np.int64)

    piped = not is_occupied(source.path)
    if force and not piped:
        return
    try:
        old = hashes(as_strings(read_bytes(output, memory, encoding=source.encoding)))
        data = hashes(chunks)
    except DataError:  # it is no text, or far larger than the data
        old = np.zeros(1, np.int64)
        data = np.zeros(0, np.int64)
    if piped and np.array_equal(old, data):
        raise UsageError(
            f"{option} {output}: that file holds the very rows that were piped in, and not even --force replaces an "
            "input. Choose another name."
        )
    if not force and (piped or not np.isin(old, data).all()):
        raise occupied(option, output, "may hold the only copy of its lines")


def _copy(chunks: Sequence[str], numbers: Ints) -> Iterator[str]:
    """The lines with these ascending numbers, which count from 1."""
    first = 1
    for chunk in filter(None, chunks):
        lines = io.StringIO(chunk, newline="").readlines()
        if not lines[-1].endswith(("\n", "\r")):
            lines[-1] += "\n"
        begin, end = np.searchsorted(numbers, [first, first + len(lines)])
        yield "".join(map(lines.__getitem__, (numbers[begin:end] - first).tolist()))
        first += len(lines)
