"""Where rows come from, and what the options say about a table."""

from typing import NamedTuple

DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy")
ROWS = "rows"  # as a time, it stands for the order of the file
_LAYOUT_OPTIONS = ("delimiter", "encoding")
_VALUED_OPTIONS = (
    "sheet",
    *_LAYOUT_OPTIONS,
    "decimal",
    "dates",
    "label",
    "id",
    "drop",
    "categorical",
    "numeric",
    "text",
    "keep",
)


class Source(NamedTuple):
    """A file, and for a table how it is written and what its columns are for."""

    path: str
    label: str | None = None
    id: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # the columns that `predict` carries along
    sheet: str | None = None
    delimiter: str | None = None  # a space stands for any run of spaces and tabs
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None  # one of DECIMAL_MARKS
    dates: str | None = None  # one of DATE_ORDERS
    groups: str | None = None  # it may name a column
    time: str | None = None  # a column, or ROWS

    def table_options(self) -> list[str]:
        """The words of the options that were given, and that only a table can take."""
        words = []
        for field in _VALUED_OPTIONS:
            value = getattr(self, field) or ()
            words += [word for each in ([value] if isinstance(value, str) else value) for word in (f"--{field}", each)]
        return words if self.header is None else [*words, "--header" if self.header else "--no-header"]

    def written_alike(self, path: str, sheet: str | None) -> "Source":
        """A file of test rows for a model of this one. Only the options on how a file is written apply to both."""
        shared = {
            field: getattr(self, field) for field in (*_LAYOUT_OPTIONS, "header", "decimal", "dates", "categorical")
        }
        return Source(path, sheet=sheet, **shared)
