"""Slips that would lose a file or give a misleading score."""

import gzip
import os

import pytest

from tests.support import CANCER, IRIS, WINE, note_codes, result, run, spawn

ONE_CELL = ("--log2c", "1", "--log2g", "-3")


@pytest.mark.parametrize("content", [b"svm_type c_svc\n", IRIS.read_bytes(), b"My thesis\n"])
def test_split_never_replaces_a_file_that_holds_something_else(tmp_path, content):
    (tmp_path / "old").write_bytes(content)
    run("split", WINE, "--train", tmp_path / "new", "--test", tmp_path / "old", status=2)
    assert (tmp_path / "old").read_bytes() == content
    assert os.listdir(tmp_path) == ["old"]


def test_split_replaces_an_earlier_split_of_the_same_rows(tmp_path):
    for size in (20, 30):
        run("split", WINE, "--test", tmp_path / "test", "--test-size", size, "--seed", size)
    assert len((tmp_path / "test").read_text().splitlines()) == 30


def test_split_runs_again_on_changed_data_with_force(tmp_path):
    run("split", WINE, "--test", tmp_path / "test")
    assert "--force" in run("split", IRIS, "--test", tmp_path / "test", status=2).stderr
    run("split", IRIS, "--test", tmp_path / "test", "--force")
    assert set((tmp_path / "test").read_text().splitlines()) < set(IRIS.read_text().splitlines())


def test_a_failing_test_keeps_the_refitted_model(tmp_path):
    options = "--scale", "--refit", tmp_path / "model", "--test", "-"
    assert "overflows" in run("grid", WINE, *ONE_CELL, *options, input="1 8:1.7e308\n", status=1).stderr
    assert result("predict", tmp_path / "model", WINE)["score"] > 0.95


@pytest.mark.parametrize(
    ("command", "option", "name"),
    [
        ("cv", "--predictions", "out"),
        *(("cv", "--plot", f"out.{suffix}") for suffix in ("png", "svg", "pdf")),
        ("scale", "-s", "out"),
    ],
)
def test_a_report_replaces_its_own_kind_and_nothing_else(tmp_path, command, option, name):
    path, content = tmp_path / name, gzip.compress(b"1 1:1\n")
    for _ in range(2):
        run(command, IRIS, option, path)
    path.write_bytes(content)
    run(command, IRIS, option, path, status=2)
    assert path.read_bytes() == content


def test_an_output_named_as_an_archive_is_refused(tmp_path):
    assert "not compressed" in run("train", IRIS, "-o", tmp_path / "model.gz", status=2).stderr


@pytest.mark.parametrize("model_scales", [False, True])
def test_forgetting_to_scale_or_scaling_twice_is_noted(tmp_path, model_scales):
    scaled = tmp_path / "scaled"
    scaled.write_text(run("scale", WINE).stdout)
    right, wrong = (WINE, scaled) if model_scales else (scaled, WINE)
    run("train", right, *["--scale"] * model_scales, "-o", tmp_path / "model")
    assert note_codes(result("predict", tmp_path / "model", right)) == ["test-overlap"]
    assert note_codes(result("predict", tmp_path / "model", wrong)) == ["out-of-range"]


def test_testing_on_the_training_rows_is_noted():
    assert "test-overlap" in note_codes(result("grid", IRIS, *ONE_CELL, "--test", IRIS))


def test_the_test_rows_have_their_own_baseline(tmp_path):
    (tmp_path / "test").write_text("2 1:1\n2 1:2\n2 1:3\n1 1:4\n")
    found = result("grid", WINE, *ONE_CELL, "--test", tmp_path / "test")
    assert (found["baseline"], found["test"]["baseline"]) == (71 / 178, 3 / 4)
    assert "test-overlap" not in note_codes(found)
    assert "/4) (classification)" in run("grid", WINE, *ONE_CELL, "--test", tmp_path / "test", "-f", "libsvm").stderr


def test_groups_of_one_row_each_are_noted():
    names = "".join(f"{row},patient{row // 3}\n" for row in range(150))
    assert "lone-groups" in note_codes(result("cv", IRIS, "--groups", "-", input=names))


def test_a_sorted_file_without_shuffling_is_noted():
    assert "untrained-class" in note_codes(result("cv", IRIS, "--no-shuffle", "-k", 3))


def test_options_that_the_model_ignores_are_named():
    assert "ignores -n and -p" in run("cv", IRIS, "-n", 0.2, "-p", 0.5).stderr


@pytest.mark.parametrize(
    "option", ["--log2c 1,10,100", "--log2c 1,3,5", "--log2c 0,1,2", "--log2g -1,-3,-5", "--nu-range 0.1,0.3,0.5"]
)
def test_a_list_of_values_is_not_taken_for_a_range(option):
    assert "begin,end,step" in run("grid", IRIS, *option.split(), status=2).stderr


def test_a_first_row_with_other_separators_is_a_fault_not_a_title():
    assert "line 1:" in run("cv", "-", input="+1 1=0.7 2=1\n" + IRIS.read_text(), status=1).stderr


def test_a_precomputed_row_that_is_cut_short_is_refused():
    rows = "1 0:1 1:2 2:1 3:1\n2 0:2 1:1 2:2\n1 0:3 1:1 2:1 3:2\n"
    assert "line 2: the row is cut short" in run("cv", "-", "-t", 4, "-k", 2, input=rows, status=1).stderr


def test_a_run_that_cannot_fit_its_budget_is_refused_with_what_it_needs(tmp_path):
    (tmp_path / "large").write_text(CANCER.read_text() * 100)
    assert "needs about" in run("cv", tmp_path / "large", "--memory", "150MB", status=1).stderr


def test_the_result_survives_a_closed_stderr():
    assert "178 rows" in spawn("cv", WINE, preexec_fn=lambda: os.close(2)).stdout


def test_a_real_test_score_replaces_the_warning_about_optimism(tmp_path):
    run("split", IRIS, "--train", tmp_path / "train", "--test", tmp_path / "test")
    assert "optimistic" not in note_codes(result("grid", tmp_path / "train", "--test", tmp_path / "test"))
