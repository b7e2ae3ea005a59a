"""--scaler standard and robust."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, RobustScaler, StandardScaler
from sklearn.svm import SVR

from svmcv.recipe.encode import Encode
from svmcv.recipe.standardise import Standardise
from tests.samples import random_rows, read_dataset, text_of, write, write_rows
from tests.support import predicted, result, run
from tests.tables import labelled, read

ORACLES = {
    "standard": lambda: [StandardScaler()],
    "robust": lambda: [RobustScaler(), FunctionTransformer(np.arcsinh), StandardScaler()],
}


def long_tailed(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    return np.column_stack((np.exp(2 * x[:, 0]), 1000 + 50 * x[:, 1], x[:, 2] / 100)), np.sin(x).sum(axis=1)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("scaler", ORACLES)
def test_each_fold_equals_a_scikit_learn_pipeline(tmp_path, scaler, kernel):
    x, y = long_tailed(60)
    path = write_rows(tmp_path / "data", x, y)
    _, rows = predicted(tmp_path, "cv", path, "-s", 3, "-t", kernel, "-e", 1e-8, "--scaler", scaler)
    pipeline = make_pipeline(*ORACLES[scaler](), SVR(kernel=kernel, gamma=1 / 3, tol=1e-8))
    expected = cross_val_predict(pipeline, x, y, cv=PredefinedSplit(rows["fold"]))
    assert rows["prediction"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("scaler", ORACLES)
def test_a_model_scales_new_rows_as_it_did_its_own(tmp_path, scaler):
    (x, y), (new_x, new_y) = long_tailed(60), long_tailed(20, seed=1)
    run("train", write_rows(tmp_path / "data", x, y), "-s", 3, "-e", 1e-8, "--scaler", scaler, "-o", tmp_path / "model")
    found = result("predict", tmp_path / "model", write_rows(tmp_path / "new", new_x, new_y))["predictions"]
    expected = make_pipeline(*ORACLES[scaler](), SVR(gamma=1 / 3, tol=1e-8)).fit(x, y).predict(new_x)
    assert found == pytest.approx(expected, abs=1e-4)


@given(seed=st.integers(0, 10_000), filled=st.floats(0.05, 1))
def test_leaving_zeros_in_place_changes_no_distance(tmp_path_factory, seed, filled):
    random = np.random.default_rng(seed)
    x = (random.normal(3, 2, size=(30, 5)) * (random.random((30, 5)) < filled)).round(3)
    x[0] = 1
    rows = read_dataset(write_rows(tmp_path_factory.getbasetemp() / "zeros", x, np.arange(30) % 2))
    scaled = Standardise().fit(rows).apply(rows).compact()
    scaled = scaled if isinstance(scaled, np.ndarray) else scaled.toarray()
    assert pdist(scaled) == pytest.approx(pdist(StandardScaler().fit_transform(x)), abs=1e-9)


@pytest.mark.parametrize("robust", [False, True])
def test_sparse_rows_stay_sparse(tmp_path, robust):
    rows = read_dataset(write(tmp_path / "data", text_of(random_rows(200, 500, 5))))
    assert len(Standardise(robust).fit(rows).apply(rows).values) == len(rows.values)


@pytest.mark.parametrize("robust", [False, True])
def test_two_categories_are_at_a_distance_of_one_however_rare(tmp_path, robust):
    colours = ["red", "green", "blue"] + ["red"] * 14 + ["green"] * 3
    rows = read(tmp_path, labelled(colour=colours))
    rows = Encode().fit(rows).apply(rows)
    scaled = Standardise(robust).fit(rows).apply(rows).take(np.arange(3)).compact()
    assert pdist(scaled if isinstance(scaled, np.ndarray) else scaled.toarray()) == pytest.approx([1, 1, 1])
