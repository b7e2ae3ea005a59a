"""The columns to learn from, each with a type. Whatever must be guessed is decided once, from all cells."""

from collections.abc import Callable

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.data.schema import Column, ColumnType
from svmcv.formats.fault import Fault
from svmcv.formats.source import DATE_ORDERS
from svmcv.formats.tables.categories import learn_categories, missing_categories
from svmcv.formats.tables.columns import TextColumn, majority
from svmcv.formats.tables.guess import guess_type
from svmcv.formats.tables.loading import WholeColumns, plain_type, plan_numbers
from svmcv.formats.tables.numbers import HOURS, MARKS, MAYBE_MISSING, is_missing_number
from svmcv.formats.tables.roles import Roles
from svmcv.formats.tables.table import Declared, Table

_AS_TEXT = "the numbers are stored as text. Add --numeric; or, if they are codes, --categorical."
_CLASS_OR_MISSING = (
    "this could be a class, or mean missing as it does among the numbers. Empty its cells; or, for a class, add "
    "--categorical."
)


class TypedColumns:
    """The features, the label and the time with their types, and the other roles' columns as texts."""

    def __init__(self, table: Table, names: list[str], roles: Roles, on_fault: Callable[[Fault], None]) -> None:
        self._table, self._names, self._roles, self._on_fault = table, names, roles, on_fault
        typed = [*roles.features, *(at for at in (roles.label, roles.time) if at is not None)]
        # A column whose type is asked for comes as texts, unless that type is what the file holds anyway.
        as_texts = {at for at, asked in roles.types.items() if asked is not plain_type(table.declared[at])}
        plan = plan_numbers(table, sorted({*typed} - as_texts))
        others = [at for at in (roles.id, roles.group, *roles.ids, *roles.nameless) if at is not None]
        self.whole = WholeColumns(table, plan, sorted({*typed}.difference(plan.numeric).union(others)), on_fault)
        self.merged: list[tuple[str, str, str]] = []
        self._columns: dict[int, TextColumn] = {}
        self.types = {position: self._type(position) for position in typed}

        untyped = [position for position in typed if table.declared[position] is not Declared.NUMBER]
        numbers = self._with_texts(untyped, ColumnType.NUMBER)
        if plan.mark is None and any("," in text for column in numbers for text in column.distinct):
            # The plain numbers, which were read with a point, have a say too.
            self.whole.read_as_texts([at for at in untyped if self.types[at] is ColumnType.NUMBER])
            numbers = self._with_texts(untyped, ColumnType.NUMBER)
        self._mark = plan.mark or majority((each.numbers.votes(each.counts) for each in numbers), MARKS)
        self.missing_words = {text for each in numbers for text in each.distinct if is_missing_number(text)}
        self.missing_words.update(plan.notation.missing)
        dates = self._with_texts(untyped, ColumnType.DATE)
        self._date_order = majority((each.dates.votes(each.counts) for each in dates), DATE_ORDERS)

    def texts(self, position: int) -> TextColumn:
        """A column's cells as they were written, which may take reading the table again."""
        if position not in self._columns:
            self.whole.read_as_texts([position])
            cells, declared = self.whole.texts[position], self._table.declared[position]
            self._columns[position] = TextColumn(
                self._names[position], cells, declared, self.whole.lines, self._on_fault
            )
        return self._columns[position]

    def values(self, position: int) -> tuple[Column, Floats]:
        """The column's description, and each row's value."""
        if position not in self.whole.texts:
            return Column(self._names[position], self.types[position]), self.whole.numbers(position)
        column, values = self._convert(position)
        return column, values[self.whole.texts[position].places]

    def take_table(self, positions: list[int]) -> tuple[list[Column], Floats]:
        """The descriptions and the values of many columns. Call it last, because it frees what was read."""
        converted = {position: self._convert(position) for position in positions if position in self.whole.texts}
        columns = [converted[at][0] if at in converted else Column(self._names[at], self.types[at]) for at in positions]
        return columns, self.whole.take_table(positions, {at: values for at, (_, values) in converted.items()})

    def _with_texts(self, positions: list[int], wanted: ColumnType) -> list[TextColumn]:
        return [self.texts(at) for at in positions if self.types[at] is wanted and at in self.whole.texts]

    def _type(self, position: int) -> ColumnType:
        if position not in self.whole.texts:
            return plain_type(self._table.declared[position])
        column = self.texts(position)
        if position == self._roles.time:
            has_numbers = column.rows_of(column.in_unit(column.unit)) > column.rows_of(column.are_dates)
            return ColumnType.NUMBER if has_numbers else ColumnType.DATE
        return self._roles.types.get(position) or guess_type(column, is_label=position == self._roles.label)

    def _convert(self, position: int) -> tuple[Column, Floats]:
        """The column's description, and the value of each of its distinct texts."""
        column, column_type = self.texts(position), self.types[position]
        is_guessed = position not in self._roles.types and position != self._roles.time
        if is_guessed and column.has_few_values and column_type in (ColumnType.NUMBER, ColumnType.DATE):
            column.remedy = "--categorical", column.name
        elif position not in (self._roles.label, self._roles.time):
            column.remedy = "--drop", column.name
        match column_type:
            case ColumnType.NUMBER:
                if column.declared is Declared.STRING and not column.unit and is_guessed:
                    column.refuse(column.in_unit(""), lambda _: _AS_TEXT, ("--numeric", column.name))
                if column.unit == HOURS:
                    column.refuse_minutes_among_hours()
                values = column.number_values([column.unit], self._mark, points_may_group=self._table.points_may_group)
                return Column(column.name, unit=column.unit or None), values
            case ColumnType.DATE:
                own = majority([column.dates.votes(column.counts)], DATE_ORDERS)
                order = self._table.input.source.dates or own or self._date_order
                stored = order if own or column.dates.ambiguous.any() else None
                return Column(column.name, column_type, date_order=stored), column.date_values(order)
            case ColumnType.TEXT:
                keys, corpus = column.text_values()
                return Column(column.name, column_type, corpus=corpus), keys
            case ColumnType.CATEGORY:
                as_written = not is_guessed or column.declared is Declared.CATEGORY
                return self._categories(column, as_written=as_written, is_label=position == self._roles.label)

    def _categories(self, column: TextColumn, *, as_written: bool, is_label: bool) -> tuple[Column, Floats]:
        column.refuse_spreadsheet_errors()
        words = self.missing_words
        if is_label and not as_written and column.declared is Declared.NOTHING:
            # A wrong guess would cost rows or invent a class, so the user must say which it is.
            unclear = {word for word in words if word.lower() in MAYBE_MISSING}
            wrong = np.array([text in unclear for text in column.distinct])
            column.refuse(wrong, lambda _: _CLASS_OR_MISSING, ("--categorical", column.name))
            words = words - unclear
        missing = missing_categories(column, words, as_written=as_written)
        found = learn_categories(column, missing, as_written=as_written)
        self.merged += [(column.name, spelling, name) for spelling, name in sorted(found.merged.items())]
        return Column(column.name, ColumnType.CATEGORY, found.names), found.codes
