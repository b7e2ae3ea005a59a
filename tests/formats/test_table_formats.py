"""Parquet, ARFF and workbooks keep the types that they declare."""

import datetime
import decimal
import io

import numpy as np
import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from scipy.io import arff

from tests.samples import write
from tests.support import note_codes, records, refusal, result, run, traced_memory
from tests.tables import cells_of, noise, read, types_of

NOON = datetime.datetime(2021, 3, 4, 12, tzinfo=datetime.UTC)


def parquet(**columns):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), content)
    return content.getvalue()


def workbook(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy", "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for place, cell in enumerate(row):
                (sheet.write_formula if isinstance(cell, tuple) else sheet.write)(
                    number, place, *(cell if isinstance(cell, tuple) else [cell])
                )
    return content.getvalue()


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (["02134", "10001"], "string", ["02134", "10001"]),
        (["NA", "None"], pyarrow.string_view(), ["NA", "None"]),
        ([b"caf\xc3\xa9", b"\xff\x00"], "binary", ["café", "ff00"]),
        ([b"ab", b"cd"], pyarrow.binary(2), ["ab", "cd"]),
        ([True, False], "bool", ["true", "false"]),
        ([0.1, 1e-7], "float32", [0.1, 1e-7]),
        ([2**60 + 1, -3], "int64", [2.0**60, -3]),
        ([decimal.Decimal("1.10"), decimal.Decimal("-2.35")], pyarrow.decimal128(5, 2), [1.1, -2.35]),
        ([NOON.date()] * 2, "date32", [NOON.timestamp() - 12 * 3600] * 2),
        ([NOON] * 2, pyarrow.timestamp("ns", "Asia/Tokyo"), [NOON.timestamp()] * 2),
        (["2021-03-04T12:00:00"] * 2, "large_string", [NOON.timestamp()] * 2),
        ([datetime.timedelta(minutes=90)] * 2, pyarrow.duration("ms"), [1.5, 1.5]),
        ([datetime.time(6, 30)] * 2, pyarrow.time64("us"), [6.5, 6.5]),
    ],
)
def test_each_type_of_parquet_gives_its_own_values(tmp_path, values, kind, expected):
    content = parquet(x=pyarrow.array([*values, None], kind), label=["NA", "EU", "EU"])
    data = read(tmp_path, content)
    assert (cells_of(data)["x"], data.schema.classes) == ([*expected, None], ("EU", "NA"))


@pytest.mark.parametrize("name", [None, "sample"])
def test_a_pandas_index_is_no_feature_and_none_after_a_split(tmp_path, name):
    frame = pandas.DataFrame({"x": noise(40), "grade": pandas.Categorical([1, 2] * 20), "label": ["a", "b"] * 20})
    frame.set_axis(pandas.Index(np.arange(40) ** 2, name=name)).to_parquet(tmp_path / "all")
    assert types_of(read(tmp_path, (tmp_path / "all").read_bytes())) == {"x": "number", "grade": "category"}
    run("split", tmp_path / "all", "--train", tmp_path / "train")
    assert result("cv", tmp_path / "train")["data"]["columns"] == ["x", "grade"]


def test_long_columns_of_strings_and_ids_keep_their_rows(tmp_path):
    kinds = [None if row % 7 == 0 else f"k{row // 1000}" for row in range(60_000)]
    ids = [f"row{row:0100}" for row in range(60_000)]
    data = read(tmp_path, parquet(id=ids, kind=kinds, label=[0, 1] * 30_000))
    assert (cells_of(data)["kind"], data.ids.tolist()) == (kinds, ids)


def test_nested_columns_are_left_out_with_a_note():
    content = parquet(x=noise(10), tags=[[1, 2]] * 10, place=[{"town": "Bern"}] * 10, label=["a", "b"] * 5)
    found = result("cv", "-", input=content)
    assert found["data"]["columns"] == ["x"] and "tags, place" in found["notes"][0]["message"]


def test_an_infinite_number_is_named_by_its_row():
    assert "line 2: 'inf'" in refusal("cv", "-", input=parquet(x=[1, np.inf], label=["a", "b"]), status=1)


