"""A table's rows as a dataset: all of them to learn from, or block by block for a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints, Texts
from svmcv.data.schema import Column, Remarks, Schema
from svmcv.errors import DataError
from svmcv.formats.blocks import join_blocks
from svmcv.formats.fault import Fault, fault
from svmcv.formats.source import Source
from svmcv.formats.tables import cells
from svmcv.formats.tables.columns import MAX_CATEGORIES, Categories, holds_numbers, number_values
from svmcv.formats.tables.layout import Known
from svmcv.formats.tables.parsing import Cells
from svmcv.formats.tables.roles import LABEL_NAMES, Roles, model_roles, training_roles
from svmcv.formats.tables.scan import Scan
from svmcv.formats.tables.suspects import find_summary_row, numbers_rows
from svmcv.formats.tables.table_text import TableText

_CACHED_ROWS = 4096


class Table(NamedTuple):
    data: Dataset
    names: list[str]  # of all its columns, also those that are not used
    header: range  # its lines
    last_lines: Ints  # of each row, the unlabelled ones too


def read_table(
    text: TableText,
    source: Source,
    memory: int,
    *,
    features: bool = True,
    keep_unlabelled: bool = False,
    need_label: bool = True,
    on_fault: Callable[[Fault], None] | None = None,
) -> Table:
    """Without `features`, only the label and the groups are read."""
    scan = Scan(text, Known(LABEL_NAMES if source.label is None else [source.label]), memory, on_fault)
    roles = training_roles(scan.columns, scan.layout, source, need_label=need_label)
    roles = roles if features else roles._replace(features=[], id=None, ids=())
    declared = {position for position, name in enumerate(scan.layout.names) if name in text.categorical}
    reader = _LearningReader(scan, roles, declared - roles.numeric)
    data = join_blocks(reader.blocks(), source.path, memory)
    _require_rows(len(data), text.name)
    data = reader.finish(data)
    if features and on_fault is None and not data.schema.columns:
        raise DataError(
            f"{text.name}: no column is left as a feature. To use one that looks like an id, add --numeric."
        )
    if not keep_unlabelled:
        data = data.without_unlabelled()
    header = scan.layout.header
    return Table(
        data,
        scan.columns.names,
        range(header.start + text.first_line, header.stop + text.first_line),
        np.concatenate(reader.last_lines),
    )


def new_table_rows(text: TableText, source: Source, schema: Schema, memory: int) -> Iterator[Dataset]:
    """Blocks of rows with the columns and the categories of the model's `schema`."""
    names = [column.name for column in schema.columns if schema.has_header]
    categories = {name for column in schema.columns for name in column.categories or ()}
    scan = Scan(text, Known(names, categories.union(schema.classes)), memory)
    rows = 0
    for block in _ModelReader(scan, model_roles(scan.columns, scan.layout, source, schema, text.name), schema).blocks():
        rows += len(block)
        yield block
    _require_rows(rows, text.name)


def _require_rows(rows: int, name: str) -> None:
    if not rows:
        raise DataError(f"{name}: the table has a header but no rows.")


def _as_ids(numbers: Floats) -> Texts:
    return np.where(np.isnan(numbers), "", np.nan_to_num(numbers).astype(np.int64).astype(str)).astype(object)


def _recode(recodings: list[tuple[Floats, Floats]], rows: int) -> None:
    """Give each column its new codes, in place. The columns lie in one table, so a few rows at a time is quickest."""
    for first in range(0, rows, _CACHED_ROWS):
        for column, new_codes in recodings:
            part = column[first : first + _CACHED_ROWS]
            part[:] = new_codes[np.fmin(part, len(new_codes) - 1).astype(np.intp)]


