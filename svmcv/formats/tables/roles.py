"""What each column of a table is for: the label, an id, the groups, the time, a feature, or nothing."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from svmcv.data.schema import ColumnType, Schema
from svmcv.errors import DataError, UsageError
from svmcv.formats.source import ROWS
from svmcv.formats.tables.table import LABEL_NAMES, Declared, Table
from svmcv.words import listed, shortened

_ID_NAME = re.compile(r"(?i:(^|.*[\W_])(uu|gu)?id|id[\W_].*)|.*[a-z](Id|ID)")
# What pandas and R call a column that had no name.
_NO_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.\d+|__index_level_\d+__")
_TYPE_OPTIONS = {"categorical": ColumnType.CATEGORY, "numeric": ColumnType.NUMBER, "text": ColumnType.TEXT}


class Roles(NamedTuple):
    """What each column is for. Columns go by their positions, from 0."""

    features: list[int]
    label: int | None
    id: int | None
    types: dict[int, ColumnType]  # those that the options name
    nameless: list[int]  # beside the table; they must be empty
    group: int | None = None
    time: int | None = None
    ids: tuple[int, ...] = ()  # those that were taken for ids without being named
    nested: tuple[int, ...] = ()  # those that would be features if they did not hold lists or records


class ColumnNames:
    """Finds a table's columns by what the user calls them."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.names = [_composed(name) or f"column {position + 1}" for position, name in enumerate(table.names)]
        self._folded: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._folded.setdefault(_folded(name), []).append(position)

    def match(self, name: str) -> int | None:
        """The position of the column with this name, in any letter case."""
        name = _composed(" ".join(name.split()))
        alike = self._folded.get(_folded(name), [])
        found = [position for position in alike if self.names[position] == name] or alike
        if len(found) > 1:
            places = " and ".join(str(position + 1) for position in found[:2])
            raise DataError(f"{self._table.name}: the columns {places} are both called {name}. Rename one.")
        return found[0] if found else None

    def find(self, option: str, name: str) -> int:
        """The column that an option gives by its name, or else by its position from 1."""
        if (position := self.match(name)) is not None:
            return position
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise UsageError(f"{option} {name}: there is no such column. {self.listing()}")

    def find_all(self, option: str, lists: Iterable[str]) -> list[int]:
        """The columns that an option lists. Each text is a name, or names with commas between them."""
        names = (name for text in lists for name in ([text] if self.match(text) is not None else text.split(",")))
        return list(dict.fromkeys(self.find(option, name.strip()) for name in names))

    def listing(self) -> str:
        file = self._table.name
        if not self._table.has_header:
            return (
                f"{file} is read like CSV without a header, so its columns are called 1 to {len(self.names):,}. If it "
                "has one, add --header."
            )
        hint = " If it has more, name the sign between them with --delimiter." if len(self.names) == 1 else ""
        return f"The columns of {file} are {listed(list(map(shortened, self.names)), 40)}.{hint}"

    def default_label(self) -> int | None:
        if self._table.default_label is not None:
            return self._table.default_label
        found = [position for name in LABEL_NAMES for position in self._folded.get(name, ())]
        return found[0] if len(found) == 1 else None

    def ids_among(self, candidates: Iterable[int]) -> list[int]:
        """The columns that are named like ids, those of an index, and any without a name before all named ones."""
        names = self._table.names
        first_named = next((position for position, name in enumerate(names) if not _NO_NAME.fullmatch(name)), 0)
        return [
            position
            for position in candidates
            if position < first_named
            or position in self._table.index
            or _ID_NAME.fullmatch(names[position])
            or names[position].startswith("__index_level_")
        ]

    def asked_types(self) -> dict[int, ColumnType]:
        asked: dict[int, str] = {}
        for field in _TYPE_OPTIONS:
            for position in self.find_all(f"--{field}", getattr(self._table.input.source, field)):
                if asked.setdefault(position, field) != field:
                    raise UsageError(f"--{asked[position]} and --{field} both name {self.names[position]}.")
        return {position: _TYPE_OPTIONS[field] for position, field in asked.items()}


def _composed(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    """A name without letter case, and without the # that a header's first name loses as a comment's mark."""
    return name.lower().removeprefix("#").strip() or name


def training_roles(table: Table, columns: ColumnNames, *, need_label: bool) -> Roles:
    source = table.input.source
    label = columns.find("--label", source.label) if source.label is not None else columns.default_label()
    if label is None and need_label:
        raise DataError(f"name the column to predict with --label. {columns.listing()}")
    named_id = None if source.id is None else columns.find("--id", source.id)
    group = None if source.groups is None else columns.match(source.groups)
    if group is None and source.groups and source.groups.isdecimal() and not os.path.exists(source.groups):
        group = columns.find("--groups", source.groups)
    time = None if source.time in (None, ROWS) else columns.find("--time", str(source.time))
    dropped = columns.find_all("--drop", source.drop)
    types = columns.asked_types()
    texts = [position for position, asked in types.items() if asked is ColumnType.TEXT]
    options: dict[str, Sequence[int | None]] = {
        "--drop": dropped,
        "--id": [named_id],
        "--groups": [group],
        "--time": [time],
        "--text": texts,
    }
    for option, named in options.items():
        if label is not None and label in named:
            raise UsageError(f"{option} names {columns.names[label]}, which is the label.")
    taken = {*dropped, label, named_id, group, time}
    rest = [position for position in range(len(table.names)) if position not in taken]
    ids = columns.ids_among(position for position in rest if position not in types)
    others = sorted(set(rest).difference(ids, types))
    nameless = [position for position in others if not table.names[position]]
    nested = [position for position in others if table.declared[position] is Declared.NESTED]
    features = sorted(set(rest).difference(ids, nameless, nested))
    for position in features:
        columns.match(columns.names[position])  # a model could not tell two of one name apart
    return Roles(features, label, named_id, types, nameless, group, time, tuple(ids), tuple(nested))


def model_roles(table: Table, columns: ColumnNames, schema: Schema) -> Roles:
    """The columns of new rows, in the order of the model's. Others are ignored."""
    source = table.input.source
    wanted = [column.name for column in schema.columns]
    only_features = not table.has_header and len(table.names) == len(wanted)
    if schema.has_header and not table.has_header and not (only_features and source.header is False):
        raise DataError(
            f"{table.name}: it needs a header, because the model finds its columns by name: {listed(wanted)}. If it "
            "has just these, in this order, add --no-header."
        )
    found = list(range(len(wanted))) if only_features else list(map(columns.match, wanted))
    if missing := [name for name, position in zip(wanted, found, strict=True) if position is None]:
        noun = "column" if len(missing) == 1 else "columns"
        raise DataError(f"{table.name}: the model needs the {noun} {listed(missing)}. {columns.listing()}")
    features = [position for position in found if position is not None]
    if source.label is not None:
        label: int | None = columns.find("--label", source.label)
    else:
        label = None if only_features or schema.label is None else columns.match(schema.label)
    others = sorted(set(range(len(table.names))).difference(features, [label]))
    ids = columns.ids_among(others)
    if source.id is not None:
        named_id: int | None = columns.find("--id", source.id)
    else:
        stored = columns.match(schema.id) if schema.id and not only_features else None
        named_id = stored if stored is not None else next(iter(ids), None)
    nameless = [position for position in others if not table.names[position] and position not in (*ids, named_id)]
    return Roles(features, label, named_id, columns.asked_types(), nameless)
