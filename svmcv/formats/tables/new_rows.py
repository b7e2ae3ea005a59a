"""New rows for a model, batch by batch. The model gives the types, so no cell waits for a later one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.data.schema import ColumnType, Remarks, Schema
from svmcv.formats.fault import FaultGroups
from svmcv.formats.source import DATE_ORDERS
from svmcv.formats.tables.categories import KnownCategories
from svmcv.formats.tables.columns import TextColumn, majority
from svmcv.formats.tables.loading import fill_table, first_cells, plain_type, plan_numbers
from svmcv.formats.tables.numbers import PERCENT
from svmcv.formats.tables.roles import ColumnNames, model_roles
from svmcv.formats.tables.table import RowBatch, Table

_NAMED_BLANKS = 100


def new_rows(table: Table, schema: Schema) -> Iterator[Dataset]:
    """Blocks of rows with the columns and the categories of the model's `schema`."""
    reader = _Reader(table, schema)
    has_rows = False
    for batch in table.batches(reader.numeric, reader.textual, reader.notation):
        if len(rows := reader.dataset(batch)):
            has_rows = True
            yield rows
    if not has_rows:
        raise table.lacks_rows()


class _Reader:
    def __init__(self, table: Table, schema: Schema) -> None:
        self._table, self._schema = table, schema
        columns = ColumnNames(table)
        self._names = columns.names
        self._roles = roles = model_roles(table, columns, schema)
        # The rows of --test need not have the column of groups.
        keep = (name for name in table.input.source.keep if name != schema.group or columns.match(name) is not None)
        self._kept = columns.find_all("--keep", keep)
        self._columns = dict(zip(roles.features, schema.columns, strict=True))
        known = {position: column.categories for position, column in self._columns.items() if column.categories}
        types = {position: column.type for position, column in self._columns.items()}
        if roles.label is not None:
            types[roles.label] = ColumnType.CATEGORY if schema.classes else ColumnType.NUMBER
            known |= {roles.label: schema.classes} if schema.classes else {}
        self._known = {at: KnownCategories(names, as_written=at in roles.types) for at, names in known.items()}
        are_numbers = [position for position, wanted in types.items() if wanted is plain_type(table.declared[position])]
        plain, self.notation, self._mark = plan_numbers(table, are_numbers)
        percentages = [position for position, column in self._columns.items() if column.unit == PERCENT]
        self.numeric = sorted(set(plain).difference(percentages, self._kept))
        self._date_order = table.input.source.dates or self._new_date_order()
        carried = [*roles.nameless, *self._kept, *(() if roles.id is None else [roles.id])]
        self.textual = sorted({*types}.difference(self.numeric).union(carried))
        self._places = {position: place for place, position in enumerate(self.numeric)}
        self._table_places = {position: place for place, position in enumerate(roles.features)}
        self._blanks = tuple[int, ...]()

    def _new_date_order(self) -> str | None:
        """The order of day and month, if the first rows show another than their columns had in training."""
        for position, column in self._columns.items():
            if column.type is ColumnType.DATE:
                cells = first_cells(self._table, position)
                if (shown := majority([cells.dates.votes(cells.counts)], DATE_ORDERS)) not in (None, column.date_order):
                    return shown
        return None

    def dataset(self, batch: RowBatch) -> Dataset:
        roles, schema, count = self._roles, self._schema, len(batch.lines)
        faults = FaultGroups()
        for found in batch.faults:
            faults.add(found)
        texts = {
            position: TextColumn(self._names[position], cells, self._table.declared[position], batch.lines, faults.add)
            for position, cells in batch.texts.items()
        }
        for position in roles.nameless:
            texts[position].refuse_any_value()
        values, with_texts = {}, {}
        for position in texts.keys() & self._columns.keys():
            column = self._columns[position]
            if column.type is ColumnType.TEXT:
                distinct, corpus = texts[position].text_values()
                with_texts[position] = column._replace(corpus=corpus)
            else:
                distinct = self._values(position, texts[position])
            values[position] = distinct.take(texts[position].places)
        labels = self._labels(batch, texts)
        faults.refuse(self._table.name)

        table = np.empty((count, len(roles.features)))
        fill_table(table, self._table_places, self._places, batch.numbers, values.items())
        schema = schema._replace(
            columns=tuple((self._columns | with_texts).values()) if with_texts else schema.columns,
            classes=tuple(self._known[roles.label].codes) if roles.label in self._known else schema.classes,
            label=None if roles.label is None else self._names[roles.label],
            id=None if roles.id is None else self._table.names[roles.id] or "id",
            kept=tuple(self._names[position] for position in self._kept),
        )
        self._blanks = (*self._blanks, *batch.blanks)[:_NAMED_BLANKS]
        unseen = tuple((self._names[at], known.unseen) for at, known in self._known.items() if known.unseen)
        ids = None if roles.id is None else texts[roles.id].as_written()
        kept = np.column_stack([texts[position].as_written() for position in self._kept]) if self._kept else None
        rows = Dataset.of_table(self._table.name, labels, batch.lines, table)
        remarks = Remarks(unseen=unseen, blank=self._blanks)
        return replace(rows, skipped=self._table.skipped, ids=ids, kept=kept, schema=schema, remarks=remarks)

    def _values(self, position: int, texts: TextColumn) -> Floats:
        """Each distinct text's value. A number may lack its unit, but not its %, since 7% is also saved as 0.07."""
        column = self._columns[position]
        if column.type is ColumnType.NUMBER:
            units = [PERCENT] if column.unit == PERCENT else [column.unit or "", ""]
            return texts.number_values(units, self._mark, points_may_group=self._table.points_may_group)
        if column.type is ColumnType.DATE:
            return texts.date_values(self._date_order or column.date_order)
        texts.refuse_spreadsheet_errors()
        return self._known[position].look_up(texts)

    def _labels(self, batch: RowBatch, texts: dict[int, TextColumn]) -> Floats:
        """Each row's label. In the place of a number, a word such as "unknown" only says that it has none."""
        if (position := self._roles.label) is None:
            return np.full(len(batch.lines), np.nan)
        if position not in texts:
            return batch.numbers[:, self._places[position]] + 0.0  # so that -0 is 0
        column = texts[position]
        if position in self._known:
            return self._known[position].look_up(column, extend=True)[column.places] + 1
        values = column.number_values(None, self._mark, points_may_group=self._table.points_may_group)
        return values[column.places] + 0.0
