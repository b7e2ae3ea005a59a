"""A table, in any form that people save it in, reads like the clean one or is refused with the cause."""

import csv
import datetime
import gzip
import io
import random

import numpy as np
import openpyxl
import pyarrow
import pyarrow.csv
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcv.errors import SvmcvError
from svmcv.formats.rows import read_rows
from svmcv.formats.source import Source
from tests.samples import MEMORY, read_dataset, write
from tests.support import IRIS, PENGUINS, note_codes, refusal, result, run, traced_memory

HEADER, *ROWS = (row[1:] for row in csv.reader(PENGUINS.read_text().splitlines()))
ROWS = ROWS[::4] + ROWS[3:4]  # the last one lacks every measurement
NUMERIC = range(2, 6)


def text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def changed(change, columns=range(8)):
    return [HEADER, *([change(cell) if at in columns else cell for at, cell in enumerate(row)] for row in ROWS)]


def with_cell(row, column, value):
    rows = [list(each) for each in (HEADER, *ROWS)]
    rows[row][column] = value
    return text(rows)


def content(path, label="species", **options):
    """All that is learned from: the columns, the classes and the values."""
    data = read_rows(Source(str(path), label, **options), MEMORY)
    return data.schema.columns, data.schema.classes, data.labels.tolist(), np.nan_to_num(data.table, nan=-9).tolist()


def thousands(cell, sign):
    return f"{int(cell):,}".replace(",", sign) if cell else ""


