"""Rebalancing gives every training set the same class counts, wherever the counts would leak."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmcv.data.partition import Partition
from svmcv.splits.rebalance import measure_imbalance, rebalanced
from tests.samples import noise_file
from tests.support import CANCER, IRIS, SMALL_GRID, note_codes, refusal, result, run


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(0, 5)), min_size=2, max_size=40), st.integers(0, 9))
def test_every_training_set_gets_the_same_counts_and_no_test_row(rows, seed):
    labels, fold_of = np.array([(1, 0), (1, 5), *rows]).T
    whole = Partition.by_fold(np.arange(len(labels)), fold_of, 6, seed)
    evened = rebalanced(whole, labels, measure_imbalance([whole], labels))
    counts = [Counter(labels[whole.train(fold)].tolist()) for fold in range(6)]
    fewest = +Counter({label: min(each[label] for each in counts) for label in (1, 2, 3)})
    for fold in range(6):
        assert Counter(labels[evened.train(fold)].tolist()) == fewest
        assert set(evened.train(fold)) <= set(whole.train(fold))
        assert sorted([*evened.train(fold), *evened.untrained(fold)]) == list(range(len(labels)))


@pytest.mark.parametrize(
    ("fold_of", "leak"), [([0, 1, 2, 3, 4, 5], 1), ([0, 1, 2, 0, 1, 2], 0), ([0, 0, 1, 0, 1, 1], 1 / 3)]
)
def test_the_leak_is_what_the_counts_alone_would_score_above_chance(fold_of, leak):
    partition = Partition.by_fold(np.arange(6), np.array(fold_of), max(fold_of) + 1, 1)
    assert measure_imbalance([partition], np.array([1, 1, 1, 2, 2, 2])).leak == pytest.approx(leak)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--loo", False),
        ("--loo -w1 2", False),
        ("-k 10 -b 1", False),
        ("-k 2 --balanced", False),
        ("-k 10 --balanced", True),
        ("--holdout 0.5 --balanced", False),
        ("--loo --rebalance", True),
        ("--loo --balanced", True),
        ("-k 999 -b 1", True),
        ("--loo --metric auc", True),
        ("--groups qid --loo --balanced", True),
    ],
)
def test_it_turns_itself_on_only_where_the_counts_would_leak_and_says_so(tmp_path, options, expected):
    arguments = "cv", noise_file(tmp_path, (14, 22), 0), *options.split()
    found = result(*arguments)
    assert found["rebalanced"] is expected
    assert ("rebalanced" in run(*arguments).stdout) is expected
    assert ("rebalanced" in note_codes(found)) is (expected and "--rebalance" not in options)


def test_leave_one_out_drops_one_row_of_each_other_class_and_still_learns():
    found = result("cv", IRIS, "--loo", "--balanced")
    assert {fold["train_rows"] for fold in found["folds"]} == {147}
    assert found["score"] > 0.94


def test_the_result_depends_on_the_seed_and_not_on_the_workers(tmp_path):
    options = "cv", noise_file(tmp_path, (12, 15), 0), "--loo", "-b", 1
    one, three, other = (result(*options, *more)["folds"] for more in (["-j", 1], ["-j", 3], ["--seed", 2]))
    assert one == three != other


@pytest.mark.parametrize(
    ("option", "way_out"), [("--balanced", "-w1"), ("-b 1", "leave out -b 1"), ("--rebalance", "Leave it out")]
)
def test_a_rebalancing_that_would_cost_many_rows_is_refused_with_the_way_out(option, way_out):
    message = refusal("cv", IRIS, "--no-shuffle", *option.split())
    assert "50% of the training rows" in message and way_out in message and "--no-shuffle" in message


def test_a_plain_leave_one_out_far_below_chance_points_to_the_flag(tmp_path):
    path = noise_file(tmp_path, (12, 12), 0)
    for command in (["cv"], ["grid", "--log2c", "-3,-1", "--log2g", -6]):
        assert "Add --rebalance" in run(*command, path, "--loo").stderr
    assert "--rebalance" not in run("cv", CANCER, "--loo").stderr


def test_a_journal_keeps_rebalanced_cells_apart_from_whole_ones(tmp_path):
    search = "grid", noise_file(tmp_path, (12, 12), 0), "--loo", *SMALL_GRID
    for more in ([], ["--rebalance"], []):
        assert result(*search, *more, "--resume", tmp_path / "journal")["cells"] == result(*search, *more)["cells"]


def test_a_holdout_of_one_class_cannot_give_a_perfect_balanced_accuracy(tmp_path):
    path = noise_file(tmp_path, (4, 30), 0)
    assert "all of class 2" in refusal("cv", path, "--holdout", 3, "--metric", "balanced-accuracy")
