"""What is no data in a table is left out or refused, and what only looks like it is kept."""

import numpy as np
import openpyxl
import pytest

from svmcv.formats.tables.suspects import find_row_numbers, find_summary_row
from tests.samples import write
from tests.support import note_codes, records, refusal, result, run

SERIAL = np.arange(1.0, 201)


def csv_text(header, *columns, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in (header, *zip(*columns, strict=True)))


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows).round(2)


def numbers_rows(name, column):
    return find_row_numbers(column[:, None], [0], [name]) == [0]


def trained(folder, text, *options):
    run("train", write(folder / "train.csv", text), *options, "-o", folder / "model")
    return folder / "model"


def predictions(folder, model, text):
    return result("predict", model, write(folder / "new.csv", text))


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("a", np.random.default_rng(0).permutation(SERIAL)[:150]),
        ("a", np.where(SERIAL == 7, np.nan, SERIAL)),
        ("a", np.where(SERIAL == 7, 8, SERIAL)),
        ("a", 1234567890123456789 + SERIAL),
        ("InvoiceNo", 7 * SERIAL),
        ("Patient No", np.random.default_rng(0).choice(10**7, 200, replace=False).astype(float)),
    ],
)
def test_ids_are_known_when_they_are_shuffled_sampled_or_slightly_mistyped(name, column):
    assert numbers_rows(name, column)


@pytest.mark.parametrize("rows", [30, 200, 3000])
@pytest.mark.parametrize("spread", [10, 300, 10**4, 10**7])
@pytest.mark.parametrize("name", ["price", "amount paid"])
def test_whole_measurements_are_no_ids(rows, spread, name):
    columns = np.random.default_rng(rows).normal(0, spread, (50, rows)).round()
    assert not any(numbers_rows(name, column) for column in columns)


@pytest.mark.parametrize("step", [2, 50])
def test_evenly_spaced_doses_are_no_ids(step):
    assert not numbers_rows("dose", step * SERIAL)


def test_an_id_leaks_no_more_after_a_split_than_before(tmp_path):
    order = np.random.default_rng(0).permutation(200)
    data = write(
        tmp_path / "all.csv", csv_text(["n", "x", "label"], order, noise(200), np.where(order < 100, "a", "b"))
    )
    run("split", data, "--train", tmp_path / "train.csv")
    assert result("cv", tmp_path / "train.csv")["data"]["columns"] == ["x"]


AREA, PRICE = np.random.default_rng(1).normal((140, 3e5), (40, 9e4), (80, 2)).round().T
HOUSES = csv_text(["name", "area", "price"], [f"H{n}" for n in range(80)], AREA, PRICE)


@pytest.mark.parametrize(
    "footer",
    [
        f"Total,{AREA.sum()},{PRICE.sum()}\nAverage,{AREA.mean()},{PRICE.mean()}\nStd Dev,53.8,108042.8\n",
        f"Total (80 homes),{AREA.mean():.1f},{PRICE.sum()}\n",
        f"\nAverage,{AREA.mean()},{PRICE.mean()}\n",
    ],
)
def test_named_totals_are_skipped(tmp_path, footer):
    found = result("cv", write(tmp_path / "t.csv", HOUSES + footer), "--label", "price", "--id", "name", "-s", 3)
    assert found["data"]["rows"] == 80 and "skipped-lines" in note_codes(found)


@pytest.mark.parametrize(
    "footer",
    [f",{AREA.mean():.1f},{PRICE.mean():.1f}\n", f"Insgesamt,{AREA.sum()},{PRICE.sum()}\nStreuung,53.8,1080\n"],
)
def test_other_totals_are_known_by_their_numbers(tmp_path, footer):
    error = refusal("cv", write(tmp_path / "t.csv", HOUSES + footer), "--label", "price", "--id", "name", status=1)
    assert "line 82" in error and "totals" in error


@pytest.mark.parametrize("width", [1, 3, 8])
def test_an_ordinary_row_is_no_summary(width):
    tables = np.random.default_rng(width).integers(0, 6, (200, width, 40)).astype(float)
    assert [find_summary_row(list(table)) for table in tables] == [None] * 200


