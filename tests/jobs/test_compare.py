"""Several models on the same splits."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from tests.samples import blobs, load, write_rows
from tests.support import CANCER, DIABETES, IRIS, WINE, fold_scores, note_codes, predicted, refusal, result, run

SVMS = {"svm-rbf", "svm-linear"}
BOTH_KINDS = SVMS | {"nearest-neighbours", "decision-tree", "random-forest"}


def compare(*options, models=()):
    found = result("compare", *options, *(word for model in models for word in ("--model", model)))
    return {model["name"]: model for model in found["models"]}


@pytest.mark.parametrize(
    ("svm_type", "names", "sign"),
    [(0, BOTH_KINDS | {"logistic-regression", "naive-bayes"}, -1), (3, BOTH_KINDS | {"ridge-regression"}, 1)],
)
def test_the_default_models_are_ranked_best_first(tmp_path, svm_type, names, sign):
    models = compare(write_rows(tmp_path / "data", *blobs((30, 30))), "-k", 2, "-s", svm_type)
    losses = [sign * model["score"] for model in models.values()]
    assert (set(models), losses) == (names, sorted(losses))
    assert [model["p_value"] is None for model in models.values()] == [True] + [False] * (len(names) - 1)


@pytest.mark.parametrize(("folds", "holdout"), [([], []), (["-k", 3], ["--holdout", 0.4])])
def test_each_svm_gets_the_splits_and_scores_of_cv(folds, holdout):
    shared = WINE, "--scale", "--seed", 3, "-c", 0.5
    models = compare(*shared, *folds, *holdout, models=["rbf", "linear", "-t poly -d 2 -w1 3 -h 0"])
    for name, options in {
        "svm-rbf": "",
        "svm-linear": "-t 0",
        "svm -t poly -d 2 -w1 3 -h 0": "-t 1 -d 2 -w1 3",
    }.items():
        alone = result("cv", *shared, *folds, *options.split())
        assert (models[name]["score"], models[name]["folds"]) == (alone["score"], fold_scores(alone))
        once = result("cv", *shared, *(holdout or ["--holdout", 0.25]), *options.split())
        assert models[name]["holdout"] == once["score"]


@pytest.mark.parametrize(
    ("name", "estimator", "options", "scoring"),
    [
        ("logistic", LogisticRegression(), [WINE], "accuracy"),
        ("logistic", LogisticRegression(class_weight="balanced"), [CANCER, "--balanced", "--metric", "f1"], "f1"),
        ("knn", KNeighborsClassifier(), [WINE], "accuracy"),
        ("knn", KNeighborsClassifier(), [CANCER, "--metric", "auc"], "roc_auc"),
        ("bayes", GaussianNB(), [WINE], "accuracy"),
        ("bayes", GaussianNB(), [CANCER, "--metric", "auc"], "roc_auc"),
        ("ridge", Ridge(), [DIABETES, "-s", 3, "--metric", "r2"], "r2"),
    ],
)
def test_the_other_models_are_scikit_learns_on_the_same_folds(tmp_path, name, estimator, options, scoring):
    folds = PredefinedSplit(predicted(tmp_path, "cv", *options)[1]["fold"])
    pipeline = make_pipeline(MinMaxScaler((-1, 1)), estimator)
    [model] = compare(*options, "--scale", models=[name]).values()
    assert model["folds"] == pytest.approx(cross_val_score(pipeline, *load(options[0]), cv=folds, scoring=scoring))


@pytest.mark.parametrize(("k", "repeats"), [(10, 1), (2, 5)])
def test_the_p_value_is_the_paired_t_test_with_nadeau_and_bengios_correction(k, repeats):
    best, *others = compare(CANCER, "-k", k, "--repeats", repeats, models=["rbf", "linear", "-c 0.02"]).values()
    for other in others:
        t = stats.ttest_rel(best["folds"], other["folds"]).statistic / np.sqrt(1 + 10 / (k - 1))
        assert other["p_value"] == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_equal_models_do_not_differ():
    assert [model["p_value"] for model in compare(IRIS, models=["rbf", "-t 2"]).values()] == [None, 1]


def test_random_models_do_not_depend_on_the_number_of_workers():
    assert compare(WINE, "-j", 1, models=["tree"]) == compare(WINE, "-j", 3, models=["tree"])


def test_a_model_that_fails_comes_last_with_a_note():
    found = result("compare", CANCER, "--model", "-s 1 -n 0.9", "--model", "rbf")
    assert [(model["status"], model["score"] is None) for model in found["models"]] == [("ok", False), ("failed", True)]
    assert note_codes(found) == ["failed"]


def test_scaling_is_not_advised_when_every_model_scales():
    assert note_codes(result("compare", WINE, "--model", "-t 0 --scale", "--model", "-t 2 --scale")) == []


def test_the_table_marks_real_differences_and_says_untuned():
    table = run("compare", CANCER, "--model", "-c 0.001", "--model", "rbf").stdout
    best, worst = (line for line in table.splitlines() if line.startswith("svm"))
    assert best.startswith("svm-rbf") and best.endswith("best")
    assert worst.endswith("<0.001 *")
    assert "untuned" in table


@pytest.mark.parametrize("model", ["perceptron", "ridge", "-t nonsense", "-s 3", "-k 3", "-t '"])
def test_a_model_that_cannot_be_compared_is_refused(model):
    assert "--model" in refusal("compare", IRIS, "--model", model)


def without_scikit_learn(*arguments):
    script = "import sys; sys.modules['sklearn'] = None; from svmcv.__main__ import main; main()"
    command = [sys.executable, "-c", script, "compare", IRIS, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_without_scikit_learn_the_svms_are_compared_and_the_extra_is_named():
    done = without_scikit_learn("-f", "json")
    found = json.loads(done.stdout)
    assert ({model["name"] for model in found["models"]}, note_codes(found)) == (SVMS, ["missing-extra"])
    assert "[compare]" in done.stderr


def test_without_scikit_learn_its_models_are_refused():
    done = without_scikit_learn("--model", "forest")
    assert (done.returncode, done.stdout) == (1, "")
    assert "[compare]" in done.stderr


def test_auc_keeps_the_order_of_tiny_probabilities(tmp_path):
    x, y = blobs((40, 40), (1, 2), apart=8)
    y[np.argsort(x.sum(axis=1))[30:34]] = 2
    path = write_rows(tmp_path / "data", x, y)
    folds = PredefinedSplit(predicted(tmp_path, "cv", path)[1]["fold"])
    for positive in (1, 2):
        [model] = compare(path, "--metric", "auc", "--positive", positive, models=["bayes"]).values()
        assert model["folds"] == pytest.approx(
            cross_val_score(GaussianNB(), x, y == positive, cv=folds, scoring="roc_auc")
        )


TUNED = "--tune", "-k", 3, "--inner", 2, "--log2c", "-3,5,4", "--log2g", "-5,-1,2"


def test_each_tuned_svm_gets_the_scores_of_nested_and_the_others_stay_untuned():
    models = compare(CANCER, *TUNED, models=["rbf", "linear", "bayes"])
    for name, kernel in {"svm-rbf": 2, "svm-linear": 0}.items():
        alone = result("nested", CANCER, *TUNED[1:], "-t", kernel)
        assert (models[name]["score"], models[name]["folds"]) == (alone["score"], fold_scores(alone))
        assert [each["c"] for each in models[name]["winners"]] == [fold["c"] for fold in alone["folds"]]
    assert models["naive-bayes"]["folds"] == compare(CANCER, "-k", 3, models=["bayes"])["naive-bayes"]["folds"]
    assert "Not tuned: naive-bayes" in run("compare", CANCER, *TUNED, "--model", "rbf", "--model", "bayes").stdout


def test_a_model_whose_search_fails_does_not_end_the_comparison():
    models = compare(CANCER, "--tune", "-k", 2, "--log2g", "-3,-1,2", models=["-s 1 -n 0.9", "-c 4"])
    assert [model["status"] for model in models.values()] == ["ok", "failed"]


def test_a_tuned_comparison_resumes(tmp_path, calls):
    command = "compare", IRIS, *TUNED, "--model", "rbf", "--model", "linear", "--resume", tmp_path / "journal"
    first = result(*command)
    calls.take()
    assert result(*command)["models"] == first["models"]
    assert len(calls.take()) == 2 * (3 + 1)  # only the winners are trained again


def test_a_search_option_needs_tune():
    assert "--log2c applies only to --tune" in refusal("compare", IRIS, "--log2c", "1,3")


def test_a_regression_compares_alike_in_any_units(tmp_path):
    x, y = load(DIABETES)
    options = "-s", 3, "--metric", "r2", "-e", 1e-6
    dollars = write_rows(tmp_path / "dollars", x, y * 1e4)
    scores = [compare(path, *options, models=["rbf"])["svm-rbf"]["score"] for path in (DIABETES, dollars)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4) and scores[0] > 0.4
    assert compare(dollars, *options, "--no-scale", models=["rbf"])["svm-rbf"]["score"] < 0


def test_an_svm_that_loses_only_untuned_is_not_starred(tmp_path):
    """As in spectra, the target is a small difference between features that move together."""
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 1)) + random.normal(0, 0.2, (80, 6))
    command = write_rows(tmp_path / "data", x, x[:, 0] - x[:, 1]), "-s", 3
    assert compare(*command, models=["ridge", "rbf"])["svm-rbf"]["p_value"] is None
    assert compare(*command, models=["ridge", "-c 2"])["svm -c 2"]["p_value"] < 0.05
    table = run("compare", *command, "--model", "ridge", "--model", "rbf").stdout
    assert "*" not in table and "add --tune" in table
