"""--stratify, and folds that were made elsewhere."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold

from svmcv.data.dataset import first_seen_codes
from svmcv.splits.kinds import stratified_group_folds
from tests.samples import blobs, plain_rows, write_rows
from tests.support import IRIS, SMALL_GRID, predicted, records, refusal, result, run


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2)), min_size=1), st.integers(1, 10), st.integers(0, 9))
def test_any_groups_stay_whole_and_fill_every_fold(rows, folds, seed):
    groups, labels = np.array(rows).T
    groups = first_seen_codes(groups)
    folds = min(folds, groups.max() + 1)
    fold_of = stratified_group_folds(groups, labels, np.full(folds, 1 / folds), seed)
    assert set(fold_of) == set(range(folds)) and len(set(zip(groups, fold_of, strict=True))) == groups.max() + 1


@settings(max_examples=20)
@given(st.integers(0, 999))
def test_the_classes_are_about_as_even_as_in_scikit_learn(seed):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(60), random.integers(1, 6, 60))
    labels = (np.arange(60) % 4 == 0)[groups] ^ (random.random(len(groups)) < 0.1)

    def unevenness(tests):
        return max(np.ptp([np.sum(labels[test] == label) for test in tests]) for label in (0, 1))

    fold_of = stratified_group_folds(groups, labels, np.full(5, 0.2), seed)
    theirs = [test for _, test in StratifiedGroupKFold(5).split(groups, labels, groups)]
    assert unevenness([fold_of == fold for fold in range(5)]) <= max(unevenness(theirs), 5)


@pytest.fixture
def patients(tmp_path):
    (x, y), rows = blobs((35, 5)), np.repeat(np.arange(40), 2)
    return write_rows(tmp_path / "patients", x[rows], y[rows], rows)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_fold_gets_a_rare_patient(tmp_path, patients, seed):
    _, rows = predicted(tmp_path, "cv", patients, "--groups", "qid", "--stratify", "--seed", seed)
    assert np.bincount(rows["fold"][rows["label"] == -1].astype(int)).tolist() == [0, 2, 2, 2, 2, 2]


def test_a_holdout_and_split_get_their_share_of_each_class(tmp_path, patients):
    options = "--groups", "qid", "--stratify"
    _, rows = predicted(tmp_path, "cv", patients, *options, "--holdout", 0.4)
    assert np.unique(rows["label"], return_counts=True)[1].tolist() == [4, 28]
    lines = patients.read_text().splitlines(keepends=True)
    written = run("split", patients, *options, "--test-size", 0.4, "--test", "-").stdout
    assert written == "".join(lines[int(row) - 1] for row in rows["row"])


@pytest.mark.parametrize("options", [[], ["--groups", "copies", "--loo"], ["--groups", "copies", "-s", 3]])
def test_it_is_refused_where_it_would_do_nothing(options):
    assert "--stratify" in refusal("cv", IRIS, "--stratify", *options)


def test_folds_from_a_file_keep_their_names(tmp_path):
    names = [f"site{(2, 10, 1)[row % 3]}" for row in range(len(plain_rows(IRIS.read_text())))]
    (tmp_path / "folds").write_text("\n".join(names))
    options = IRIS, "--groups", tmp_path / "folds", "--loo"
    found = result("cv", *options, "--predictions", tmp_path / "out")
    rows = records((tmp_path / "out").read_text())
    assert [row["group"] for row in rows] == names
    for fold in found["folds"]:
        assert fold["correct"] == sum(
            row["label"] == row["prediction"] for row in rows if row["group"] == fold["group"]
        )
    shown = [line.split() for line in run("cv", *options).stdout.splitlines() if line.startswith("site")]
    correct = {fold["group"]: str(fold["correct"]) for fold in found["folds"]}
    assert [(line[0], line[2]) for line in shown] == [(name, correct[name]) for name in ("site1", "site2", "site10")]
    assert result("grid", *options, *SMALL_GRID)["groups"] == [fold["group"] for fold in found["folds"]]
    assert "site1 site2 site10" in " ".join(run("grid", *options, *SMALL_GRID).stdout.split())
