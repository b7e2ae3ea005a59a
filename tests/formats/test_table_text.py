"""Delimited text: its encodings, its quotes, its header, and blocks that change nothing."""

import csv
import io
import random

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.samples import write
from tests.support import records, refusal, result, run, spawn
from tests.tables import cells_of, csv_of, labelled, noise, read


@pytest.mark.parametrize("names", [("≤18", "≥65"), ("α", "β"), ("HER2+", "HER2−"), ("да", "нет"), ("Ã©", "한")])  # noqa: RUF001
def test_valid_utf8_is_utf8(tmp_path, names):
    assert set(read(tmp_path, csv_of(x=[1, 2], label=names)).schema.classes) == set(names)


@pytest.mark.parametrize(
    ("names", "encoding", "line_end", "options"),
    [
        (("Genève", "Zürich €"), "cp1252", "\r\n", {}),
        (("Genève", "Zürich"), "macroman", "\r", {}),
        (("Kraków", "Łódź"), "cp1250", "\n", {"encoding": "cp1250"}),
        (("ソ表", "ポ"), "cp932", "\n", {"encoding": "cp932"}),
    ],
)
def test_other_encodings_open_unasked_or_by_name(tmp_path, names, encoding, line_end, options):
    content = csv_of(x=[1, 2], label=names).replace("\n", line_end).encode(encoding)
    assert read(tmp_path, content, **options).schema.classes == names


def test_a_wrong_or_unknown_encoding_is_named():
    assert "--encoding" in refusal("cv", "-", "--encoding", "utf-8", input="x,y\n1,é\n".encode("cp1252"), status=1)
    assert "--encoding" in refusal("cv", "-", "--encoding", "hex")


def test_split_keeps_a_named_encoding(tmp_path):
    path = write(tmp_path / "all", csv_of(x=noise(8), label=["Kraków", "Łódź"] * 4).encode("cp1250"))
    run("split", path, "--encoding", "cp1250", "--train", tmp_path / "train")
    assert set((tmp_path / "train").read_bytes().splitlines()) < set(path.read_bytes().splitlines())


@pytest.mark.parametrize(
    ("table", "cells"),
    [
        ("x,cell,label\n1,a|b,p\n2,c|d,q\n", ["a|b", "c|d"]),
        ("x,cell,label\n1,a;b;c;d,p\n2,e;f;g;h,q\n", ["a;b;c;d", "e;f;g;h"]),
        ('x,cell,label\n1,"12 Main St, Apt 4\nTown, IL, US",p\n2,b,q\n', ["12 Main St, Apt 4\nTown, IL, US", "b"]),
        ('x, cell, label\n1, "a, b" , p\n2, "c ""d""", q\n', ["a, b", 'c "d"']),
        ('x\tcell\tlabel\n1\t"a\tp\n2\tb"\tq\n', ['"a', 'b"']),
        ('x\tcell\tlabel\n1\t"a\nb"\tp\n2\t"c" d\tq\n', ["a\nb", '"c" d']),
        ('"x" "cell" "label"\n"1" 1 "5\\" wide" "p"\n"2" 2 "say \\"hi\\"" "q"\n', ['5" wide', 'say "hi"']),
        ('x,cell,label\n1,"C:\\dir\\","p"\n2,5" wide,"q"\n', ["C:\\dir\\", '5" wide']),
        (f"x,cell,label\n1,{'z' * 140_000},p\n2,b,q\n", ["z" * 140_000, "b"]),
    ],
    ids=range(9),
)
def test_each_writers_quotes_and_signs_within_cells(tmp_path, table, cells):
    assert cells_of(read(tmp_path, table)) == {"x": [1, 2], "cell": cells}


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.lists(st.text('ab ,;|"\n#é', min_size=1).map("k{}k".format), min_size=2, max_size=5), st.sampled_from(",;|\t")
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, delimiter):
    data = read(tmp_path_factory.getbasetemp(), labelled(delimiter, x=noise(len(texts)), cell=texts), text=("cell",))
    assert cells_of(data)["cell"] == texts


def test_the_delimiter_can_be_named(tmp_path):
    assert cells_of(read(tmp_path, "x~label\n1,5~a\n2~b\n", delimiter="~")) == {"x": [1.5, 2]}
    assert "--delimiter" in refusal("cv", "-", "--label", "label", input="x~label\n1~a\n2~b\n")
    for name in ("tab", "\t", "space"):
        assert result("check", "-", "--delimiter", name, input="x\tlabel\n1\ta\n2\tb\n")["data"]["features"] == 1


def test_columns_aligned_with_spaces_and_tabs(tmp_path):
    table = '18.0   8   307.0\t"chevy nova"\n 9.5  12     ?  \t"ford"\n18.0   4    97.0\t"ford"\n'
    expected = {"2": [8, 12, 4], "3": [307, None, 97], "4": ["chevy nova", "ford", "ford"]}
    assert cells_of(read(tmp_path, table, label="1")) == expected


