"""ARFF, the format of Weka and OpenML: a header that declares each attribute, and then dense or sparse rows."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain

import numpy as np

from svmcv.errors import DataError
from svmcv.formats.fault import Fault, fault
from svmcv.formats.tables.lines import columns_of, decoder, unified_lines
from svmcv.formats.tables.numbers import Notation
from svmcv.formats.tables.table import Cells, Declared, Input, RowBatch, Table
from svmcv.words import counted

_QUOTED = rb"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(
    rb"@attribute\s+(%s|[^\s{]+)\s*(\{.*\}|\w+)\s*(%s|[^\s%%]*)" % (_QUOTED, _QUOTED), re.IGNORECASE
)
_VALUE = re.compile(rb"%s|%%.*|[^,\s]+(?: +[^,\s%%][^,\s]*)*|(?<=,)(?= *(?:,|$))" % _QUOTED)
_SPARSE_VALUE = re.compile(rb"(\d+)\s+(%s|[^,\s}]+)" % _QUOTED)
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}
_TYPES = {
    **dict.fromkeys((b"numeric", b"real", b"integer"), Declared.NUMBER),
    b"string": Declared.STRING,
    b"date": Declared.DATE,
}
# Java's patterns for dates, as strptime spells them.
_DATE_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_DATE_FIELDS |= {"HH": "%H", "H": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p", "Z": "%z"}
_BATCH_CELLS = 200_000


class ArffTable(Table):
    title = "an ARFF file"
    options = ("encoding",)

    def __init__(self, opened: Input) -> None:
        super().__init__(opened)
        self._decode = decoder(b"")
        chunks = self._numbered_lines()
        names, declared = list[str](), list[Declared]()
        self._zeros = list[bytes]()  # what each attribute holds where a sparse row leaves it out
        self._date_forms = dict[int, str]()
        for lines in chunks:
            for at, (number, line) in enumerate(lines):
                if line[:5].lower() == b"@data":
                    self.set_columns(names, dict(enumerate(declared)))
                    self.header_lines = range(1, number + 1)
                    self.default_label = len(names) - 1 if names else None
                    self._unread = [chain([lines[at + 1 :]], chunks)]
                    return
                if line[:9].lower() != b"@relation":
                    name, kind = self._attribute(number, line, len(names))
                    names.append(name)
                    declared.append(kind)
        raise DataError(f"{self.name}: the ARFF file has no @data line, so it is cut short. Copy or save it again.")

    def _text(self, content: bytes) -> str:
        return self._decode([content])[0]

    def _numbered_lines(self) -> Iterator[list[tuple[int, bytes]]]:
        """The lines with their numbers, chunk by chunk, without blank lines and comments."""
        first = 1
        for chunk in unified_lines(self.input.chunks(), self.name):
            lines = list(enumerate(map(bytes.strip, chunk.split(b"\n")[:-1]), first))
            first += len(lines)
            yield [(number, line) for number, line in lines if line and not line.startswith(b"%")]

    def _attribute(self, number: int, line: bytes, position: int) -> tuple[str, Declared]:
        found = _ATTRIBUTE.match(line)
        if found is None or not (found[2].startswith(b"{") or found[2].lower() in _TYPES):
            problem = "this is no attribute of the type numeric, string, date or {a, b, ...}. Correct it, or remove it."
            raise DataError(f"{self.name}, {fault(number, self._text(line), problem)}")
        kind = _TYPES.get(found[2].lower(), Declared.CATEGORY)
        zero = b"0" if kind is Declared.NUMBER else b""
        self._zeros.append(next(iter(_values(found[2][1:-1])), b"") if kind is Declared.CATEGORY else zero)
        if kind is Declared.DATE and found[3]:
            pattern = self._text(_unquoted(found[3]))
            form = re.sub(r"'([^']*)'|([a-zA-Z])\2*", lambda part: part[1] or _DATE_FIELDS.get(part[0], "?"), pattern)
            self._date_forms[position] = form
        return self._text(_unquoted(found[1])), kind

    def batches(self, numeric: Sequence[int], textual: Sequence[int], notation: Notation) -> Iterator[RowBatch]:
        assert self.header_lines is not None
        as_texts = [*textual, *(position for position in numeric if self.declared[position] is not Declared.NUMBER)]
        step = max(_BATCH_CELLS // max(len(self.names), 1), 1)
        for lines in self._unread.pop() if self._unread else self._numbered_lines():
            lines = [(number, line) for number, line in lines if number not in self.header_lines]
            for first in range(0, len(lines), step):
                yield self._batch(lines[first : first + step], numeric, as_texts)

    def _batch(self, lines: Sequence[tuple[int, bytes]], numeric: Sequence[int], textual: Sequence[int]) -> RowBatch:
        rows, faults = dict[int, list[bytes]](), list[Fault]()
        for number, line in lines:
            values = self._sparse_values(line) if line.startswith(b"{") else _values(line)
            if len(values) == len(self.names):
                rows[number] = values
            else:
                problem = f"the row does not fit the {counted(len(self.names), 'attribute')}, or it has a weight."
                faults.append(fault(number, self._text(line), f"{problem} Correct it, or remove it."))
        numbers, texts = columns_of(list(rows.values()), numeric, textual, Notation(), self._decode)
        for position in texts.keys() & self._date_forms.keys():
            distinct, places = texts[position]
            texts[position] = Cells([_as_iso(text, self._date_forms[position]) for text in distinct], places)
        starts = np.array(list(rows), np.int64)
        return RowBatch(starts, starts, numbers, texts, faults)

    def _sparse_values(self, line: bytes) -> list[bytes]:
        """Each attribute's value in a sparse row. There are none if the row is faulty."""
        values = self._zeros.copy()
        pairs = [(int(position), value) for position, value in _SPARSE_VALUE.findall(line)]
        if re.search(rb"\}\s*,\s*\{[\d.]+\}$", line) or b"}" not in line or any(at >= len(values) for at, _ in pairs):
            return []
        for position, value in pairs:
            values[position] = _unquoted(value)
        return values


TABLE = ArffTable


def _values(line: bytes) -> list[bytes]:
    if not re.search(rb"""['"%\t]""", line):
        values = line.split(b"," if b"," in line else None)
        return [_unquoted(value.strip()) for value in values] if b"?" in line else values
    return [_unquoted(value) for value in _VALUE.findall(line) if not value.startswith(b"%")]


def _unquoted(value: bytes) -> bytes:
    """A value without its quotes and escapes. A bare question mark is missing."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in b"'\"":
        return re.sub(rb"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])
    return b"" if value == b"?" else value


def _as_iso(text: str, form: str) -> str:
    try:
        return datetime.strptime(text, form).isoformat()
    except ValueError:  # it is then read like a date in any other table
        return text
