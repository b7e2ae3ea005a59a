"""What each column of a table is for: the label, an id, the groups, a feature, or nothing."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from svmcv.data.schema import Schema
from svmcv.errors import DataError, UsageError
from svmcv.formats.source import ROWS, Source
from svmcv.formats.tables.layout import Layout
from svmcv.words import listed

LABEL_NAMES = ("label", "class", "target", "y")
_ID_NAME = re.compile(r"(?i:(^|.*[\W_])id|id[\W_].*|uuid)|.*[a-z](Id|ID)")
# What pandas and R call a column that had no name.
_NO_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.\d+|__index_level_\d+__")


class Roles(NamedTuple):
    """Columns by their positions, from 0."""

    features: list[int]
    label: int | None
    id: int | None
    group: int | None
    categorical: frozenset[int]  # taken as written
    numeric: frozenset[int]  # numbers for certain, and no ids
    ids: tuple[int, ...] = ()  # those that were taken for ids without being named
    time: int | None = None


class Columns:
    """Finds columns by what the user calls them."""

    def __init__(self, layout: Layout, file: str) -> None:
        self._layout, self._file = layout, file
        self.names = [name or f"column {position + 1}" for position, name in enumerate(layout.names)]
        self._exact: dict[str, list[int]] = {}
        self._folded: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._exact.setdefault(name, []).append(position)
            self._folded.setdefault(name.lower(), []).append(position)

    def match(self, name: str) -> int | None:
        """By its name, in any letter case."""
        name = " ".join(name.split())
        found = self._exact.get(name) or self._folded.get(name.lower(), [])
        if len(found) > 1:
            places = " and ".join(str(position + 1) for position in found)
            raise DataError(f"{self._file}: the columns {places} are both called {name}. Rename one.")
        return found[0] if found else None

    def find(self, option: str, name: str) -> int:
        """By its name or else its position."""
        if (position := self.match(name)) is not None:
            return position
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise UsageError(f"{option} {name}: there is no such column. {self.listing()}")

    def find_all(self, option: str, lists: Iterable[str]) -> frozenset[int]:
        """Each text is a name, or names with commas between them."""
        names = (name for text in lists for name in ([text] if self.match(text) is not None else text.split(",")))
        return frozenset(self.find(option, name.strip()) for name in names)

    def listing(self) -> str:
        if not self._layout.header:
            kind = {",": "CSV", "\t": "TSV"}.get(self._layout.delimiter, "a table")
            return f"{self._file} is {kind} without a header, so its columns are called 1 to {len(self.names):,}."
        return f"The columns of {self._file} are {listed(self.names, 40)}."

    def default_label(self) -> int | None:
        found = [position for name in LABEL_NAMES for position in self._folded.get(name, ())]
        return found[0] if len(found) == 1 else None

    def ids_by_name(self, candidates: Sequence[int]) -> list[int]:
        """The columns that are named like ids, and an unnamed one before all named ones."""
        names = self._layout.names
        first_named = next((position for position, name in enumerate(names) if not _NO_NAME.fullmatch(name)), 0)
        return [
            position
            for position in candidates
            if _ID_NAME.fullmatch(names[position])
            or (_NO_NAME.fullmatch(names[position]) and (position < first_named or names[position].startswith("__")))
        ]


def training_roles(columns: Columns, layout: Layout, source: Source, *, need_label: bool) -> Roles:
    label = columns.find("--label", source.label) if source.label is not None else columns.default_label()
    if label is None and need_label:
        raise DataError(f"name the column to predict with --label. {columns.listing()}")
    named_id = None if source.id is None else columns.find("--id", source.id)
    group = None if source.groups is None else columns.match(source.groups)
    if group is None and source.groups and source.groups.isdecimal() and not os.path.exists(source.groups):
        group = columns.find("--groups", source.groups)
    time = None if source.time in (None, ROWS) else columns.find("--time", str(source.time))
    dropped = columns.find_all("--drop", source.drop)
    categorical = columns.find_all("--categorical", source.categorical)
    numeric = columns.find_all("--numeric", source.numeric)
    for option, taken in (("--drop", dropped), ("--id", [named_id]), ("--groups", [group]), ("--time", [time])):
        if label is not None and label in taken:
            raise UsageError(f"{option} names {columns.names[label]}, which is the label.")
    if both := categorical & numeric:
        raise UsageError(f"--categorical and --numeric both name {columns.names[min(both)]}.")
    rest = [at for at in range(len(layout.names)) if at not in dropped and at not in (label, named_id, group, time)]
    ids = [at for at in columns.ids_by_name(rest) if at not in categorical | numeric and any(layout.column(at))]
    features = [at for at in rest if at not in ids]
    for position in features:
        columns.match(columns.names[position])  # a model could not tell two of one name apart
    return Roles(
        features,
        label,
        named_id if named_id is not None else next(iter(ids), None),
        group,
        categorical,
        numeric,
        tuple(ids),
        time,
    )


def model_roles(columns: Columns, layout: Layout, source: Source, schema: Schema, file: str) -> Roles:
    """The columns of new rows, in the order of the model's. Others are ignored."""
    wanted = [column.name for column in schema.columns]
    if schema.has_header and not layout.header:
        raise DataError(f"{file}: it needs a header, because the model finds its columns by name: {listed(wanted)}.")
    only_features = not layout.header and len(layout.names) == len(wanted)
    found = list(range(len(wanted))) if only_features else list(map(columns.match, wanted))
    if missing := [name for name, position in zip(wanted, found, strict=True) if position is None]:
        noun = "column" if len(missing) == 1 else "columns"
        raise DataError(f"{file}: the model needs the {noun} {listed(missing)}. {columns.listing()}")
    features = [position for position in found if position is not None]
    if source.label is not None:
        label: int | None = columns.find("--label", source.label)
    else:
        label = None if only_features or schema.label is None else columns.match(schema.label)
    if source.id is not None:
        named_id: int | None = columns.find("--id", source.id)
    else:
        others = sorted(set(range(len(layout.names))).difference(features, [label]))
        stored = columns.match(schema.id) if schema.id and not only_features else None
        named_id = stored if stored is not None else next(iter(columns.ids_by_name(others)), None)
    categorical = columns.find_all("--categorical", source.categorical)
    return Roles(features, label, named_id, None, categorical, frozenset())
