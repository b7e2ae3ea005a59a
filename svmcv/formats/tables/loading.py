"""A table's columns, read whole and within the memory limit, so that each decision can rest on all of their cells."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.data.schema import ColumnType
from svmcv.formats.fault import Fault
from svmcv.formats.source import DECIMAL_MARKS
from svmcv.formats.tables.columns import TextColumn, majority
from svmcv.formats.tables.numbers import MARKS, MISSING, Notation, is_missing_number, read_amount
from svmcv.formats.tables.table import Cells, Declared, Table

# The bytes that are needed in the end, with all that is made from them.
_ROW_BYTES, _CELL_BYTES, _TEXT_BYTES, _TEXT_COLUMN_BYTES = 40, 12, 250, 2000
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 10, 200


class NumberPlan(NamedTuple):
    numeric: list[int]  # the columns that are worth asking for as numbers; a wrong guess costs only time
    notation: Notation
    mark: str | None  # the decimal mark, if it is settled


def plain_type(declared: Declared) -> ColumnType:
    """The type of a column that comes among a batch's numbers."""
    return ColumnType.DATE if declared is Declared.DATE else ColumnType.NUMBER


def plan_numbers(table: Table, positions: Sequence[int]) -> NumberPlan:
    """What the options, the declared types and the first rows say about the numbers in these columns.

    A later cell that proves the other mark is a fault, as this mark's cells would be if that one came first.
    """
    votes, words = [], set[str]()
    for position in positions[:_SAMPLE_COLUMNS] if table.sample else ():
        column = first_cells(table, position)
        has_words = any(not (read_amount(text) or is_missing_number(text)) for text in column.distinct[:_SAMPLE_ROWS])
        if column.present.any() and not has_words:
            votes.append(column.numbers.votes(column.counts))
            words.update(filter(is_missing_number, column.distinct))
    mark = table.decimal_mark or DECIMAL_MARKS.get(table.input.source.decimal or "") or majority(votes, MARKS)
    # While the mark is open, a point is plain; but not where it may mark thousands.
    notation = Notation(mark or (None if table.points_may_group else "."), MISSING | words)

    sample = table.sample[: _SAMPLE_ROWS if len(positions) <= _SAMPLE_COLUMNS else 2]

    def looks_plain(position: int) -> bool:
        if table.declared[position] is not Declared.NOTHING:
            return table.declared[position] in (Declared.NUMBER, Declared.DATE)
        return all(notation.is_plain(row[position]) for row in sample)

    return NumberPlan(list(filter(looks_plain, positions)), notation, mark)


def first_cells(table: Table, position: int) -> TextColumn:
    cells = Cells.of([row[position] for row in table.sample], list)
    return TextColumn("", cells, Declared.NOTHING, cells.places, lambda _: None)


class WholeColumns:
    """The columns in use, read to the end. Each is plain numbers in every row, or else in `texts`."""

    def __init__(
        self, table: Table, plan: NumberPlan, textual: Sequence[int], on_fault: Callable[[Fault], None]
    ) -> None:
        numeric, self._notation, _ = plan
        self._table = table
        self._places = {position: place for place, position in enumerate(numeric)}
        self._numbers = list[Floats]()
        self._size = table.input.held_bytes
        lines, last_lines, texts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], _Texts()
        for batch in table.batches(numeric, textual, self._notation):
            for found in batch.faults:
                on_fault(found)
            lines.append(batch.lines)
            last_lines.append(batch.last_lines)
            self._numbers.append(batch.numbers)
            self._grow(len(batch.lines) * (_ROW_BYTES + _CELL_BYTES * (len(numeric) + len(textual))))
            self._grow(texts.add(batch.texts))
        self.lines: Ints = np.concatenate(lines)
        self.last_lines: Ints = np.concatenate(last_lines)
        found_texts = texts.joined()
        self.texts = {
            position: cells for position, cells in found_texts.items() if len(cells.places) == len(self.lines)
        }
        self.read_as_texts(list(found_texts))

    def _grow(self, size: int) -> None:
        self._size += size
        self._table.input.require_room(self._size)

    def read_as_texts(self, positions: Sequence[int]) -> None:
        """Read the table once more, if any of these columns is not among the texts yet."""
        if wanted := [position for position in positions if position not in self.texts]:
            texts = _Texts()
            for batch in self._table.batches([], wanted, self._notation):
                self._grow(texts.add(batch.texts))
            self.texts |= texts.joined()

    def numbers(self, position: int) -> Floats:
        return np.concatenate([part[:, self._places[position]] for part in self._numbers])

    def take_table(self, positions: Sequence[int], values: Mapping[int, Floats]) -> Floats:
        """Put these columns side by side, and use up their numbers. `values` has those of the distinct texts."""
        table = np.empty((len(self.lines), len(positions)))
        columns = {position: place for place, position in enumerate(positions)}
        first = 0
        self._numbers.reverse()
        while self._numbers:
            rows = slice(first, first := first + len(self._numbers[-1]))
            texts = ((at, distinct.take(self.texts[at].places[rows])) for at, distinct in values.items())
            fill_table(table[rows], columns, self._places, self._numbers.pop(), texts)
        return table


def fill_table(
    table: Floats,
    columns: Mapping[int, int],
    places: Mapping[int, int],
    numbers: Floats,
    others: Iterable[tuple[int, Floats]],
) -> None:
    """Copy a batch's `numbers` and its other columns into the `table`.

    By a column's position, `columns` has its place in the table, and `places` its place among the `numbers`.
    The `others` are the positions and the values of the columns that came as texts.
    """
    if places:
        numbers.take([places.get(position, 0) for position in columns], axis=1, out=table, mode="clip")
    for position, values in others:
        table[:, columns[position]] = values


class _Texts:
    """Joins the cells of batch after batch."""

    def __init__(self) -> None:
        self._columns: dict[int, tuple[defaultdict[str, int], array[int]]] = {}

    def add(self, texts: Mapping[int, Cells]) -> int:
        """Append a batch's cells, and return about how many bytes that took."""
        size = 0
        for position, cells in texts.items():
            if position not in self._columns:
                self._columns[position] = defaultdict(count().__next__), array("i")
                size += _TEXT_COLUMN_BYTES
            codes, places = self._columns[position]
            known = len(codes)
            own = np.fromiter(map(codes.__getitem__, cells.distinct), np.intc, len(cells.distinct))
            size += (len(codes) - known) * (_TEXT_BYTES + 2 * sum(map(len, cells.distinct)) // max(len(own), 1))
            places.frombytes(own.take(cells.places).tobytes())
        return size

    def joined(self) -> dict[int, Cells]:
        """Each column's cells. It frees the parts as it goes, which matters in a very wide table."""
        columns = ((position, *self._columns.pop(position)) for position in list(self._columns))
        return {position: Cells(list(codes), np.array(places)) for position, codes, places in columns}