CLEAN = text([HEADER, *ROWS])
SUMS = [str(round(sum(float(row[at] or 0) for row in ROWS), 1)) for at in NUMERIC]
FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 9),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bom": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": text(changed(lambda cell: cell.replace(".", ",")), delimiter=";"),
    "quoted decimal commas": text(changed(lambda cell: cell.replace(".", ","))),
    "Excel's line for the delimiter": "sep=;\n" + CLEAN.replace(",", ";"),
    "all quoted": text([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "spaces around cells": CLEAN.replace(",", " , "),
    "a space before each quote": text([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace(",", ", "),
    **{
        f"missing as {word}": text(changed(lambda cell, word=word: cell or word))
        for word in ("NA", "n/a", "NULL", "?", "None", ".", "-", "#N/A")
    },
    "thousands with a comma": text(changed(lambda cell: thousands(cell, ","), [5])),
    "thousands with a space": text(changed(lambda cell: thousands(cell, "\u202f"), [5])),
    "exponents": text(changed(lambda cell: cell and f"{float(cell):.6E}", NUMERIC)),
    "title rows": "Field season, 2009,,,,,,\n,,,,,,,\nExported 12:30\n\n" + CLEAN,
    "comments": "# measured, then typed\n# twice\n" + CLEAN + "# the end\n",
    "empty rows": CLEAN.replace("\nGentoo", "\n,,,,,,,\n\n   \nGentoo") + ",,,,,,,\n\n",
    "a category in capitals": with_cell(9, 1, ROWS[8][1].upper()),
    "a stop after a category": with_cell(9, 1, ROWS[8][1] + "."),
    "numpy's header": "# " + CLEAN,
    "a code fence": f"```csv\n{CLEAN}```\n",
    "aligned columns": "".join("".join(f"{cell or '?':>19}" for cell in row) + " \n" for row in (HEADER, *ROWS)),
    "a row of units": text([HEADER, ["", "", "mm", "mm", "mm", "g", "", ""], *ROWS]),
    "headings above the header": text([["", "", "Bill", "", "Body", "", "", ""], HEADER, *ROWS]),
    "totals": text([HEADER, *ROWS, ["Total", "", *SUMS, "", ""], ["Mean", "", 1, 2, 3, 4, "", ""]]),
    "a footnote": CLEAN + ",,,,,,,\nSource: Palmer Station,,,,,,,\n",
    "joined files": CLEAN.replace("\nGentoo", "\n" + text([HEADER]) + "Gentoo", 1),
    "a delimiter after each row": CLEAN.replace("\n", ",\n"),
    "empty columns before": text([["", "", *row] for row in (HEADER, *ROWS)]),
    "pandas' index": text([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "R's row names": text([HEADER, *([f"r{n}", *row] for n, row in enumerate(ROWS))], delimiter="\t"),
    "R's write.table": text([HEADER, *([n, *row] for n, row in enumerate(ROWS))], delimiter=" ", quoting=csv.QUOTE_ALL),
    "a column of row numbers": text([[*HEADER, "n"], *([*row, 3 + n] for n, row in enumerate(ROWS))]),
    "an id by its name": text([["Bird ID", *HEADER], *([n * 37 % 11, *row] for n, row in enumerate(ROWS))]),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return content(write(tmp_path_factory.mktemp("tables") / "clean", CLEAN))


def test_the_clean_table_is_read_as_the_csv_module_reads_it(clean):
    columns, classes, labels, table = clean
    assert [column.name for column in columns] == HEADER[1:]
    assert [classes[int(label) - 1] for label in labels] == [row[0] for row in ROWS]
    for row, values in zip(ROWS, table, strict=True):
        for cell, column, value in zip(row[1:], columns, values, strict=True):
            assert value == (-9 if not cell else column.categories.index(cell) if column.categories else float(cell))


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(tmp_path, clean, form):
    assert content(write(tmp_path / "table", FORMS[form])) == clean


def test_archives_and_pipes_read_like_the_file(tmp_path, clean):
    assert content(write(tmp_path / "table.csv.gz", gzip.compress(CLEAN.encode()))) == clean
    assert result("cv", "-", "--label", "SPECIES", input=CLEAN)["data"]["rows"] == len(ROWS)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive_in_the_usual_encodings_even_far_down_the_file(tmp_path, encoding):
    rows = "x,class\n" + "1.5,a\n2.5,b\n" * 30_000 + "3.5,Adélie ñ €\n"
    path = write(tmp_path / "table", rows.encode(encoding))
    assert read_rows(Source(str(path)), 50 << 20).schema.classes == ("a", "Adélie ñ €", "b")


def test_a_table_without_a_header_takes_a_position_and_loses_no_row(tmp_path, clean):
    assert content(write(tmp_path / "table", text(ROWS)), "1")[1:] == clean[1:]


def test_an_svmlight_file_stays_one_whatever_its_name(tmp_path):
    path = write(tmp_path / "iris.csv", "Iris, after Fisher, 1936\n" + IRIS.read_text().replace(" ", "\t"))
    assert result("cv", path)["score"] == result("cv", IRIS)["score"]
    assert "--label applies only to a table" in refusal("cv", path, "--label", "x")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (with_cell(40, 2, "39 mm"), ["line 41", "'39 mm'", "bill_length_mm", "not a number"]),
        (with_cell(1, 3, "#DIV/0!"), ["line 2", "bill_depth_mm", "spreadsheet's error"]),
        (with_cell(9, 1, "#REF!"), ["line 10", "island", "spreadsheet's error"]),
        (with_cell(9, 2, "inf"), ["line 10", "not a finite"]),
        (with_cell(9, 2, "39,1"), ["line 10", "decimal mark"]),
        (with_cell(9, 0, "Adelie Total"), ["line 10", "totals"]),
        (with_cell(9, 1, "two\nlines").replace("Gentoo,Biscoe,46.1", "Gentoo,Biscoe,x"), ["line 41", "'x'"]),
        (with_cell(9, 5, "$3750"), ["line 10", "body_mass_g", "no unit"]),
        (text([HEADER, *ROWS, ["", "", *SUMS, "", ""]]), [f"line {len(ROWS) + 2}", "sums"]),
        (CLEAN.replace("Dream", "Dream, west", 1), ["9 cells", "quotes"]),
        (CLEAN.rstrip()[:-9], ["Complete the row"]),
        (CLEAN.replace(",2008\n", ',"2008\n', 1), ["quote is not closed"]),
        (CLEAN.replace("island", "sex", 1), ["both called sex"]),
        ('species,mass\na,"3,750"\nb,"4,100"\n', ["line 2", "decimals or thousands"]),
        ("species;mass\na;3.750\nb;4.100\n", ["line 2", "decimals or thousands"]),
        (text([HEADER]), ["no rows"]),
        ("", ["empty"]),
        (CLEAN.replace(",Dream,", ',",', 2), ["quote is not closed"]),
        ("species,mass,,\na,3,75,\nb,4,1,\n", ["line 2", "column 3", "decimal commas"]),
        ("mass,depth,species\n3,75,1,5,a\n4,1,2,5,b\n", ["line 2", "5 cells"]),
        ("mass,species\n37,75,a\n14,1,b\n25,5,a\n", ["line 2", "3 cells"]),
        ("species" + ",x" * 100_000 + "\na" + ",1" * 100_000, ["limit of 100,000"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_cause(table, words):
    message = refusal("cv", "-", "--label", "species", input=table, status=1)
    assert all(word in message for word in words), message


def test_categorical_takes_a_column_as_written(tmp_path):
    columns = content(write(tmp_path / "table", with_cell(9, 6, "MALE")), categorical=("sex,year",))[0]
    assert [column.categories for column in columns[-2:]] == [("female", "MALE", "male"), ("2007", "2008", "2009")]


def test_none_is_a_class_unless_the_file_uses_it_for_missing_numbers(tmp_path):
    assert content(write(tmp_path / "table", "y,x\nNone,1.5\nmild,2\n"), "y")[1] == ("mild", "None")


@pytest.mark.parametrize("name", ["", "Id", "patient_id", "n"])
def test_row_numbers_in_a_sorted_table_do_not_leak_the_class(name):
    draw = random.Random(0).random
    table = text([[name, "x", "class"], *([n + 1, round(draw(), 3), "ab"[n >= 100]] for n in range(200))])
    found = result("cv", "-", input=table)
    assert found["score"] < 0.65 and "id-column" in note_codes(found)
    assert result("cv", "-", "--numeric", 1, input=table)["score"] > 0.9


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([float(cell) if str(cell).replace(".", "", 1).isdigit() else cell or None for cell in row])
    book.save(path)
    return book


def test_a_workbook_reads_like_the_csv(tmp_path, clean):
    path = tmp_path / "book.xlsx"
    book = workbook(path, ("empty", []), ("birds", [["Field season"], [], *([None, *row] for row in (HEADER, *ROWS))]))
    assert content(path) == clean
    book["birds"].merge_cells("B4:B12")
    book.save(path)
    assert content(path) == clean
    assert result("check", "-", "--label", "species", input=path.read_bytes())["data"]["rows"] == len(ROWS)


def test_one_of_several_tables_must_be_named_but_a_sheet_of_remarks_is_none(tmp_path, clean):
    sheets = ("Read me", [["Notes"]]), ("Birds", [HEADER, *ROWS]), ("Nests", [["site", "eggs"], ["a", 2]])
    workbook(path := tmp_path / "book.xlsx", *sheets[:2])
    assert content(path) == clean
    workbook(path, *sheets)
    assert "Birds, Nests. Name one with --sheet" in refusal("check", path)
    assert content(path, sheet="birds") == clean


@pytest.mark.parametrize(
    ("value", "words"),
    [("#DIV/0!", "spreadsheet's error"), ("=1+1", "never computed"), (datetime.date(2009, 1, 2), "not a number")],
)
def test_a_workbooks_error_or_formula_does_not_pass_for_a_missing_value(tmp_path, value, words):
    book = workbook(path := tmp_path / "book.xlsx", ("birds", [HEADER, *ROWS]))
    book["birds"]["C7"] = value
    book.save(path)
    message = refusal("cv", path, "--label", "species", status=1)
    assert "line 7" in message and "bill_length_mm" in message and words in message


def test_parquet_reads_like_the_csv_and_keeps_its_categories(tmp_path, clean):
    table = pyarrow.csv.read_csv(io.BytesIO(CLEAN.encode()))
    pyarrow.parquet.write_table(table.append_column("tags", [[[1]] * len(ROWS)]), tmp_path / "table")
    assert content(tmp_path / "table", drop=("tags",)) == clean
    pyarrow.parquet.write_table(
        table.set_column(7, "year", table["year"].cast("string").dictionary_encode()), tmp_path / "table"
    )
    assert content(tmp_path / "table")[0][-1].categories == ("2007", "2008", "2009")


@pytest.mark.parametrize("start", [b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"])
def test_a_damaged_binary_table_is_refused(start):
    assert "damaged" in refusal("check", "-", input=start + bytes(range(256)), status=1)


@settings(max_examples=40)
@given(st.lists(st.floats(-1e300, 1e300), min_size=3, max_size=9), st.sampled_from(",;\t"))
def test_numbers_keep_every_bit(tmp_path_factory, values, delimiter):
    rows = [["x", "class"], [0.25, "a"], *([repr(value), "b"] for value in values)]
    path = write(tmp_path_factory.getbasetemp() / "bits", text(rows, delimiter=delimiter))
    assert read_rows(Source(str(path)), MEMORY).values.tolist() == [0.25, *values]


def test_damaged_tables_give_only_svmcvs_own_errors(tmp_path):
    draw, accepted = random.Random(1), 0
    words = [*'",;\t\n\r#\0é-.', "", "NA", "1e999", '""', "Total", "\n\n", "1,5", "sep=;\n"]
    for _ in range(400):
        damaged = text([HEADER, *ROWS[::12]])
        for at in (draw.randrange(len(damaged)) for _ in range(draw.choice([1, 1, 3]))):
            damaged = damaged[:at] + draw.choice(words) + damaged[at + draw.choice([0, 1, 4]) :]
        run("check", write(tmp_path / "table", damaged), status=None)
        try:
            accepted += len(content(tmp_path / "table")[2]) >= len(ROWS[::12]) - 3
        except SvmcvError:
            continue
    assert 0 < accepted < 400


def test_a_table_of_many_blocks_keeps_its_lines_and_streams_through_predict(tmp_path):
    rows = "id,x,kind,class\n" + '"a\nb",1.25,u,p\nc,2.25,v,q\n' * 40_000
    run("train", "-", "-o", tmp_path / "model", input=rows[: 16 + 26 * 20])
    with traced_memory() as memory:
        done = run("predict", tmp_path / "model", write(tmp_path / "new", rows), "--memory", "20M", "-j", 1)
        assert memory()[1] < 20 << 20
    assert done.stdout == "p\nq\n" * 40_000
    assert "line 120002: 'x'" in refusal("cv", "-", "--memory", "120M", input=rows + "d,x,u,p\n", status=1)


def test_every_row_of_a_long_table_gets_the_code_of_its_sorted_category(tmp_path):
    codes = np.random.default_rng(0).integers(3, size=(10_000, 2))
    codes[0] = 2  # so that the categories are not met in their sorted order
    text = "colour,label\n" + "".join(f"{'bgr'[colour]},{'xyz'[label]}\n" for colour, label in codes)
    data = read_dataset(write(tmp_path / "long.csv", text))
    assert data.table[:, 0].tolist() == codes[:, 0].tolist()
    assert data.labels.tolist() == (codes[:, 1] + 1).tolist()
