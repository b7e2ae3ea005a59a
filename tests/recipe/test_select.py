"""--select chooses as scikit-learn's F-tests do, from each training set alone."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, SVR

from svmcv.recipe.select import Select
from tests import official
from tests.samples import load
from tests.support import (
    CANCER,
    DIABETES,
    PENGUINS,
    SMALL_GRID,
    WINE,
    fold_scores,
    note_codes,
    predicted,
    refusal,
    result,
    run,
)


@settings(max_examples=30)
@given(
    st.integers(0, 999),
    st.integers(1, 9),
    st.sampled_from([(40, 12, 1), (40, 12, 0.4), (300, 4000, 0.02)]),
    st.booleans(),
)
@pytest.mark.filterwarnings("ignore")
def test_dense_or_sparse_rows_give_scikit_learns_choice(seed, count, shape, classifies):
    random, (rows, features, density) = np.random.default_rng(seed), shape
    x, y = (
        random.normal(size=(rows, features)) * (random.random((rows, features)) < density),
        random.integers(3, size=rows),
    )
    expected = SelectKBest(f_classif if classifies else f_regression, k=count).fit(x, y).get_support(indices=True) + 1
    assert Select(count, classifies).fit(official.dataset(y, x)).indices.tolist() == expected.tolist()


def test_a_constant_is_never_chosen_and_a_large_offset_hides_nothing():
    y, noise = np.arange(30) % 2, np.random.default_rng(0).normal(size=30)
    data = official.dataset(y, np.column_stack((1e9 + y + noise / 9, np.full(30, 0.1), noise)))
    assert [Select(count).fit(data).indices.tolist() for count in (1, 3)] == [[1], [1, 3]]


@pytest.mark.parametrize(
    ("arguments", "test", "svm", "scoring"),
    [
        ([CANCER], f_classif, SVC, "accuracy"),
        ([WINE], f_classif, SVC, "accuracy"),
        ([DIABETES, "-s", 3, "--metric", "r2"], f_regression, SVR, "r2"),
    ],
)
def test_the_scores_and_the_shares_are_a_pipelines_on_the_same_folds(tmp_path, arguments, test, svm, scoring):
    found, rows = predicted(tmp_path, "cv", *arguments, "--select", 4, "--scale", "-e", 1e-7)
    pipeline = make_pipeline(SelectKBest(test, k=4), MinMaxScaler((-1, 1)), svm(gamma="auto", tol=1e-7))
    folds = PredefinedSplit(rows["fold"])
    expected = cross_validate(pipeline, *load(arguments[0]), cv=folds, scoring=scoring, return_estimator=True)
    counts = Counter(index + 1 for each in expected["estimator"] for index in each[0].get_support(indices=True))
    assert fold_scores(found) == pytest.approx(expected["test_score"], abs=1e-5)
    assert {each["feature"]: each["share"] for each in found["selected"]} == {f: n / 5 for f, n in counts.items()}
    assert (shares := [each["share"] for each in found["selected"]]) == sorted(shares, reverse=True)


@pytest.mark.parametrize("command", [["cv"], ["grid", *SMALL_GRID], ["nested", *SMALL_GRID, "-k", 2]])
def test_a_table_s_features_are_listed_by_name(command):
    arguments = *command, PENGUINS, "--label", "species", "--select", 5
    assert {"flipper_length_mm", "island=Biscoe"} < {each["feature"] for each in result(*arguments)["selected"]}
    assert "flipper_length_mm (100%)" in " ".join(run(*arguments).stdout.split())


def test_the_model_carries_its_choice(tmp_path):
    trained = result("train", WINE, "--select", 2, "--scale", "-t", 0, "-o", tmp_path / "model")
    assert [each["feature"] for each in trained["selected"]] == [7, 13]
    assert result("inspect", tmp_path / "model")["selected"] == trained["selected"]
    x, y = load(WINE)
    expected = make_pipeline(SelectKBest(k=2), MinMaxScaler((-1, 1)), SVC(kernel="linear")).fit(x, y).predict(x)
    found = result("predict", tmp_path / "model", WINE)
    assert (found["predictions"], note_codes(found)) == (expected.tolist(), ["test-overlap"])


def test_more_features_than_there_are_keeps_them_all():
    assert result("cv", CANCER, "--select", 99)["folds"] == result("cv", CANCER)["folds"]


@pytest.mark.parametrize("options", [["-t", 4], ["--normal", 1]])
def test_it_is_refused_without_features_or_labels_to_test(options):
    assert "--select" in refusal("cv", CANCER, "--select", 3, *options)


def test_the_default_gamma_follows_the_selected_one_hot_features():
    found = result("cv", PENGUINS, "--label", "sex", "--drop", "year", "--select", 8)
    assert found["data"]["features"] < 8 and found["settings"]["gamma"] == 1 / 8
