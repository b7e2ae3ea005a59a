"""`nested` is the loop that a careful person would write, and no outer test row reaches a search."""

from itertools import product

import numpy as np
import pytest
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, SVR

from tests.samples import blobs, write_rows
from tests.support import CANCER, SMALL_GRID, fold_scores, predicted, refusal, result

SEARCHES = [["grid"], ["climb"], ["evolve", "--budget", 20]]


def choice(fold):
    return fold["log2c"], fold["log2g"], fold["inner_score"]


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("regression", [False, True])
def test_nested_equals_a_loop_in_scikit_learn(tmp_path, regression, scaled):
    x, y = blobs((45, 35))
    y = y + np.sin(3 * x[:, 0]) * regression
    options = ["--no-shuffle", "-k", 3, "--inner", 4, "-e", 1e-8, "-s", 3 * regression, *["--scale"] * scaled]
    found, rows = predicted(tmp_path, "nested", write_rows(tmp_path / "data", x, y), *SMALL_GRID, *options)

    def model(c, g):
        svm = (SVR if regression else SVC)(C=2.0**c, gamma=2.0**g, tol=1e-8)
        return make_pipeline(*[MinMaxScaler((-1, 1))] * scaled, svm)

    def loss(guesses, labels):
        return np.mean((guesses - labels) ** 2) if regression else -np.mean(guesses == labels)

    for fold, (train, test) in zip(found["folds"], KFold(3).split(x), strict=True):
        inner, c, g = min(
            (loss(cross_val_predict(model(c, g), x[train], y[train], cv=KFold(4)), y[train]), c, g)
            for c, g in product((-1, 1, 3), (-3, -1, 1))
        )
        guesses = model(c, g).fit(x[train], y[train]).predict(x[test])
        assert choice(fold) == (c, g, pytest.approx(abs(inner), abs=1e-4))
        assert rows["prediction"][test] == pytest.approx(guesses, abs=1e-4)
        assert fold["score"] == pytest.approx(abs(loss(guesses, y[test])), abs=1e-4)
    assert found["score"] == pytest.approx(abs(loss(rows["prediction"], y)))
    gap = np.mean([fold["inner_score"] for fold in found["folds"]]) - found["score"]
    assert found["optimism"] == pytest.approx(-gap if regression else gap)


@pytest.mark.parametrize("options", [*(["--search", *search] for search in SEARCHES), ["--groups", "qid"]])
def test_each_outer_fold_runs_the_search_that_grid_runs_on_its_training_rows(tmp_path, options):
    (x, y), groups = blobs((35, 25)), np.arange(60) // 3
    path, options = write_rows(tmp_path / "data", x, y, groups), [*options, "--log2c", "-1,5,2", "--log2g", "-5,1,2"]
    found, rows = predicted(tmp_path, "nested", path, "-k", 2, "--inner", 3, *options)
    for fold in found["folds"]:
        train = rows["fold"] != fold["fold"]
        best = result("grid", write_rows(tmp_path / "train", x[train], y[train], groups[train]), "-k", 3, *options)[
            "best"
        ]
        assert choice(fold) == (best["log2c"], best["log2g"], best["score"])


@pytest.mark.parametrize("options", [["-k", 3, "--seed", 4], ["-k", 2, "--repeats", 2], ["--holdout", 0.3], ["--loo"]])
def test_with_one_cell_nested_is_cv(tmp_path, options):
    path = write_rows(tmp_path / "data", *blobs((18, 12)))
    nested = result("nested", path, "--log2c", 1, "--log2g", -1, *options)
    alone = result("cv", path, "-c", 2, "-g", 0.5, *options)
    assert (nested["score"], fold_scores(nested)) == (alone["score"], fold_scores(alone))


@pytest.mark.parametrize("search", SEARCHES)
def test_on_random_labels_nested_stays_at_chance_while_the_best_cell_does_not(tmp_path, no_workers, search):
    best, honest = [], []
    options = "--search", *search, "--log2c", "0,8,4", "--log2g", "-4,4,1", "-k", 3, "-j", 1
    for seed in range(16):
        path = write_rows(tmp_path / "noise", *blobs((24, 24), apart=0, seed=seed))
        best.append(result("grid", path, *options)["best"]["score"])
        honest.append(result("nested", path, *options, "--inner", 3)["score"])
    assert abs(np.mean(honest) - 0.5) < 0.06
    assert np.mean(best) > max(0.5, np.mean(honest)) + 0.05


@pytest.mark.parametrize("options", [["--no-shuffle"], ["--groups", "qid", "--scale", "-w1", 2]])
def test_the_labels_of_its_test_rows_do_not_move_what_evolve_chooses_for_a_fold(tmp_path, options):
    # Stratified folds would themselves change with the labels.
    (x, y), groups = blobs((40, 35)), np.arange(75)
    arguments = (
        "nested",
        tmp_path / "data",
        "-k",
        3,
        "--inner",
        3,
        "--search",
        *SEARCHES[2],
        "--log2c",
        "-3,7",
        *options,
    )
    write_rows(tmp_path / "data", x, y, groups)
    before, rows = predicted(tmp_path, *arguments)
    write_rows(tmp_path / "data", x, np.where(rows["fold"] == 1, -y, y), groups)
    after = result(*arguments)
    same = [choice(a) == choice(b) for a, b in zip(before["folds"], after["folds"], strict=True)]
    assert same == [True, False, False]
    assert after["folds"][0]["score"] == pytest.approx(1 - before["folds"][0]["score"])


def test_an_outer_fold_without_a_winner_fails_the_run():
    assert "outer fold 1" in refusal("nested", CANCER, "-s", 1, "--nu-range", 0.9, "-g", 1, status=1)