@pytest.mark.parametrize("drop", [(), ("blob",)])
def test_a_long_string_that_all_rows_share_is_held_once_or_not_read(tmp_path, drop):
    blob = pyarrow.DictionaryArray.from_arrays(np.zeros(3000, np.int32), ["z" * 500_000])
    content = io.BytesIO()
    table = pyarrow.table({"x": noise(3000), "blob": blob, "label": ["a", "b"] * 1500})
    pyarrow.parquet.write_table(table, content, store_schema=False)
    before = pyarrow.default_memory_pool().total_bytes_allocated()
    assert len(read(tmp_path, content.getvalue(), drop=drop)) == 3000
    assert pyarrow.default_memory_pool().total_bytes_allocated() - before < (500_000 if drop else 20 << 20)


def test_a_very_wide_table_takes_little_memory_for_each_column(tmp_path):
    header = ",".join([*(f"g{number}" for number in range(20_000)), "label"])
    content = f"{header}\n" + "".join(f"{f'{row}.5,' * 20_000}{'ab'[row % 2]}\n" for row in range(4))
    before = pyarrow.default_memory_pool().total_bytes_allocated()
    with traced_memory() as memory:
        assert read(tmp_path, content, 300 << 20).features == 20_000
        by_arrow = pyarrow.default_memory_pool().total_bytes_allocated() - before
        assert memory()[1] + by_arrow < 20_000 * 2000


def test_a_row_of_nulls_gets_its_prediction(tmp_path):
    run("train", "-", "-o", tmp_path / "model", input=parquet(x=noise(10), label=["a", "b"] * 5))
    assert len(result("predict", tmp_path / "model", "-", input=parquet(x=[1.0, None, None]))["predictions"]) == 3


def test_a_workbook_keeps_its_texts_and_dates(tmp_path):
    day = datetime.datetime(2021, 3, 4)
    data = read(
        tmp_path, workbook([["zip", "day", "x", "label"], ["02134", day, 1.5, "NA"], ["10001", day, "n/a", "EU"]])
    )
    assert cells_of(data) == {"zip": ["02134", "10001"], "day": [NOON.timestamp() - 12 * 3600] * 2, "x": [1.5, None]}
    assert data.schema.classes == ("EU", "NA")


def test_numbers_that_are_stored_as_text_are_named():
    def stored(values):
        return workbook([["x", "z", "label"], *([str(x), row % 3, "ab"[row % 2]] for row, x in enumerate(values))])

    assert "stored as text" in refusal("cv", "-", input=stored(noise(40)), status=1)
    assert result("cv", "-", "--numeric", "x", input=stored(noise(40)))["data"]["features"] == 2
    assert "numbers-as-text" in note_codes(result("cv", "-", input=stored([2007, 2008] * 20)))


def test_a_workbooks_text_with_a_point_may_be_a_thousand_in_new_rows(tmp_path):
    run("train", "-", "-o", tmp_path / "model", input="x,label\n3750,a\n4000,b\n")
    assert "--decimal" in refusal("predict", tmp_path / "model", "-", input=workbook([["x"], ["3.750"]]), status=1)


def test_a_formula_counts_only_if_its_result_is_stored(tmp_path):
    def rows(*results):
        return workbook(
            [["x", "label"], *([("=1+1", None, value), "ab"[row % 2]] for row, value in enumerate(results))]
        )

    assert "never computed" in refusal("cv", "-", input=rows(0, 0), status=1)
    assert cells_of(read(tmp_path, rows(2, 0))) == {"x": [2, 0]}


def test_a_far_cell_counts_only_if_it_has_a_value(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["x", "label"], [1, "a"], [2, "b"]])))
    book.active["AMJ1048576"].number_format = "0.00"
    book.save(tmp_path / "book")
    assert result("check", tmp_path / "book", "--memory", "200M")["data"]["rows"] == 2
    book.active["AMJ1048576"] = 1
    book.save(tmp_path / "book")
    assert "memory limit" in refusal("check", tmp_path / "book", "--memory", "200M", status=1)


def test_split_turns_no_text_into_a_formula_and_no_number_into_text(tmp_path):
    rows = [["remark", "x", "label"], *[["=1+2", -1.5e-7, "-ve"], ["two\nlines", 3, "+ve"]] * 4]
    run("split", "-", "--train", tmp_path / "train", "--test", tmp_path / "test", input=workbook(rows))
    found = [tuple(row.values()) for name in ("train", "test") for row in records((tmp_path / name).read_text())]
    assert sorted(found) == [("'=1+2", "-1.5e-07", "-ve")] * 4 + [("two\nlines", "3", "+ve")] * 4


