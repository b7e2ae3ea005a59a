"""Every kind of split, seen through the rows that each fold tests."""

from collections import Counter

import numpy as np
import pytest
from sklearn.model_selection import KFold, LeaveOneGroupOut, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from tests.samples import blobs, write_rows
from tests.support import DIABETES, IRIS, fold_scores, predicted, refusal, result

X, Y = blobs((62, 21))
GROUPS = np.random.default_rng(0).integers(100, 114, len(Y))
EXACT = "-e", 1e-7


@pytest.fixture
def data(tmp_path):
    return write_rows(tmp_path / "data", X, Y, GROUPS)


def svm():
    return SVC(gamma=1 / 3, tol=1e-7)


@pytest.mark.parametrize("options", [[], ["--seed", 5], ["-k", 2], ["--groups", "qid"], ["--no-shuffle"]])
def test_each_fold_is_predicted_by_a_model_of_the_other_folds(tmp_path, data, options):
    _, rows = predicted(tmp_path, "cv", data, *EXACT, *options)
    assert rows["prediction"].tolist() == cross_val_predict(svm(), X, Y, cv=PredefinedSplit(rows["fold"])).tolist()


def test_folds_are_stratified(tmp_path):
    _, rows = predicted(tmp_path, "cv", IRIS)
    assert set(Counter(rows[["fold", "label"]].tolist()).values()) == {10}


def test_the_seed_alone_decides_the_folds(tmp_path, data):
    default, one, two, again = (
        predicted(tmp_path, "cv", data, *options)[1]["fold"].tolist()
        for options in ([], ["--seed", 1], ["--seed", 2], ["--seed", 2, "-c", 8, "-j", 1, "--engine", "folds"])
    )
    assert default == one != two == again


@pytest.mark.parametrize("options", [[], ["--holdout", 0.3], ["--groups", "qid"]])
def test_another_seed_gives_other_splits(tmp_path, data, options):
    splits = {predicted(tmp_path, "cv", data, *options, "--seed", s)[1][["row", "fold"]].tobytes() for s in (1, 2, 3)}
    assert len(splits) == 3


def test_no_shuffle_gives_scikit_learns_consecutive_blocks(tmp_path, data):
    _, rows = predicted(tmp_path, "cv", data, "--no-shuffle", "-k", 4)
    assert rows["fold"].tolist() == [n for n, (_, test) in enumerate(KFold(4).split(X), 1) for _ in test]


@pytest.mark.parametrize(("share", "size"), [("0.25", 21), ("25%", 21), ("10", 10), ("0.001", 1), ("0.999", 82)])
def test_a_holdout_tests_its_share_once(data, share, size):
    found = result("cv", data, "--holdout", share)
    [fold] = found["folds"]
    assert (fold["test_rows"], fold["train_rows"]) == (size, 83 - size)
    assert (found["score"], found["mean"], found["std"]) == (fold["score"], fold["score"], None)


def test_a_holdout_is_stratified_and_predicted_from_the_rest(tmp_path, data):
    _, rows = predicted(tmp_path, "cv", data, "--holdout", 0.25, *EXACT)
    test = np.isin(np.arange(1, 84), rows["row"])
    assert Counter(rows["label"]) == {1: 16, -1: 5}
    assert rows["prediction"].tolist() == svm().fit(X[~test], Y[~test]).predict(X[test]).tolist()


def test_an_unshuffled_holdout_tests_the_last_rows(tmp_path):
    _, rows = predicted(tmp_path, "cv", DIABETES, "-s", 3, "--holdout", 42, "--no-shuffle")
    assert rows["row"].tolist() == list(range(401, 443))


@pytest.mark.parametrize("options", [["-k", 2], ["--holdout", 0.3], ["-k", 3, "--groups", "qid"]])
def test_repeats_are_the_runs_of_the_following_seeds(tmp_path, data, options):
    found, rows = predicted(tmp_path, "cv", data, *options, "--repeats", 3, "--seed", 4)
    singles = [result("cv", data, *options, "--seed", seed) for seed in (4, 5, 6)]
    assert found["folds"] == [fold | {"repeat": n} for n, each in enumerate(singles, 1) for fold in each["folds"]]
    assert found["score"] == np.mean(rows["label"] == rows["prediction"])
    assert found["std"] == pytest.approx(np.std(fold_scores(found), ddof=1))
    assert set(rows["repeat"]) == {1, 2, 3}


@pytest.mark.parametrize("options", [["--loo"], ["-k", 83], ["-k", 1000], ["--loo", "--engine", "native"]])
def test_leave_one_out_is_scikit_learns(tmp_path, data, options):
    found, rows = predicted(tmp_path, "cv", data, *EXACT, *options)
    assert [fold["test_rows"] for fold in found["folds"]] == [1] * 83
    assert rows["prediction"].tolist() == cross_val_predict(svm(), X, Y, cv=LeaveOneOut()).tolist()


@pytest.mark.parametrize(
    "options",
    [[], ["-k", 14], ["--no-shuffle"], ["--repeats", 3], ["--holdout", 0.3], ["--holdout", 0.3, "--no-shuffle"]],
)
def test_no_group_is_on_both_sides_of_a_split(tmp_path, data, options):
    found, rows = predicted(tmp_path, "cv", data, "--groups", "qid", *options)
    for fold in found["folds"]:
        inside = (rows["fold"] == fold["fold"]) & (rows["repeat"] == fold["repeat"] if "--repeats" in options else True)
        test = np.isin(np.arange(1, 84), rows["row"][inside])
        assert 0 < test.sum() == 83 - fold["train_rows"]
        assert not set(GROUPS[test]) & set(GROUPS[~test])


def test_loo_leaves_out_one_group_at_a_time(tmp_path, data):
    found, rows = predicted(tmp_path, "cv", data, "--groups", "qid", "--loo", *EXACT)
    expected = cross_val_predict(svm(), X, Y, groups=GROUPS, cv=LeaveOneGroupOut())
    assert (len(found["folds"]), rows["prediction"].tolist()) == (14, expected.tolist())


def test_a_file_of_names_groups_as_qids_do(tmp_path, data):
    (tmp_path / "groups").write_bytes(b"".join(b"patient %d\r\n" % group for group in GROUPS))
    by_name, by_qid = (result("cv", data, "--groups", source) for source in (tmp_path / "groups", "qid"))
    assert by_name["folds"] == by_qid["folds"]


def test_duplicated_rows_look_perfect_until_they_are_grouped(tmp_path):
    x, y = blobs((50, 50), apart=0)
    path = write_rows(tmp_path / "data", np.tile(x, (4, 1)), np.tile(y, 4), np.tile(np.arange(100), 4))
    memorising = "cv", path, "-c", 100, "-g", 30
    assert result(*memorising)["score"] > 0.97
    assert 0.3 < result(*memorising, "--groups", "qid")["score"] < 0.62


def test_splits_that_cannot_be_made_are_refused(tmp_path, data):
    (tmp_path / "short").write_text("a\nb\n")
    (tmp_path / "same").write_text("a\n" * 83)
    assert "14 groups cannot fill 15 folds" in refusal("cv", data, "--groups", "qid", "-k", 15, status=1)
    assert "line 1: --groups qid" in refusal("cv", IRIS, "--groups", "qid", status=1)
    assert "has 2 lines" in refusal("cv", data, "--groups", tmp_path / "short", status=1)
    assert "1 group" in refusal("cv", data, "--groups", tmp_path / "same", status=1)
    assert "to train on" in refusal("cv", data, "--holdout", 83)