class _Reader(ABC):
    """Turns each block of cells into rows. Subclasses say what the texts of a column stand for."""

    def __init__(self, scan: Scan, roles: Roles, numeric: set[int]) -> None:
        self._scan = scan
        self._roles = roles
        self._numeric = numeric
        self._names = scan.columns.names
        self._mark = scan.decimal_mark(sorted(numeric))
        self._categories: dict[int, Categories] = {}
        self.last_lines: list[Ints] = []

    def blocks(self) -> Iterator[Dataset]:
        roles = self._roles
        wanted = sorted(
            {*roles.features, *(at for at in (roles.label, roles.id, roles.group, roles.time) if at is not None)}
        )
        for block in self._scan.cells(wanted, self._numeric, self._mark, roles.id):
            yield self._rows(block)

    def _rows(self, block: Cells) -> Dataset:
        roles, count = self._roles, len(block.lines)
        places = {position: place for place, position in enumerate(block.numeric)}

        def column(position: int | None) -> Floats:
            if position is None:
                return np.full(count, np.nan)
            return block.numbers[:, places[position]] if position in places else self._values(position, block)

        table = (
            block.numbers.take([places.get(at, 0) for at in roles.features], axis=1)
            if places
            else np.empty((count, len(roles.features)))
        )
        for place, position in enumerate(roles.features):
            if position not in places:
                table[:, place] = column(position)
        ids = (
            None if roles.id is None else np.array(block.texts[roles.id].distinct, object)[block.texts[roles.id].places]
        )
        labels = column(roles.label) + 0.0  # so that -0 is 0
        rows = Dataset(
            self._scan.name,
            labels,
            column(roles.group),
            block.lines,
            sizes=np.zeros(0, np.int64),
            indices=np.zeros(0, np.int64),
            values=np.zeros(0),
            skipped=tuple(self._scan.skipped),
            ids=ids,
            times=None if roles.time is None else self._times(roles.time, block),
        )
        return self._filled(rows, table)

    def _times(self, position: int, block: Cells) -> Floats:
        """Numbers as they are, and dates in seconds."""
        distinct, places = block.texts[position]
        times = np.array([cells.read_time(text, self._mark) for text in distinct])[places]
        for row in np.flatnonzero(np.isnan(times)).tolist():
            problem = f"in column {self._names[position]}, this is no time. Write a number, or a date as 2024-03-31."
            self._scan.on_fault(fault(int(block.lines[row]), distinct[places[row]], problem))
        return np.asarray(times)

    def _name(self, position: int | None) -> str | None:
        return None if position is None else self._names[position]

    def _numbers(self, position: int, block: Cells, on_fault: Callable[[Fault], None]) -> Floats:
        return number_values(self._names[position], block.texts[position], block.lines, self._mark, on_fault)

    @abstractmethod
    def _values(self, position: int, block: Cells) -> Floats:
        """A column that came as texts, as numbers or codes."""

    @abstractmethod
    def _filled(self, rows: Dataset, table: Floats) -> Dataset:
        """The rows with these values for their features."""


class _LearningReader(_Reader):
    """A column's first values decide whether it holds numbers or categories."""

    def __init__(self, scan: Scan, roles: Roles, declared: Collection[int]) -> None:
        self._textual = {*roles.categorical, *declared, roles.group}
        used = [at for at in (*roles.features, roles.label) if at is not None and at not in self._textual]
        super().__init__(
            scan, roles, {at for at in used if at in roles.numeric or holds_numbers(scan.layout.column(at))}
        )

    def _rows(self, block: Cells) -> Dataset:
        self.last_lines.append(block.last_lines)
        return super()._rows(block)

    def _filled(self, rows: Dataset, table: Floats) -> Dataset:
        """The indices are the same in every row, so they wait for `finish`."""
        return rows.with_entries(np.full(len(rows), table.shape[1]), rows.indices, table.ravel())

    def _values(self, position: int, block: Cells) -> Floats:
        if position not in self._numeric and position not in self._categories:
            kind = False if position in self._textual else holds_numbers(block.texts[position].distinct)
            if kind is None:
                return np.full(len(block.lines), np.nan)
            if kind and holds_numbers(self._scan.layout.column(position)) is None:
                self._numeric.add(position)
            else:
                self._categories[position] = self._new_categories(position)
        if position in self._numeric:
            return self._numbers(position, block, self._scan.on_fault)
        codes = self._categories[position].add(block.texts[position], block.lines)
        if len(self._categories[position].codes) > MAX_CATEGORIES and position != self._roles.group:
            self._vet(position)
        return codes

    def _vet(self, position: int) -> None:
        if objection := self._categories[position].objection(is_label=position == self._roles.label):
            self._scan.on_fault(objection)

    def _refuse_side_notes(self, position: int, column: Floats, lines: Ints) -> None:
        """A column without a name that is mostly empty holds remarks or a summary, and no feature."""
        filled = np.flatnonzero(~np.isnan(column))
        if 0 < len(filled) < len(column) / 2:
            problem = (
                f"column {position + 1} has no name and few values, like notes beside a table. Leave it out with "
                f"--drop {position + 1}, or give it a name."
            )
            self._scan.on_fault(fault(int(lines[filled[0]]), "", problem))

    def _new_categories(self, position: int) -> Categories:
        """A word such as "none" is a missing category only in a file that has it among its numbers too."""
        name, sample = self._names[position], self._scan.layout.sample
        if position in self._roles.categorical:
            return Categories(name, cells.MISSING, as_written=True)
        among_numbers = {record.texts[at] for record in sample for at in self._numeric}
        words = {text for text in among_numbers if text.lower() in cells.MISSING_NUMBER} - cells.MISSING
        # As a label it would cost rows, so there the user must say which it is.
        unclear = {word for word in words if position == self._roles.label and word.lower() in cells.MAYBE_MISSING}
        return Categories(name, cells.MISSING | (words - unclear), as_written=False, unclear=unclear)

    def finish(self, data: Dataset) -> Dataset:
        """Judge the columns now that all rows are known, sort their categories, and drop those that are no features."""
        roles = self._roles
        table = data.values.reshape(len(data), len(self._roles.features))
        names: dict[int | None, tuple[str, ...]] = {}
        views = {roles.label: data.labels, roles.group: data.qids} | dict(zip(roles.features, table.T, strict=True))
        recodings = []
        for position, categories in self._categories.items():
            if position != roles.group:
                self._vet(position)
            names[position], new_codes = categories.in_order()
            # Classes are numbered from 1. A missing value takes the last code, which keeps it missing.
            recodings.append((views[position], np.append(new_codes + (position == roles.label), np.nan)))
        _recode(recodings, len(data))
        if roles.group is not None and (ungrouped := np.isnan(data.qids) & ~np.isnan(data.labels)).any():
            problem = f"in column {self._names[roles.group]}, the row has no group. Give it one, or remove the row."
            self._scan.on_fault(fault(int(data.lines[ungrouped.argmax()]), "", problem))
        if roles.features and (row := find_summary_row([views[at] for at in self._numeric])) is not None:
            problem = "this row holds the sums or the means of the rows above it. Remove the rows of totals."
            self._scan.on_fault(fault(int(data.lines[row]), "", problem))
        for position in roles.features:
            if not self._scan.layout.names[position]:
                self._refuse_side_notes(position, views[position], data.lines)

        empty = [at for at in roles.features if np.isnan(views[at][0]) and np.isnan(views[at]).all()]
        guessed = [at for at in roles.features if at in self._numeric and at not in roles.numeric]
        counters = [at for at in guessed if numbers_rows(self._names[at], views[at])]
        gone = {*empty, *counters}
        kept = [place for place, at in enumerate(roles.features) if at not in gone]
        if counters and roles.id is None:
            roles = roles._replace(id=counters[0])
            data = replace(data, ids=_as_ids(views[counters[0]]))
        columns = tuple(Column(self._names[at], names.get(at)) for at in roles.features if at not in gone)
        schema = Schema(
            columns,
            self._name(roles.label),
            names.get(roles.label, ()),
            self._name(roles.id),
            self._name(roles.group),
            names.get(roles.group, ()),
            has_header=bool(self._scan.layout.header),
            time=self._name(roles.time),
        )
        remarks = Remarks(
            ids=tuple(self._names[at] for at in (*roles.ids, *counters)),
            empty=tuple(self._names[at] for at in empty if self._scan.layout.names[at]),
        )
        data = data.with_table(table.take(kept, axis=1) if gone else table)
        return replace(data, schema=schema, remarks=remarks, skipped=tuple(self._scan.skipped))


