"""What every format of table provides: names, the types that it declares, and batches of rows column by column."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.data.schema import Schema
from svmcv.errors import DataError, UsageError
from svmcv.formats.fault import Fault
from svmcv.formats.outputs import is_occupied
from svmcv.formats.source import Source
from svmcv.formats.tables.numbers import Notation
from svmcv.formats.text import archive_of, display_name, is_pipe, read_bytes, room, too_large

MAX_COLUMNS = 100_000
LABEL_NAMES = ("label", "class", "target", "y")
_FORMAT_OPTIONS = ("sheet", "delimiter", "encoding", "header")

Value = TypeVar("Value", bound=Hashable)


class Declared(Enum):
    """What a file itself says about a column."""

    NOTHING = auto()
    NUMBER = auto()
    DATE = auto()
    CATEGORY = auto()
    STRING = auto()  # 02134 is no number there, and NA is not missing
    NESTED = auto()  # lists or records


class Cells(NamedTuple):
    """A column's cells, as its distinct texts and which of them each row has. An empty cell has the text ""."""

    distinct: list[str]
    places: Ints

    @classmethod
    def of(cls, values: Sequence[Value], texts_of: Callable[[list[Value]], list[str]]) -> "Cells":
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
        return cls(texts_of(list(places)), np.fromiter(map(places.__getitem__, values), np.int32, len(values)))


class RowBatch(NamedTuple):
    """Consecutive rows. Columns go by their positions, from 0."""

    lines: Ints  # where each row starts
    last_lines: Ints
    numbers: Floats  # a column for each that was asked for as numbers; a date is in seconds
    texts: dict[int, Cells]  # those that were asked for as texts, and those whose cells are not all plain numbers
    faults: Sequence[Fault] = ()  # of the lines between them that are no rows
    blanks: Sequence[int] = ()  # the lines of rows that have only empty cells, which only a model is given


class Input:
    """A file that has been opened. Rows to learn from can be read again and again, and rows for a `model` once."""

    def __init__(self, source: Source, memory: int, model: Schema | None, chunks: Iterator[bytes]) -> None:
        self.source, self.memory, self.model = source, memory, model
        self.is_live = model is not None and is_pipe(source.path)
        self._unread = [chunks]
        self._held = list(chunks) if model is None and not is_occupied(source.path) else None

    @property
    def held_bytes(self) -> int:
        return sum(map(len, self._held or ()))

    def require_room(self, size: int) -> None:
        if size > room(self.memory):
            raise too_large(self.source.path, self.memory)

    def chunks(self) -> Iterator[bytes]:
        if self._held is not None:
            return iter(self._held)
        if self._unread:
            return self._unread.pop()
        return read_bytes(self.source.path, self.memory, encoding=self.source.encoding)

    def seekable(self) -> str | io.BytesIO:
        """The file's path or content, for a format that has its index at the end. A pipe or archive is read whole."""
        if is_occupied(self.source.path) and not archive_of(self.source.path):
            return self.source.path
        content = io.BytesIO()
        for chunk in self.chunks():
            content.write(chunk)
            self.require_room(content.tell())
        return content


class Table(ABC):
    """An open table. A new format is a module with a subclass, which it calls TABLE, and a signature in sniff.py."""

    title: ClassVar[str]  # for messages
    options: ClassVar[tuple[str, ...]] = ()  # those of _FORMAT_OPTIONS that it takes

    names: list[str]  # empty where a column has none, and its position if there is no header
    declared: list[Declared]
    has_header = True
    header_lines: range | None = None  # if the file has lines, which can be copied
    skipped: tuple[int, ...] = ()  # the lines that are no rows, as far as they have been read
    sample: Sequence[Sequence[str]] = ()  # the first rows, as far as they are text
    index: frozenset[int] = frozenset()  # the columns that the file declares to name its rows
    default_label: int | None = None
    decimal_mark: str | None = None  # where the file's own types have settled it
    points_may_group = False  # 1.234 may be a thousand, as it is where semicolons part the cells

    def __init__(self, opened: Input) -> None:
        self.input = opened
        self.name = display_name(opened.source.path)
        for field in _FORMAT_OPTIONS:
            if (value := getattr(opened.source, field)) is not None and field not in self.options:
                option = f"--no-{field}" if value is False else f"--{field}"
                raise UsageError(f"{option} does not apply to {self.name}, which is {self.title}.")

    def set_columns(self, names: Sequence[str], declared: Mapping[int, Declared] | None = None) -> None:
        if len(names) > MAX_COLUMNS:
            raise DataError(f"{self.name}: {len(names):,} columns are past the limit of {MAX_COLUMNS:,}.")
        self.names = [" ".join(name.split()) for name in names]
        self.declared = [(declared or {}).get(position, Declared.NOTHING) for position in range(len(names))]

    def lacks_rows(self) -> DataError:
        return DataError(f"{self.name}: the table has a header but no rows.")

    @abstractmethod
    def batches(self, numeric: Sequence[int], textual: Sequence[int], notation: Notation) -> Iterator[RowBatch]:
        """All rows, with only these columns. A column may be in both lists, and a batch may have no rows.

        A `numeric` one is declared to hold numbers or dates, or declares nothing.
        """