ARFF = """% Weather, with a comment
@RELATION weather

@ATTRIBUTE 'air temperature' REAL
@attribute outlook {sunny, 'light rain', NA}
@attribute day date "yyyy-MM-dd HH:mm"
@attribute play {0,1}

@DATA
21.5,sunny,"2021-03-04 12:00",1
% another
?,'light rain',?,0
-3e1,NA,"2021-03-05 12:00",1
7,?,"2021-03-06 12:00",0
"""


def test_arff_is_read_as_scipy_reads_it_and_its_last_column_is_the_label(tmp_path):
    theirs, _ = arff.loadarff(io.StringIO(ARFF.replace("'light rain'", '"light rain"')))
    data = read(tmp_path, ARFF)
    assert np.array_equal(data.table[:, 0], theirs["air temperature"], equal_nan=True)
    assert [name or "?" for name in cells_of(data)["outlook"]] == [name.decode() for name in theirs["outlook"]]
    assert cells_of(data)["day"] == [NOON.timestamp(), None, NOON.timestamp() + 86_400, NOON.timestamp() + 172_800]
    assert [data.schema.class_name(label) for label in data.labels] == [name.decode() for name in theirs["play"]]


def test_arff_with_sparse_rows_and_escapes(tmp_path):
    header = "@relation r\n@attribute x numeric\n@attribute s string\n@attribute c {no,yes}\n@data\n"
    data = read(tmp_path, header + "{0 2.5, 1 'it\\'s, a\\nb', 2 yes}\n{1 '?'}\n3, \"c d\", no % remark\n")
    assert cells_of(data) == {"x": [2.5, 0, 3], "s": ["it's, a\nb", "?", "c d"]}
    assert data.labels.tolist() == [2, 1, 1]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("7,?", "7", "line 14"), ("21.5", "warm", "line 10"), ("REAL", "relational", "line 4"), ("@DATA", "", "line 10")],
)
def test_a_fault_in_arff_is_named_by_its_line(old, new, words):
    assert words in refusal("cv", "-", input=ARFF.replace(old, new), status=1)


def test_arff_is_split_into_arff(tmp_path):
    run("split", "-", "--test-size", 0.5, "--train", tmp_path / "train", input=ARFF)
    assert len(read(tmp_path, (tmp_path / "train").read_text())) == 2


def test_other_formats_are_named_for_what_they_are(tmp_path):
    for version in (114, 118):
        pandas.DataFrame({"x": [1]}).to_stata(tmp_path / "stata", version=version)
        assert "Stata" in refusal("cv", tmp_path / "stata", status=1)
    for json in (b'[\n  {\n    "x": 1,\n    "y": 2\n  }\n]', b'{"x": 1, "y": 2}\n{"x": 3, "y": 4}\n'):
        assert "a JSON file" in refusal("cv", write(tmp_path / "json", json), status=1)
    assert "SPSS" in refusal("cv", write(tmp_path / "spss", b"$FL2@(#) IBM SPSS STATISTICS\0\0"), status=1)
    write(tmp_path / "part-0.parquet", parquet(x=[1]))
    assert "folder of Parquet files" in refusal("cv", tmp_path, status=1)


def test_an_option_for_text_is_refused_for_other_formats():
    assert "--no-header does not apply" in refusal("cv", "-", "--no-header", input=parquet(x=[1]))


def test_a_duration_is_its_hours_in_a_workbook_and_after_a_split(tmp_path):
    waits = [datetime.timedelta(minutes=90), None] * 4
    content = parquet(wait=waits, label=["a", "a", "b", "b"] * 2)
    run("split", "-", "--train", tmp_path / "train", input=content)
    assert set(cells_of(read(tmp_path, (tmp_path / "train").read_text()))["wait"]) == {1.5, None}
    book = openpyxl.Workbook()
    for row in (["wait", "label"], [waits[0], "a"], [waits[0], "b"]):
        book.active.append(row)
    book.save(tmp_path / "book")
    assert cells_of(read(tmp_path, (tmp_path / "book").read_bytes()))["wait"] == [1.5, 1.5]


def test_split_names_the_columns_whose_types_csv_cannot_keep(tmp_path):
    strings = {"row_id": list("12345678"), "zip": ["02134", None] * 4, "town": ["Bern", "7"] * 4, "none": [None] * 8}
    content = parquet(**strings, x=noise(8), label=["NA", "EU"] * 4)
    assert "texts in zip, label will be read" in run("split", "-", "--train", tmp_path / "train", input=content).stderr
