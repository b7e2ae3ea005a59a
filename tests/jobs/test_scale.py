"""`scale` does svm-scale's job, and shares its range files."""

import pytest

from tests.libsvm_programs import program
from tests.samples import plain_rows, random_rows, shifted, text_of, write
from tests.support import DIABETES, IRIS, WINE, needs_libsvm_tools, run

SPARSE = text_of((label, [*entries, (9, 7)]) for label, entries in random_rows(40, 8, 3))


@needs_libsvm_tools
@pytest.mark.parametrize(
    ("text", "options"),
    [(WINE.read_text(), ""), (SPARSE, "-l 0"), (DIABETES.read_text(), "-l -0.5 -u 3 -y -1 1")],
    ids=["dense", "sparse", "labels"],
)
def test_rows_and_range_files_pass_both_ways_with_svm_scale(tmp_path, text, options):
    lines, ours, theirs = text.splitlines(keepends=True), tmp_path / "ours", tmp_path / "theirs"
    train, test = write(tmp_path / "train", "".join(lines[:25])), write(tmp_path / "test", "".join(lines[25:]))
    scaled = run("scale", "-", *options.split(), "-s", ours, input=train.read_text()).stdout
    assert scaled == program("svm-scale", *options.split(), "-s", theirs, train)
    assert ours.read_text() == theirs.read_text()
    assert run("scale", "-", "-r", theirs, input=test.read_text()).stdout == program("svm-scale", "-r", ours, test)


def test_index_zero_and_qids_survive():
    assert run("scale", "-", input="1 qid:3 0:2 1:8\n2 qid:4 0:4 1:6\n").stdout.split() == (
        ["1", "qid:3", "0:-1", "1:1", "2", "qid:4", "0:1", "1:-1"]
    )


def test_features_unseen_in_training_are_dropped_with_a_note(tmp_path):
    done = run("scale", "-", "-r", write(tmp_path / "ranges", "x\n0 1\n1 0 4\n"), input="1:8 5:1\n")
    assert done.stdout == "1:2 \n"
    assert "Feature 5 is new" in done.stderr


def test_a_model_without_scaling_leaves_the_rows_as_they_are():
    model = run("train", IRIS, "-o", "-").stdout
    assert plain_rows(run("scale", IRIS, "-r", "-", input=model).stdout) == plain_rows(IRIS.read_text())


def test_sparse_rows_are_not_silently_made_dense():
    done = run("scale", "-", input=text_of((1, [(i, 1)]) for i in range(1, 101)))
    assert "100 entries become 10,000" in done.stderr


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("-l 1 -u 1", 2, "must be below"),
        ("-r ranges -s other", 2, "cannot be combined"),
        ("-r ranges -l 0", 2, "differs"),
        ("-r ranges", 1, "zero-based"),
        ("-r data", 1, "not a whole range file"),
    ],
)
def test_mistakes_are_refused_before_any_row_is_written(tmp_path, options, status, words):
    write(tmp_path / "ranges", "x\n-1 1\n1 0 1\n4 0 1\n")
    write(tmp_path / "data", shifted(IRIS.read_text(), -1))
    done = run("scale", "data", *options.split(), cwd=tmp_path, status=status)
    assert words in done.stderr and not done.stdout


def test_a_row_of_zeros_without_a_label_stays_a_row_and_ids_survive(tmp_path):
    ranges = write(tmp_path / "ranges", "x\n0 1\n1 0 4\n")
    assert run("scale", "-", "-r", ranges, input="1:0\n1:4\n").stdout == "1:0 \n1:1 \n"
    assert run("scale", "-", "-r", ranges, input="a 1:0\nb 1:4\n").stdout == "a 1:0 \nb 1:1 \n"


@pytest.mark.parametrize("rows", ["1 1:0.7 2:3\n", "1 1:2\n2 1:2\n"])
def test_rows_in_which_nothing_varies_are_refused(rows):
    assert "-r RANGES" in run("scale", "-", input=rows, status=1).stderr


@needs_libsvm_tools
def test_the_range_of_index_zero_is_saved_for_svm_scale_and_missed_in_its_files(tmp_path):
    train, test = write(tmp_path / "train", "1 0:2 1:8\n2 0:4 1:6\n"), write(tmp_path / "test", "1 0:10 1:6\n")
    run("scale", train, "-s", tmp_path / "ours")
    assert run("scale", test, "-r", tmp_path / "ours").stdout == program("svm-scale", "-r", tmp_path / "ours", test)
    program("svm-scale", "-s", tmp_path / "theirs", train)
    assert "no range for index 0" in run("scale", test, "-r", tmp_path / "theirs", status=1).stderr
