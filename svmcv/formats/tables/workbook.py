"""One sheet of an Excel workbook. Its cells have types, but its layout is as free as a text's."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from svmcv.errors import DataError, UsageError
from svmcv.formats.tables.footer import FOOTER_ROWS, footer_rows
from svmcv.formats.tables.layout import Row, find_layout, take_head
from svmcv.formats.tables.numbers import UNCOMPUTED, Notation
from svmcv.formats.tables.table import Cells, Declared, Input, RowBatch, Table
from svmcv.words import listed

_CELL_BYTES = 80
_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?')
_NOTHING = type(None)


class WorkbookTable(Table):
    title = "a workbook"
    options = ("sheet", "header")
    points_may_group = True

    def __init__(self, opened: Input) -> None:
        super().__init__(opened)
        try:
            cells = self._read_sheet(opened.seekable())
        except (zipfile.BadZipFile, CalamineError, ElementTree.ParseError, KeyError, EOFError) as error:
            raise DataError(
                f"{self.name}: the workbook is damaged, has a password, or is in the old .xls format. Save it as .xlsx "
                "or CSV."
            ) from error

        def row(line: int) -> Row:
            return Row(line, line, list(map(_text, cells[line - 1])))

        filled = (line for line, values in enumerate(cells, 1) if any(value is not None for value in values))
        layout = find_layout([row(line) for line in take_head(filled, lambda _: len(cells[0]))], opened)
        body = range(layout.body, len(cells) + 1)
        footer = footer_rows([row(line) for line in body[-FOOTER_ROWS:]], layout)
        header = cells[layout.header.start - 1] if layout.header and len(layout.names) > 1 else None
        lines = [line for line in body[: len(body) - len(footer)] if cells[line - 1] != header]
        blanks = {line for line in lines if all(value is None for value in cells[line - 1])}
        self._blanks = sorted(blanks) if opened.model else []
        self._lines = [line for line in lines if opened.model or line not in blanks]
        self._columns = list(zip(*(cells[line - 1] for line in self._lines), strict=True)) or [()] * len(layout.names)
        self.set_columns(layout.names, {at: _declared(column) for at, column in enumerate(self._columns)})
        self.has_header = bool(layout.header)
        first_rows = (cells[each.line - 1] for each in layout.sample)
        self.sample = [[value if isinstance(value, str) else "" for value in values] for values in first_rows]
        self.skipped = (*layout.skipped, *(each.line for each in footer if each.filled))
        mixed = (column for column, kind in zip(self._columns, self.declared, strict=True) if kind is Declared.NOTHING)
        if any(isinstance(value, float) and value % 1 for column in mixed for value in column):
            self.decimal_mark = "."

    def batches(self, numeric: Sequence[int], textual: Sequence[int], notation: Notation) -> Iterator[RowBatch]:
        as_texts = {*textual, *(position for position in numeric if self.declared[position] is not Declared.NUMBER)}
        numbers = np.full((len(self._lines), len(numeric)), np.nan)
        for place, position in enumerate(numeric):
            if position not in as_texts:
                numbers[:, place] = np.array(self._columns[position], np.float64)
        texts = {position: Cells.of(list(map(_text, self._columns[position])), list) for position in as_texts}
        lines = np.array(self._lines, np.int64)
        yield RowBatch(lines, lines, numbers, texts, blanks=self._blanks)

    def _read_sheet(self, file: str | io.BytesIO) -> list[list[Any]]:
        """Every cell's value from A1 on, with None for an empty one."""
        with zipfile.ZipFile(file) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise DataError(
                    f"{self.name}: this archive is no .xlsx workbook. Unpack it, or save it as .xlsx or CSV."
                )
            self.input.require_room(2 * sum(part.file_size for part in archive.infolist()))
            parts = {title: archive.read(part) for title, part in _sheet_paths(archive).items()}
            awaits_calculation = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        with open(file, "rb") if isinstance(file, str) else io.BytesIO(file.getvalue()) as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        title = self._choose_sheet(workbook, parts)
        height, columns = _used_area(parts[title])
        self.input.require_room(height * (1 + max(columns, default=0)) * _CELL_BYTES)
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        cells = [list(map(_value, row)) for row in values]
        # A value that is merged downward belongs to each of those rows. One merged across is a title.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in cells[top + 1 : bottom + 1]:
                row[left : left + 1] = cells[top][left : left + 1]
        for line, column in _uncomputed(parts[title], awaits_calculation):
            if line < len(cells) and column < len(cells[line]):
                cells[line][column] = UNCOMPUTED
        return cells

    def _choose_sheet(self, workbook: Any, parts: dict[str, bytes]) -> str:
        if (wanted := self.input.source.sheet) is not None:
            if matches := [title for title in parts if title.lower() == wanted.lower()]:
                return matches[0]
            raise UsageError(f"--sheet {wanted}: {self.name} has no such sheet. Its sheets are {listed(list(parts))}.")
        visible: list[str] = [
            each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible
        ]
        filled = [title for title in visible if re.search(rb"<(\w+:)?(v|is)>", parts[title])]
        model = self.input.model
        if len(filled) > 1 and (model is None or len(model.columns) > 1):  # then a sheet of one column holds remarks
            filled = [title for title in filled if len(_used_area(parts[title])[1]) > 1] or filled
        if len(filled) > 1:
            remedy = "Name one with --sheet, or for --test with --test-sheet."
            raise UsageError(f"{self.name} has several sheets with rows: {listed(filled)}. {remedy}")
        if not filled:
            raise DataError(f"{self.name}: the workbook is empty: it has no rows.")
        return filled[0]