def test_a_header_of_numbers_is_asked_about_and_a_row_of_answers_is_not(tmp_path):
    rows = "".join(f"{'ab'[row % 2]},{row % 5},{row % 3},{row % 4}\n" for row in range(20))
    assert "--header or --no-header" in refusal("cv", "-", "--label", 1, input=f"type,400,410,420\n{rows}", status=1)
    assert len(read(tmp_path, f"type,400,410,420\n{rows}", label="1", header=True)) == 20
    assert len(read(tmp_path, f"type,400,410,420\n{rows}", label="1", header=False)) == 21
    assert len(read(tmp_path, f"a,1,2,3\n{rows}", label="1")) == 21
    assert result("check", "-", input="p,y,n\nq,n,n\np,y,y\n" * 4)["data"]["rows"] == 12


def test_a_year_can_name_the_label_or_show_a_header(tmp_path):
    table = csv_of(
        country=[f"c{row}" for row in range(40)], **{str(year): noise(40, year) for year in range(2018, 2022)}
    )
    assert read(tmp_path, table, label="2021").labels.tolist() == noise(40, 2021)
    assert "--header" in refusal("check", "-", input=table, status=1)


def test_spaces_part_numbers_under_a_header_but_not_the_words_of_a_text(tmp_path):
    assert cells_of(read(tmp_path, "x z label\n1 2 a\n3 4 b\n")) == {"x": [1, 3], "z": [2, 4]}
    assert cells_of(read(tmp_path, "a\tsee you at 5\nb\twin a free 7\n" * 3, label="1")).keys() == {"2"}


def test_check_names_the_fault_where_no_row_is_left():
    assert "3 cells" in refusal("check", "-", input="x,label\n1,5,a\n1,25,b\n", status=1)


def test_a_first_row_with_many_empty_cells_is_no_title(tmp_path):
    assert len(read(tmp_path, "1.5,,,,a\n" + "1,2,3,4,b\n2,3,4,5,a\n" * 3, label="5")) == 7


def test_a_tsv_of_20_000_columns(tmp_path):
    table = labelled("\t", **{f"gene{number}": [number, 0.5] for number in range(20_000)})
    assert read(tmp_path, table).table[0].tolist() == list(range(20_000))


def long_table(oddity):
    """It is long enough for several blocks. Rows 5,000 and 14,000 are the `oddity`."""
    draw = random.Random(0)
    kinds = ['"a, b"', '"say ""hi"""', '"two\nlines"', "plain", "é", ""]
    rows = [
        f"{draw.gauss(0, 9):.5f},{draw.choice(kinds)},{draw.choice(['', 'NA', 7, 8.25])},p{'x' * 30}"
        for _ in range(16_000)
    ]
    rows[5000] = rows[14_000] = oddity
    return "x,kind,z,label\n" + "\n".join(rows) + "\n"


def test_a_long_table_is_read_as_pandas_reads_it(tmp_path):
    table = long_table("1e3,plain,-0.5,q")
    expected = pandas.read_csv(io.StringIO(table)).drop(columns="label")
    assert cells_of(read(tmp_path, table)) == expected.astype(object).where(expected.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    "oddity", ["", ",,,", "# a remark", "x,kind,z,label", '1, "a, b" ,.,q', '1,"5\\" wide",2,q', '"1,234.5",plain,2,q']
)
def test_neither_the_size_of_the_blocks_nor_the_parser_that_takes_them_changes_anything(tmp_path, oddity):
    tight, roomy = (read(tmp_path, long_table(oddity), memory) for memory in (12 << 20, 1 << 30))
    assert tight.schema == roomy.schema and np.array_equal(tight.lines, roomy.lines)
    assert np.array_equal(tight.table, roomy.table, equal_nan=True)
    assert len(tight) == (16_000 if oddity.endswith("q") else 15_998)


def test_codes_keep_their_spelling_if_the_column_turns_out_to_hold_words_far_down(tmp_path):
    codes = ["007", "1.50"] * 20_000 + ["none of them"] * 50_000
    assert read(tmp_path, labelled(code=codes)).schema.columns[0].categories == ("007", "1.50", "none of them")


@pytest.mark.parametrize("spell", [lambda row: str(1234567890123456789 + row), "{:05}".format])
def test_a_guessed_id_comes_out_as_it_went_in(tmp_path, spell):
    ids = list(map(spell, range(1, 31)))
    run("cv", "-", "--predictions", tmp_path / "out", input=labelled(sample=ids, x=noise(30)))
    assert [row["id"] for row in records((tmp_path / "out").read_text())] == ids


def test_data_is_written_as_utf8_and_as_it_was_whatever_the_terminal(tmp_path, monkeypatch):
    names = ["東\u3000\ufa19", "IFN-γ", "می\u200cخواهم"]  # noqa: RUF001
    path = write(tmp_path / "table", csv_of(id=names * 4, x=[0, 5, 10] * 4, label=names * 4))
    run("train", path, "-c", 100, "-o", tmp_path / "model")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = spawn("predict", tmp_path / "model", path, "-f", "csv", encoding="utf-8")
    assert list(csv.reader(io.StringIO(done.stdout)))[1:] == [[name, name] for name in names * 4]


def test_an_output_is_not_named_like_a_format_that_it_does_not_have(tmp_path):
    assert ".csv" in refusal("cv", "-", "--predictions", tmp_path / "out.xlsx")
