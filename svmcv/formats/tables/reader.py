"""A table as a dataset to learn from: its labels, groups and times, and those columns that are worth learning from."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.data.schema import ColumnType, Remarks, Schema
from svmcv.errors import DataError
from svmcv.formats.fault import Fault, FaultGroups, fault
from svmcv.formats.tables.categories import learn_categories, missing_categories
from svmcv.formats.tables.columns import TextColumn
from svmcv.formats.tables.numbers import is_missing_number
from svmcv.formats.tables.roles import ColumnNames, Roles, training_roles
from svmcv.formats.tables.suspects import find_row_numbers, find_summary_row
from svmcv.formats.tables.table import Declared, Table
from svmcv.formats.tables.typed import TypedColumns

_NEARLY_ALL = 0.8


class ReadTable(NamedTuple):
    data: Dataset  # with the unlabelled rows too
    names: list[str]  # of all its columns, also those that are not used
    last_lines: Ints  # of each row


def read_table(
    table: Table, *, features: bool = True, need_label: bool = True, on_fault: Callable[[Fault], None] | None = None
) -> ReadTable:
    """The table as a dataset, with a role and a type for each column.

    Without `features`, only the label, the groups and the time are read. Without `on_fault`, all faults are one error.
    """
    columns = ColumnNames(table)
    roles = training_roles(table, columns, need_label=need_label)
    if not features:
        roles = roles._replace(
            features=[], id=None, ids=tuple(table.index.intersection(roles.ids)), nameless=[], nested=()
        )
    faults = FaultGroups()

    def report(found: Fault) -> None:
        faults.add(found)
        if on_fault:
            on_fault(found)

    typed = TypedColumns(table, columns.names, roles, report)
    if not len(typed.whole.lines):
        faults.refuse(table.name)
        raise table.lacks_rows()
    data = _dataset(table, columns.names, roles, typed, report)
    if on_fault is None:
        faults.refuse(table.name)
    if features and on_fault is None and not data.schema.columns:
        raise DataError(
            f"{table.name}: no column is left as a feature. To use one that looks like an id or a code, name it with "
            "--numeric, --categorical or --text."
        )
    return ReadTable(data, columns.names, typed.whole.last_lines)


def _dataset(
    table: Table, names: list[str], roles: Roles, typed: TypedColumns, on_fault: Callable[[Fault], None]
) -> Dataset:
    def named(positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(names[position] for position in positions)

    for position in roles.nameless:
        typed.texts(position).refuse_any_value(("--drop", str(position + 1)))
    classes, labels = _labels(typed, roles.label, table.name)
    groups, group_codes = _groups(typed, roles, labels)
    time = times = None
    if roles.time is not None:
        time, times = typed.values(roles.time)
        _required(typed, roles.time, times, labels, "time")

    guessed = [position for position in roles.features if position not in roles.types]
    categories = {at: typed.texts(at) for at in guessed if typed.types[at] is ColumnType.CATEGORY}
    codes = [position for position, column in categories.items() if column.hardly_repeats]
    features = sorted(set(roles.features).difference(codes))
    columns, values = typed.take_table(features)

    numeric = [place for place, column in enumerate(columns) if column.type is ColumnType.NUMBER]
    quantities = [] if classes or roles.label is None else [labels]
    if features and (row := find_summary_row([*(values[:, place] for place in numeric), *quantities])) is not None:
        problem = "this row holds the sums or the means of the rows above it. Remove the rows of totals."
        on_fault(fault(int(typed.whole.lines[row]), "", problem))
    suspects = [place for place in numeric if features[place] not in roles.types and not columns[place].unit]
    counters = [features[place] for place in find_row_numbers(values, suspects, named(features))]
    empty = [features[at] for at in np.flatnonzero(np.isnan(values[0])).tolist() if np.isnan(values[:, at]).all()]
    if gone := {*counters, *empty}:
        kept = [place for place, position in enumerate(features) if position not in gone]
        features, columns, values = [features[at] for at in kept], [columns[at] for at in kept], values.take(kept, 1)

    ids = [*(position for position in roles.ids if any(typed.texts(position).distinct)), *counters]
    row_id = roles.id if roles.id is not None else next(iter([*ids, *codes]), None)
    repeated, subjects = _repeated_id(typed, [*ids, *codes, *(() if roles.id is None else [roles.id])])
    label, id_name, group = (None if at is None else names[at] for at in (roles.label, row_id, roles.group))
    unused = sorted(set(range(len(names))).difference(features, [roles.label]))
    remarks = Remarks(
        no_label=_words_for_no_label(table, typed, roles.label, labels),
        unused=named(position for position in unused if table.names[position] or position in ids),
        ids=named(ids),
        repeated_id=None if repeated is None else names[repeated],
        empty=named(at for at in empty if at not in typed.whole.texts or not typed.texts(at).present.any()),
        codes=named(codes),
        nested=named(roles.nested),
        digits=named(position for position, column in categories.items() if _has_numbers_as_text(column)),
        merged=tuple(typed.merged),
    )
    return replace(
        Dataset.of_table(table.name, labels, typed.whole.lines, values),
        group_codes=subjects if roles.group is None else group_codes,
        skipped=table.skipped,
        ids=None if row_id is None else typed.texts(row_id).as_written(),
        times=times,
        schema=Schema(tuple(columns), label, classes, id_name, group, groups, has_header=table.has_header, time=time),
        remarks=remarks,
    )


def _labels(typed: TypedColumns, position: int | None, file: str) -> tuple[tuple[str, ...], Floats]:
    """The names of the classes, if they have any, and each row's label."""
    if position is None:
        return (), np.full(len(typed.whole.lines), np.nan)
    column, values = typed.values(position)
    if column.type is ColumnType.DATE:
        raise DataError(f"{file}: the column {column.name} holds dates. Is it the right --label?")
    if column.categories is None:
        return (), values + 0.0  # so that -0 is 0
    if typed.texts(position).hardly_repeats and len(column.categories) > _NEARLY_ALL * np.count_nonzero(values >= 0):
        raise DataError(
            f"{file}: in column {column.name}, nearly every row has a text of its own, so there are no classes to "
            "learn. Is it the right --label?"
        )
    return column.categories, values + 1


