"""One sheet of an Excel workbook as CSV, with a line for each of its rows."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from svmcv.errors import DataError, UsageError
from svmcv.formats.tables.cells import UNCOMPUTED
from svmcv.formats.text import room, too_large
from svmcv.words import listed

_CELL_BYTES = 80
_CHUNK_CELLS = 50_000
# calamine reads these two kinds of cell as empty, which would pass for missing values.
_ERROR_CELL = re.compile(rb'<c ([^>]*\bt="e"[^>]*)>.*?<v>([^<]*)</v>', re.DOTALL)
_UNCOMPUTED_CELL = re.compile(rb'<c (?![^>]*\bt="str")([^>]*)><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def sheet_as_csv(file: str | io.BytesIO, name: str, sheet: str | None, memory: int) -> tuple[Iterator[str], bool]:
    """Its text, and whether any cell stores a fraction."""
    try:
        with zipfile.ZipFile(file) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise DataError(f"{name}: this archive is no .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
            if 2 * sum(part.file_size for part in archive.infolist()) > room(memory):
                raise too_large(name, memory)
            parts = {title: archive.read(path) for title, path in _sheet_paths(archive).items()}
        with open(file, "rb") if isinstance(file, str) else io.BytesIO(file.getvalue()) as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        title = _choose_sheet(workbook, parts, name, sheet)
        if (corner := re.search(rb'<dimension ref="\w+:(\w+)"', parts[title])) and _area(
            corner[1]
        ) * _CELL_BYTES > room(memory):
            raise too_large(name, memory)
        rows = _rows(workbook.get_sheet_by_name(title, load_merged_cells=True), parts[title])
    except (zipfile.BadZipFile, CalamineError, ElementTree.ParseError, KeyError, EOFError) as error:
        raise DataError(
            f"{name}: the workbook is damaged, has a password, or is in the old .xls format. Save it as .xlsx or CSV."
        ) from error
    return _as_csv(rows), any(isinstance(value, float) and not value.is_integer() for row in rows for value in row)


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


def _choose_sheet(workbook: Any, parts: dict[str, bytes], name: str, wanted: str | None) -> str:
    if wanted is not None:
        if matches := [title for title in parts if title.lower() == wanted.lower()]:
            return matches[0]
        raise UsageError(f"--sheet {wanted}: {name} has no such sheet. Its sheets are {listed(list(parts))}.")
    visible: list[str] = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    filled = [title for title in visible if re.search(rb"<(\w+:)?(v|is)>", parts[title])]
    if len(filled) > 1:
        remedy = "Name one with --sheet, or for --test with --test-sheet."
        raise UsageError(f"{name} has several sheets with rows: {listed(filled)}. {remedy}")
    if not filled:
        raise DataError(f"{name}: the workbook is empty: it has no rows.")
    return filled[0]


def _rows(sheet: Any, xml: bytes) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)

    def put(row: int, column: int, value: object) -> None:
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = value

    # A value that is merged downward belongs to each of those rows. One merged across is a title.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in range(top + 1, min(bottom + 1, len(rows))):
            put(row, left, rows[top][left] if left < len(rows[top]) else "")
    errors = _ERROR_CELL.findall(xml) if b't="e"' in xml else []
    uncomputed = _UNCOMPUTED_CELL.findall(xml) if b"<f>" in xml else []
    for attributes, text in [*errors, *((attributes, UNCOMPUTED.encode()) for attributes in uncomputed)]:
        if reference := re.search(rb'\br="(\w+)"', attributes):
            put(*_place(reference[1]), text.decode())
    return rows


def _place(reference: bytes) -> tuple[int, int]:
    """The row and the column, from 0, of a reference such as AB12."""
    letters, column = reference.rstrip(b"0123456789"), 0
    for letter in letters:
        column = 26 * column + letter - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1


def _area(corner: bytes) -> int:
    row, column = _place(corner)
    return (row + 1) * (column + 1)


def _as_csv(rows: list[list[Any]]) -> Iterator[str]:
    step = max(_CHUNK_CELLS // max(len(rows[0]), 1), 1) if rows else 1
    for first in range(0, len(rows), step):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_cell_text, row) for row in rows[first : first + step])
        yield text.getvalue()


def _cell_text(value: object) -> str:
    """As Excel saves it in CSV, but with every digit, and on one line."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    return " ".join(str(value).splitlines())
