"""Rows that stand in their own training set are counted, and the score without them is shown when it differs."""

import numpy as np
import pytest

from tests.samples import load, noise_file, write
from tests.support import CANCER, IRIS, note_codes, predicted, result, run

MEMORISING = "-c", 100, "-g", 2
ONE_CELL = "--log2c", 7, "--log2g", 1


@pytest.fixture
def twice(tmp_path):
    return noise_file(tmp_path, (60, 60), 0, features=20, copies=2)


@pytest.mark.parametrize("command", [["cv", *MEMORISING], ["nested", *ONE_CELL], ["grid", *ONE_CELL]])
def test_the_count_and_the_score_are_those_of_a_plain_loop(tmp_path, twice, command):
    (found, rows), x = predicted(tmp_path, *command, twice), load(twice)[0]
    copied = np.array(
        [(x[rows["fold"] != fold] == row).all(axis=1).any() for row, fold in zip(x, rows["fold"], strict=True)]
    )
    right = rows["label"] == rows["prediction"]
    assert found["copies"] == {"rows": copied.sum(), "score_without": right[~copied].mean()}
    assert right.mean() > 0.8 > 0.68 > right[~copied].mean()
    assert "copies" in note_codes(found)
    assert f"{right[~copied].mean():.2%}" in run(*command, twice).stdout


def test_copies_that_do_not_move_the_score_get_no_word():
    assert result("cv", IRIS, "--loo")["copies"]["rows"] == 2
    assert "cop" not in "".join(run("cv", IRIS, "--loo")[:2])


def test_groups_of_copies_bring_noise_back_to_chance(twice):
    found = result("cv", twice, *MEMORISING, "--groups", "copies")
    assert found["copies"]["rows"] == 0 and found["score"] < 0.62


def test_a_test_file_that_is_mostly_training_rows_is_scored_apart(tmp_path):
    whole = noise_file(tmp_path, (100, 100), 0, features=20)
    run("split", whole, "--train", tmp_path / "train")
    found = result("grid", tmp_path / "train", *ONE_CELL, "--test", whole)
    assert found["test"]["copies"]["rows"] == 150
    assert found["test"]["score"] > 0.8 > 0.7 > found["test"]["copies"]["score_without"]
    assert "test-overlap" in note_codes(found)


def test_check_counts_copies_whatever_their_labels_order_and_zeros(tmp_path):
    path = write(tmp_path / "data", "1 1:1 2:2\n2 2:2 1:1 3:0\n1 1:2 2:1\n1 1:1 2:2\n1\n2 4:-0\n")
    assert result("check", path)["copies"] == {"rows": 5, "distinct": 2}
    assert result("check", CANCER)["copies"]["rows"] == 0


def test_qids_that_no_split_uses_are_noted(tmp_path):
    path = noise_file(tmp_path, (10, 10), 0)
    assert "--groups qid" in run("cv", path).stderr and "--groups qid" in run("split", path, "--test", "-").stderr
    assert "qid" not in run("cv", path, "--groups", "qid").stderr
