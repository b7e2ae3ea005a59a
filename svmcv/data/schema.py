"""The names that a table gives to its columns and classes. An svmlight file has none."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from svmcv.words import number_text

if TYPE_CHECKING:  # only a table with free text loads it
    from svmcv.data.corpus import Corpus

NORMAL, OUTLIER = "normal", "outlier"
MAX_CATEGORIES = 1000  # that get a feature, in one column


class ColumnType(StrEnum):
    """What a column holds, and so what a row's value in the table is. A missing value is NaN in all of them."""

    NUMBER = "number"
    CATEGORY = "category"  # its position among the column's categories, or -1 for one that a model does not know
    DATE = "date"  # seconds since 1970 began, in UTC
    TEXT = "text"  # its key in the column's corpus


class Column(NamedTuple):
    """A feature column."""

    name: str
    type: ColumnType = ColumnType.NUMBER
    categories: tuple[str, ...] | None = None
    unit: str | None = None  # that the numbers were written with, such as $ or mm
    date_order: str | None = None  # dmy or mdy, if the dates were written in a form that needs it
    corpus: "Corpus | None" = None

    def described(self) -> dict[str, object]:
        """The column as plain data for JSON and a model file, neither of which holds the rows' texts."""
        return {field: getattr(self, field) for field in ("name", "categories", "type", "unit", "date_order")}


class Remarks(NamedTuple):
    """What the reader of a table did on its own, which the user should hear of. Columns go by their names."""

    unlabelled: tuple[int, ...] = ()  # the lines of the rows that were left out for lack of a label
    no_label: tuple[str, ...] = ()  # the words that stood in the place of a label, such as NA
    unused: tuple[str, ...] = ()  # all columns that are neither features nor the label
    ids: tuple[str, ...] = ()  # the columns that were taken for ids
    repeated_id: str | None = None  # the id that repeats most; without --groups, the group codes number its values
    empty: tuple[str, ...] = ()  # those without any value
    codes: tuple[str, ...] = ()  # those whose values are too varied for categories
    nested: tuple[str, ...] = ()  # those that hold lists or records
    digits: tuple[str, ...] = ()  # those whose numbers are stored as text
    merged: tuple[tuple[str, str, str], ...] = ()  # a column, a spelling in it, and the category that it counts as
    unseen: tuple[tuple[str, str], ...] = ()  # a column, and a category of it that the model does not know
    blank: tuple[int, ...] = ()  # the lines of the first new rows that had only empty cells


class Schema(NamedTuple):
    """Column j has the feature index j + 1. Where classes have names, class c has the label c + 1."""

    columns: tuple[Column, ...] = ()
    label: str | None = None  # the label column's name
    classes: tuple[str, ...] = ()
    id: str | None = None  # the id column's name
    group: str | None = None  # the name of the column that --groups took
    groups: tuple[str, ...] = ()  # its values; a row's group code is a position among them
    normal: float | None = None  # the label that --normal named; the rows then have +1 for it, and -1 for the others
    has_header: bool = True  # without one, the columns are named by their positions
    time: Column | None = None  # the one that --time took
    kept: tuple[str, ...] = ()  # the names of the columns that --keep carries along
    durations_in_ticks: bool = False  # a model of format 2 knows a Parquet duration as its stored number, not in hours

    def class_name(self, label: float) -> str | float:
        """The label as the user wrote it: a name, or the number itself."""
        if self.classes and self.normal is not None:
            return self.classes[int(self.normal) - 1] if label > 0 else OUTLIER
        return self.classes[int(label) - 1] if self.classes else label

    def class_text(self, label: float) -> str:
        name = self.class_name(label)
        return name if isinstance(name, str) else number_text(name)

    def class_word(self, label: float) -> str:
        """A class's name in a sentence or a command, where +1 and -1 could be taken for the labels they replace."""
        if self.normal is not None and not self.classes:
            return NORMAL if label > 0 else OUTLIER
        return self.class_text(label)

    def find_class(self, text: str) -> float | None:
        """The label that this text stands for, if any. A name may be in any letter case."""
        if self.normal is not None:
            label = self._replace(normal=None).find_class(text)
            if label is None:
                return {NORMAL: 1.0, OUTLIER: -1.0}.get(text.lower())
            return 1.0 if label == self.normal else -1.0
        if not self.classes:
            try:
                return float(text.replace("−", "-"))
            except ValueError:
                return None
        matches = [text] if text in self.classes else [name for name in self.classes if name.lower() == text.lower()]
        return self.classes.index(matches[0]) + 1.0 if len(matches) == 1 else None