@pytest.mark.parametrize(
    "rows",
    [
        "Rex,1,Good\nBo,2,Poor\nAl,3,Average\n",
        "Rex,1,Good\nBo,2,Poor\nAl,,Average\n",
        "Rex,1,\nBo,2,\nAl Li,2,\nDi Fox,,\n",
    ],
)
def test_predict_keeps_a_last_row_that_looks_like_a_footer(tmp_path, rows):
    conditions = ["Good", "Poor", "Average"] * 10
    model = trained(tmp_path, csv_text(["x", "condition", "label"], noise(30), conditions, ["a", "b"] * 15))
    assert len(predictions(tmp_path, model, f"id,x,condition\n{rows}")["predictions"]) == rows.count("\n")


@pytest.mark.parametrize("last", ["Max,3", "SD,", "Total,1.5", "Mean,2\nSD,1", "Mary Ann Lee,"])
def test_no_row_is_dropped_for_its_id(tmp_path, last):
    model = trained(tmp_path, csv_text(["x", "label"], noise(30), ["a", "b"] * 15))
    found = predictions(tmp_path, model, f"id,x\nRex,1\nBella,2\nLuna,1\n{last}\n")
    assert found["ids"][3:] == [line.split(",")[0] for line in last.split("\n")]


def test_predict_answers_empty_rows_and_names_them(tmp_path):
    model = trained(tmp_path, csv_text(["x", "z", "label"], noise(30), noise(30, 1), ["a", "b"] * 15))
    found = predictions(tmp_path, model, "x,z\n1,2\n,\n2,1\n\n,\n")
    assert len(found["predictions"]) == 4 and "line 3, 6." in found["notes"][0]["message"]


@pytest.mark.parametrize("names", [("400", "410", "420"), ("0", "1", "2")])
def test_a_header_of_numbers_is_no_row(tmp_path, names):
    columns = [noise(30, seed) for seed in range(3)]
    model = trained(tmp_path, csv_text([*names, "label"], *columns, np.where(columns[0] > 0, "a", "b")))
    straight, backwards = (
        predictions(tmp_path, model, csv_text(names[::step], *columns[::step]))["predictions"] for step in (1, -1)
    )
    assert len(straight) == 30 and straight == backwards


def test_a_faulty_row_that_starts_with_a_hash_is_no_comment(tmp_path):
    text = csv_text(
        ["id", "x", "town", "label"], [f"#{n}" for n in range(30)], noise(30), ["Bern"] * 30, ["a", "b"] * 15
    )
    assert "line 2" in refusal("cv", write(tmp_path / "t.csv", text.replace("Bern", "Bern, BE", 1)), status=1)


def test_a_class_is_not_lost_because_another_column_has_its_name(tmp_path):
    path = write(
        tmp_path / "t.csv", csv_text(["kids", "label"], ["none", 1, 2, 1, 3] * 6, ["none", "mild", "bad"] * 10)
    )
    assert "--categorical label" in refusal("cv", path, status=1)
    assert result("cv", path, "--categorical", "label")["data"]["classes"] == 3


def test_measurements_below_a_limit_do_not_become_categories(tmp_path):
    doses = [dose for n in range(12) for dose in ("<5", "<5", 5.5 + n)]
    assert "limit" in refusal("cv", write(tmp_path / "t.csv", csv_text(["dose", "label"], doses, "ab" * 18)), status=1)


@pytest.mark.parametrize(("mark", "highest"), [("comma", 99), ("point", 1250)])
def test_a_late_ambiguous_number_is_refused_until_the_mark_is_named(tmp_path, mark, highest):
    numbers = [*(n % 100 for n in range(299)), "1,250"]
    path = write(tmp_path / "t.csv", csv_text(["x", "label"], numbers, "ab" * 150, delimiter=";"))
    assert "line 301" in refusal("cv", path, status=1)
    assert result("check", path, "--decimal", mark)["columns"][0]["max"] == highest


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbooks_own_numbers_never_take_the_mark_of_its_text(tmp_path):
    rows = [["typed", "text", "label"], *([1.065 + n, f"{n},5", "ab"[n % 2]] for n in range(20))]
    assert "in column text" in refusal("cv", workbook(tmp_path / "t.xlsx", data=rows), status=1)


