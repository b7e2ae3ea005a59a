"""Every command takes a table, and answers in the table's own names."""

import csv
import io

import pyarrow.csv
import pyarrow.parquet
import pytest

from tests.libsvm_programs import numbers, svm_predict
from tests.samples import write
from tests.support import IRIS, PENGUINS, SMALL_GRID, needs_libsvm_tools, note_codes, records, refusal, result, run

HEADER, *ROWS = csv.reader(PENGUINS.read_text().splitlines())
SPECIES = "--label", "species"


def text(rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("penguins") / "model"
    run("grid", PENGUINS, *SPECIES, "--drop", "year", *SMALL_GRID, "-b", 1, "--refit", path)
    return path


@pytest.fixture(scope="module")
def expected(model):
    return run("predict", model, PENGUINS).stdout.split()


def test_predictions_are_names_one_for_each_row(expected):
    assert sum(found == row[1] for found, row in zip(expected, ROWS, strict=True)) > 338


def test_columns_are_matched_by_name_and_the_id_is_carried_as_text(model, expected):
    new = [
        ["extra", *map(str.upper, HEADER[:1:-1]), "tag"],
        *([n, *row[:1:-1], f"=N{n}\x1b"] for n, row in enumerate(ROWS)),
    ]
    rows = records(run("predict", model, "-", "--id", "tag", "-f", "csv", input=text(new)).stdout)
    assert rows == [{"tag": f"'=N{n}\\x1b", "prediction": name} for n, name in enumerate(expected)]
    assert result("predict", model, PENGUINS)["ids"] == [row[0] for row in ROWS]
    assert run("predict", model, PENGUINS, "--id", "id").stdout.startswith(f"{ROWS[0][0]}\tAdelie\n")


def test_missing_columns_are_named(model):
    message = refusal("predict", model, "-", input=text(row[:3] + row[5:] for row in (HEADER, *ROWS)), status=1)
    assert "needs the columns bill_length_mm, bill_depth_mm" in message


def test_a_row_without_any_value_still_gets_its_line(model):
    rows = text([HEADER[2:8], ["NA"] * 6, [""] * 6, ROWS[0][2:8]])
    assert len(run("predict", model, "-", input=rows).stdout.split()) == 3


def test_an_unseen_category_counts_as_none_and_one_in_another_case_is_found(model):
    def new(island):
        return text([HEADER, [*ROWS[0][:2], island, *ROWS[0][3:]]])

    scaled = dict(
        entry.split(":") for entry in run("scale", "-", "-r", model, input=new("Atlantis")).stdout.split()[1:]
    )
    assert [scaled[index] for index in "123"] == ["-1"] * 3
    assert note_codes(result("predict", model, "-", input=new("Atlantis"))) == ["unseen-category"]
    assert run("scale", "-", "-r", model, input=new("DREAM")) == run("scale", "-", "-r", model, input=new("Dream"))


def test_a_column_in_other_units_is_noted(model):
    kilograms = [HEADER, *([*row[:6], row[6] and f"{float(row[6]) * 1000}", *row[7:]] for row in ROWS)]
    assert "body_mass_g lie far outside" in run("predict", model, "-", input=text(kilograms)).stderr


def test_a_model_and_its_rows_must_have_one_format(model, tmp_path):
    run("train", IRIS, "-o", tmp_path / "iris")
    assert "one format" in refusal("predict", tmp_path / "iris", PENGUINS, status=1)
    assert "one format" in refusal("predict", model, IRIS, status=1)


def test_classes_keep_their_names_in_flags_tables_and_probabilities(model):
    options = "--label", "sex", "--metric", "recall", "--positive", "Female", "--weight", "female=2", "--confusion"
    found = result("cv", PENGUINS, *options)
    assert (found["positive"], found["confusion"]["labels"]) == ("female", ["female", "male"])
    assert (found["settings"]["weights"], found["data"]["rows"], found["data"]["unlabelled"]) == (
        {"female": 2},
        333,
        11,
    )
    assert "11 rows without a label" in " ".join(run("cv", PENGUINS, *options).stdout.split())
    assert "The labels are female, male" in refusal("cv", PENGUINS, "--label", "sex", "--weight", "1=2")
    [header] = run("predict", model, PENGUINS, "-b", 1, "-f", "csv").stdout.splitlines()[:1]
    assert header == "id,prediction,probability_Adelie,probability_Gentoo,probability_Chinstrap"


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("", 1, "--label. The columns of"),
        ("--label weight", 2, "no such column"),
        ("--label body_mass_g", 2, "-s epsilon-svr for regression, or -s c-svc"),
        ("--label species -s 3", 2, "names of classes"),
        ("--label species --drop species", 2, "which is the label"),
        ("--label species --groups nest", 2, "no such column"),
        ("--label species --groups sex", 1, "has no group"),
        ("--label species --sheet one", 2, "--sheet does not apply"),
        ("--label species --scale-target", 2, "only to regression"),
        ("--label species -t 4", 2, "-t 4"),
    ],
)
def test_options_that_do_not_fit_the_table_are_refused(options, status, words):
    assert words in refusal("cv", PENGUINS, *options.split(), status=status)


