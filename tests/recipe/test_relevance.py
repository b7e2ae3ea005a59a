"""--relevance weights each feature by how steeply a quick model changes along it."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from svmcv.recipe.relevance import Relevance
from tests.samples import random_rows, read_dataset, text_of, write, write_rows
from tests.support import result


def needles(path, rows, seed=0):
    """The label is the sign of the first two features' product, so neither says anything alone."""
    x = np.random.default_rng(seed).normal(size=(rows, 12)).round(3)
    return write_rows(path, x, np.sign(x[:, 0] * x[:, 1] + 1e-9))


def test_the_factors_are_the_numerical_slopes_of_scikit_learns_kernel_ridge(tmp_path):
    x = np.random.default_rng(0).normal(size=(50, 4))
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 2
    width = 2 * cdist(x, x).mean()
    ridge = KernelRidge(alpha=0.1, kernel="precomputed").fit(np.exp(-cdist(x, x) / width), y - y.mean())

    def model(rows):
        return ridge.predict(np.exp(-cdist(rows, x) / width))

    slopes = np.array([np.sqrt(np.mean((model(x + step) - model(x - step)) ** 2)) for step in 1e-5 * np.eye(4)])
    factors = Relevance(classifies=False).fit(read_dataset(write_rows(tmp_path / "data", x, y))).factors
    assert factors / factors.sum() == pytest.approx(slopes / slopes.sum(), rel=1e-3)
    assert (x * factors).var(axis=0).sum() == pytest.approx(x.var(axis=0).sum())


def test_it_finds_features_that_matter_only_together(tmp_path):
    path = needles(tmp_path / "data", 300)
    assert result("cv", path, "-c", 8, "--relevance")["score"] > result("cv", path, "-c", 8)["score"] + 0.05


def test_a_model_weights_new_rows_as_it_did_its_test_rows(tmp_path):
    train, test, model = needles(tmp_path / "train", 200), needles(tmp_path / "test", 100, 1), tmp_path / "model"
    found = result("grid", train, "--log2c", 3, "--log2g", -3, "--relevance", "--refit", model, "--test", test)
    assert result("predict", model, test)["score"] == found["test"]["score"] > 0.75


def test_sparse_rows_stay_sparse(tmp_path):
    rows = read_dataset(write(tmp_path / "data", text_of(random_rows(200, 500, 5))))
    assert len(Relevance().fit(rows).apply(rows).values) == len(rows.values)


def test_rows_that_are_all_alike_are_left_as_they_are(tmp_path):
    path = write_rows(tmp_path / "data", np.ones((12, 2)), np.arange(12) % 2)
    assert result("cv", path, "--relevance")["folds"] == result("cv", path)["folds"]