def test_notes_beside_a_table_are_no_feature(tmp_path):
    rows = [["x", "label", None], *([x, "ab"[n % 2], 3 if n == 2 else None] for n, x in enumerate(noise(20)))]
    assert "--drop 3" in refusal("cv", workbook(tmp_path / "t.xlsx", data=rows), status=1)


def test_one_workbook_can_hold_the_training_and_the_test_rows(tmp_path):
    rows = [[x, "ab"[n % 2]] for n, x in enumerate(noise(30))]
    path = workbook(tmp_path / "t.xlsx", old=[["x", "label"], *rows[:20]], new=[["x", "label"], *rows[20:]])
    assert result("grid", path, "-c", 1, "--sheet", "old", "--test", path, "--test-sheet", "new")["test"]["rows"] == 10


def test_categories_survive_being_saved_by_another_program(tmp_path):
    header, labels = ["zip", "smokes", "label"], ["a", "a", "b", "b"] * 5
    text = csv_text(header, ["02134", "10001"] * 10, [True, True, False, False] * 5, labels)
    model = trained(tmp_path, text, "--categorical", "zip")
    found = predictions(tmp_path, model, csv_text(header, [2134, 10001] * 10, [1, 1, 0, 0] * 5, labels))
    assert (found["score"], found["notes"]) == (1, [])


def test_harmless_names_keep_their_spelling(tmp_path):
    text = csv_text(["id", "x", "label"], range(-20, 0), noise(20), ["-ve", "+ve"] * 10)
    model, rows = trained(tmp_path, text), tmp_path / "train.csv"
    assert set(run("predict", model, rows).stdout.split()) <= {"-ve", "+ve"}
    assert records(run("predict", model, rows, "-f", "csv").stdout)[0]["id"] == "-20"


@pytest.mark.parametrize("options", [(), ("--id", "patient")])
def test_rows_of_one_patient_on_both_sides_get_a_note(tmp_path, options):
    patients = [f"p{n // 3}" for n in range(60)]
    path = write(tmp_path / "t.csv", csv_text(["patient", "x", "label"], patients, noise(60), "aaabbb" * 10))
    assert "--groups patient" in run("cv", path, *options).stderr
    assert result("cv", path, "--groups", 1)["folds"] == result("cv", path, "--groups", "patient")["folds"]


def test_multi_label_rows_are_no_table():
    assert "multi-label" in refusal("cv", "-", input="3, 6, 2 2:1 7:3\n1, 2 1:1\n", status=1)


@pytest.mark.parametrize("is_piped", [False, True])
def test_each_line_of_a_single_column_gets_its_prediction(tmp_path, is_piped):
    reviews = [f"a {word} film, number {row}" for row in range(15) for word in ("good", "bad")]
    model = trained(tmp_path, csv_text(["text", "label"], reviews, ["a", "b"] * 15, delimiter="\t"), "-t", "0")
    text = 'text\ngood\n\n""\ntext\nbad\nTotal\n'
    found = result("predict", model, "-", input=text) if is_piped else predictions(tmp_path, model, text)
    assert len(found["predictions"]) == 6 and found["predictions"][::4] == ["a", "b"]
    assert "line 3, 4." in found["notes"][0]["message"]


def test_a_name_that_starts_with_a_hash_is_found_wherever_its_column_stands(tmp_path):
    text = csv_text(["# of rooms", "x", "label"], [1, 5] * 15, noise(30), ["a", "b"] * 15)
    model = trained(tmp_path, text, "--numeric", "# of rooms")
    assert predictions(tmp_path, model, "x,# of rooms\n0,1\n0,5\n")["predictions"] == ["a", "b"]