def _words_for_no_label(table: Table, typed: TypedColumns, position: int | None, labels: Floats) -> tuple[str, ...]:
    if position is None or table.declared[position] is not Declared.NOTHING or not np.isnan(labels).any():
        return ()
    words = set(typed.texts(position).as_written()[np.isnan(labels)])
    return tuple(sorted(word for word in words if word and is_missing_number(word)))


def _groups(typed: TypedColumns, roles: Roles, labels: Floats) -> tuple[tuple[str, ...], Floats]:
    """The names of the groups, and each row's position among them."""
    if roles.group is None:
        return (), np.full(len(labels), np.nan)
    column = typed.texts(roles.group)
    missing = missing_categories(column, typed.missing_words, as_written=roles.group in roles.types)
    names, codes, _ = learn_categories(column, missing, as_written=True)
    return names, _required(typed, roles.group, codes[column.places], labels, "group")


def _repeated_id(typed: TypedColumns, positions: Iterable[int]) -> tuple[int | None, Floats]:
    """The id column with the fewest values, and a number for each row's value. An empty cell is alone."""
    rows = len(typed.whole.lines)
    found, numbers, fewest = None, np.full(rows, np.nan), rows
    for position in positions:
        column = typed.texts(position)
        if len(column.distinct) < fewest:
            own = np.where(column.present[column.places], column.places, -1.0 - np.arange(rows))
            if 1 < (values := len(np.unique(own))) < fewest:
                found, numbers, fewest = position, own, values
    return found, numbers


def _required(typed: TypedColumns, position: int, values: Floats, labels: Floats, what: str) -> Floats:
    """The values of a column in which a row that has a label may not be missing."""
    if (lacking := np.isnan(values) & ~np.isnan(labels)).any():
        column = typed.texts(position)
        column.refuse(
            ~column.present, lambda _: f"the row has no {what}. Give it one, or remove the row.", rows=lacking
        )
    return values


def _has_numbers_as_text(column: TextColumn) -> bool:
    """Whether a format with types has stored plain numbers as text. A leading zero shows that it meant to."""
    if column.declared is not Declared.STRING or any(
        text[:1] == "0" and text[1:2].isdecimal() for text in column.distinct
    ):
        return False
    return bool(column.present.any() and column.in_unit("")[column.present].all())
