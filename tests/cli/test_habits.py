"""Habits from LIBSVM's programs and from pasted text are taken, or answered with their translation."""

import shutil

import pytest

from tests.support import IRIS, SMALL_GRID, refusal, result, run


def test_grid_pys_outputs_may_be_turned_off():
    assert run("grid", "-out", "null", "-gnuplot", "null", IRIS, *SMALL_GRID) == run("grid", IRIS, *SMALL_GRID)


@pytest.mark.parametrize(
    ("line", "translation"),
    [
        ("grid -out scores data", "--format libsvm"),
        ("grid -gnuplot /usr/bin/gnuplot data", "--plot"),
        ("nested -png grid.png data", "--plot"),
        ("grid -resume data.out data", "--resume"),
        ("grid -svmtrain ./svm-train data", "leave this out"),
        ("predict -b 1 test model out", "svmcv predict model test > out"),
        ("train -c 8 -w1 2 data model", "svmcv train data -o model"),
        ("cv data \N{EN DASH}c 8", "en-dash"),
        ("cv data \N{EM DASH}scale", "em-dash"),
        ("cv data -g 2^\N{EN DASH}3", "en-dash"),
        ("grid data --log2c \N{EN DASH}1,3,2", "en-dash"),
    ],
)
def test_a_habit_is_answered_with_its_translation(line, translation):
    assert translation in refusal(*line.split())


def test_a_value_named_like_a_command_is_not_the_command(in_own_folder):
    shutil.copy(IRIS, "train")
    assert result("--test", "train", "grid", IRIS, *SMALL_GRID)["test"]["name"] == "train"


@pytest.mark.parametrize(
    ("words", "suggestion"),
    [
        (["data.csv"], "svmcv fit data.csv"),
        (["data.csv", "--label", "train"], "svmcv fit data.csv --label train"),
        (["data.csv", "cv", "-k", 3], "svmcv cv data.csv -k 3"),
    ],
)
def test_a_file_in_the_commands_place_is_answered_with_a_command(tmp_path, words, suggestion):
    (tmp_path / "data.csv").touch()
    assert refusal(*words, cwd=tmp_path).endswith(f": {suggestion}")


def test_a_file_named_like_a_command_does_not_hide_it_and_a_mistyped_command_is_no_file(tmp_path):
    (tmp_path / "cv").touch()
    assert result("cv", IRIS, cwd=tmp_path)["command"] == "cv"
    assert "No such command" in refusal("vc", IRIS, cwd=tmp_path)