def test_groups_by_a_column_are_kept_together_and_not_learned_from():
    found = result("cv", PENGUINS, "--label", "sex", "--groups", "island", "--loo")
    assert sorted(fold["test_rows"] for fold in found["folds"]) == [47, 123, 163]
    assert "island" not in found["data"]["columns"]


def test_a_file_of_groups_has_a_line_for_the_unlabelled_rows_too(tmp_path):
    islands = write(tmp_path / "islands", "".join(f"{row[2]}\n" for row in ROWS))
    by_file, by_column = (
        result("cv", PENGUINS, "--label", "sex", "--loo", *more)
        for more in (["--groups", islands, "--drop", "island"], ["--groups", "island"])
    )
    assert by_file["folds"] == by_column["folds"]


@pytest.mark.parametrize(
    "command", [["nested", *SMALL_GRID, "-k", 2], ["compare", "--model", "rbf", "--model", "logistic"]]
)
def test_nested_and_compare_learn_from_a_table(command):
    found = result(*command, PENGUINS, *SPECIES)
    assert all(each["score"] > 0.97 for each in found.get("models", [found]))


def test_the_winners_commands_carry_the_tables_options(tmp_path):
    found = result(
        "grid", PENGUINS, "--label", "year", "-s", 0, "--drop", "sex", "--groups", "island", "-k", 3, *SMALL_GRID
    )
    assert result(*found["commands"]["cv"].split()[1:])["score"] == found["best"]["score"]
    trained = result(*found["commands"]["train"].split()[1:], cwd=tmp_path)
    assert trained["data"]["columns"] == found["data"]["columns"]


def test_split_keeps_the_header_and_every_row_as_written(tmp_path):
    lines = [
        line.encode("cp1252")
        for line in text([HEADER, ["é\n2", *ROWS[0][1:]], *ROWS[1:]]).replace("\r\n", "\r\n\0").split("\0")[:-1]
    ]
    source = write(tmp_path / "table", b"A title\r\n" + b"".join(lines))
    run("split", source, "--label", "sex", "--train", tmp_path / "train", "--test", tmp_path / "test")
    train, test = (
        [line + b"\r\n" for line in (tmp_path / name).read_bytes().split(b"\r\n")[:-1]] for name in ("train", "test")
    )
    assert train[0] == test[0] == lines[0]
    assert sorted(train[1:] + test[1:]) == sorted(lines[1:])


def test_parquet_is_split_into_csv_that_grid_trains_and_tests_on(tmp_path):
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(PENGUINS), tmp_path / "table")
    run("split", tmp_path / "table", "--label", "sex", "--train", tmp_path / "train", "--test", tmp_path / "test")
    found = result("grid", tmp_path / "train", "--label", "sex", *SMALL_GRID, "--test", tmp_path / "test")
    assert found["data"]["rows"] + found["test"]["rows"] == 333 and found["test"]["score"] > 0.8


def test_check_describes_each_column_and_lists_every_fault():
    columns = {column["name"]: column for column in result("check", PENGUINS, *SPECIES, "--drop", "year")["columns"]}
    assert [column["role"] for column in columns.values()] == ["id", "label", *["feature"] * 6, "unused"]
    assert columns["body_mass_g"].items() >= {"type": "number", "missing": 2, "min": 2700, "max": 6300}.items()
    assert (columns["sex"]["categories"], columns["sex"]["missing"]) == (["female", "male"], 11)
    damaged = PENGUINS.read_text().replace("39.1", "39.1 mm", 1).replace(",4675,", ",#REF!,", 1)
    assert [fault["line"] for fault in result("check", "-", input=damaged, status=1)["faults"]] == [2, 9]


@needs_libsvm_tools
@pytest.mark.parametrize("label", ["species", "bill_length_mm"])
def test_the_prepared_rows_and_the_bare_model_give_the_same_predictions_in_libsvm(tmp_path, label):
    run("train", PENGUINS, "--label", label, "-o", tmp_path / "model")
    classes = [
        each["label"] for each in result("inspect", tmp_path / "model", "--libsvm", tmp_path / "bare")["classes"] or ()
    ]
    rows = write(tmp_path / "rows", run("scale", PENGUINS, "-r", tmp_path / "model").stdout)
    theirs, ours = (
        numbers(svm_predict(rows, tmp_path / "bare")[0]),
        result("predict", tmp_path / "model", PENGUINS)["predictions"],
    )
    assert ours == ([classes[int(code) - 1] for code in theirs] if classes else pytest.approx(theirs))


def test_a_linear_models_weights_name_its_columns_and_categories(tmp_path):
    run("train", PENGUINS, "--label", "sex", "-t", "linear", "-o", tmp_path / "model")
    weights = {each["feature"]: each["weight"] for each in result("inspect", tmp_path / "model")["weights"]}
    assert weights["body_mass_g"] > 1 and "species=Gentoo" in weights