TABLE = WorkbookTable


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is, by its title."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"].removeprefix("/xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {
        sheet.attrib["name"]: f"xl/{targets[value]}"
        for sheet in sheets
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }


def _used_area(xml: bytes) -> tuple[int, set[int]]:
    """The last row that has a value, and the positions of the columns that have one. A format alone does not count."""
    rows, letters = 0, set[bytes]()
    for found in re.finditer(rb'c r="([A-Z]+)(\d+)"[^>]*+(?<!/)>', xml):
        letters.add(found[1])
        rows = max(rows, int(found[2]))
    return rows, set(map(_column_position, letters))


def _uncomputed(xml: bytes, awaits_calculation: bool) -> list[tuple[int, int]]:
    """The row and the column, from 0, of each formula without a result. Some libraries store 0 in place of all."""
    formulas = list(_FORMULA_CELL.finditer(xml)) if b"<f" in xml else []
    has_placeholders = awaits_calculation and all(found[4] in (None, b"", b"0") for found in formulas)
    return [
        (int(found[2]) - 1, _column_position(found[1]))
        for found in formulas
        if has_placeholders or (not found[4] and not (b't="str"' in found[3] and b"<v" in found[0]))
    ]


def _column_position(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _value(value: Any) -> Any:
    """A cell's value. An empty text and the error #N/A are missing, and a duration is its hours."""
    if isinstance(value, CellError):
        return None if value.value == "#N/A" else value
    if isinstance(value, str):
        return value.strip() or None
    return value.total_seconds() / 3600 if isinstance(value, datetime.timedelta) else value


def _declared(column: Sequence[object]) -> Declared:
    """The type that all of a column's cells share. Where they differ, it declares nothing."""
    kinds = set(map(type, column)) - {_NOTHING}
    if kinds <= {int, float}:
        return Declared.NUMBER
    return Declared.STRING if kinds == {str} and UNCOMPUTED not in column else Declared.NOTHING


def _text(value: object) -> str:
    """A value as Excel shows it, but with every digit, and with dates in ISO's form."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, CellError):
        return value.value
    return "" if value is None else str(value)