class _ModelReader(_Reader):
    """The model's schema decides what each column holds."""

    def __init__(self, scan: Scan, roles: Roles, schema: Schema) -> None:
        known = {at: column.categories for at, column in zip(roles.features, schema.columns, strict=True)}
        numeric = {at for at, categories in known.items() if categories is None}
        super().__init__(scan, roles, numeric)
        if roles.label is not None and schema.classes:
            known[roles.label] = schema.classes
        self._categories = {at: self._known_categories(at, names) for at, names in known.items() if names is not None}
        self._model_schema = schema
        self._numeric.discard(-1 if roles.id is None else roles.id)  # it is needed as text too

    def _known_categories(self, position: int, known: tuple[str, ...]) -> Categories:
        """Any spelling of "missing" is that, unless the model knows it as a category."""
        spellings = {form(word) for word in cells.MISSING_NUMBER for form in (str.lower, str.title, str.upper)}
        missing = (cells.MISSING | spellings).difference(known)
        as_written = position in self._roles.categorical
        return Categories(self._names[position], missing, as_written=as_written, known=known)

    def _values(self, position: int, block: Cells) -> Floats:
        is_label = position == self._roles.label
        if position not in self._categories:
            # In the label's place, a word such as "unknown" only says that the row has no label.
            return self._numbers(position, block, (lambda _: None) if is_label else self._scan.on_fault)
        codes = self._categories[position].look_up(
            block.texts[position], block.lines, self._scan.on_fault, extend=is_label
        )
        return codes + 1 if is_label else codes

    def _filled(self, rows: Dataset, table: Floats) -> Dataset:
        roles, schema = self._roles, self._model_schema
        classes = tuple(self._categories[roles.label].codes) if roles.label in self._categories else schema.classes
        id_name = None if roles.id is None else self._scan.layout.names[roles.id] or "id"
        schema = schema._replace(classes=classes, label=self._name(roles.label), id=id_name)
        unseen = tuple((each.name, each.unseen) for each in self._categories.values() if each.unseen)
        return replace(
            rows.with_table(table), schema=schema, remarks=Remarks(unseen=unseen, blank=self._scan.blank_rows)
        )
