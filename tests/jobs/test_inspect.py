"""`inspect` shows what a model holds; and a model is never run by svm-predict on rows that it would misread."""

import subprocess

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

from tests.libsvm_programs import binding_train, svm_predict
from tests.samples import blobs, write, write_rows
from tests.stored import MODEL, MODEL_2, ROWS
from tests.support import IRIS, PENGUINS, WINE, needs_libsvm_tools, result, run


@needs_libsvm_tools
def test_svm_predict_runs_a_plain_model_and_stops_at_one_with_a_recipe(tmp_path):
    run("train", WINE, "-o", tmp_path / "plain")
    assert svm_predict(WINE, tmp_path / "plain")[0] == run("predict", tmp_path / "plain", WINE).stdout
    run("train", WINE, "--scale", "-o", tmp_path / "scaled")
    done = subprocess.run(["svm-predict", WINE, tmp_path / "scaled", tmp_path / "out"], capture_output=True, text=True)
    assert done.returncode and "svmcv_predict" in done.stderr


@needs_libsvm_tools
@pytest.mark.parametrize("model", [MODEL, MODEL_2], ids=["version 1", "version 2"])
def test_the_bare_model_predicts_the_same_from_prepared_rows(tmp_path, model):
    run("inspect", model, "--libsvm", tmp_path / "bare")
    rows = write(tmp_path / "rows", run("scale", ROWS, "-r", model).stdout)
    assert svm_predict(rows, tmp_path / "bare", "-b", 1)[0] == run("predict", model, ROWS, "-b", 1).stdout


def test_it_shows_the_setting_recipe_classes_and_vectors():
    found, table = result("inspect", MODEL_2), run("inspect", MODEL_2).stdout
    assert found["settings"].items() >= {"c": 8, "gamma": 0.5, "scale": [-1, 1], "probability": True}.items()
    assert [(each["label"], each["support_vectors"]) for each in found["classes"]] == [(1, 2), (2, 3), (3, 3)]
    assert (found["rows"], found["support_vectors"], found["weights"]) == (12, 8, None)
    assert "C = 8" in table and "scaled to [-1, 1]" in table and "8 support vectors" in table


def test_it_invents_no_setting_that_svm_train_did_not_record(tmp_path):
    model = binding_train(IRIS, "-c 8 -g 0.5", tmp_path / "model")
    assert result("inspect", model)["settings"].items() >= {"c": None, "gamma": 0.5}.items()
    assert "C =" not in run("inspect", model).stdout


@pytest.mark.parametrize(("labels", "oracle"), [((1, -1), SVC), ((2, 7), SVC), ((7, 2), SVC), ((0, 3), SVR)])
def test_linear_weights_are_scikit_learns_with_the_largest_first(tmp_path, labels, oracle):
    x, y = blobs((30, 30), labels)
    svm_type = "c-svc" if oracle is SVC else "epsilon-svr"
    run("train", write_rows(tmp_path / "data", x, y), "-t", 0, "-s", svm_type, "-e", 1e-7, "-o", tmp_path / "model")
    [expected] = oracle(kernel="linear", tol=1e-7).fit(x, y).coef_
    weights = result("inspect", tmp_path / "model")["weights"]
    assert [each["feature"] - 1 for each in weights] == np.argsort(-abs(expected)).tolist()
    assert [each["weight"] for each in weights] == pytest.approx(sorted(expected, key=abs)[::-1], abs=1e-4)


@needs_libsvm_tools
@pytest.mark.parametrize("source", [(IRIS, "--normal", 2), (PENGUINS, "--label", "species", "--normal", "Adelie")])
def test_svm_predict_scores_an_exported_novelty_model_as_svmcv_does(tmp_path, source):
    model, bare = tmp_path / "model", tmp_path / "bare"
    run("train", *source, "-o", model)
    assert "scale DATA -r" in " ".join(run("inspect", model, "--libsvm", bare).stdout.split())
    _, score = svm_predict(write(tmp_path / "rows", run("scale", source[0], "-r", model).stdout), bare)
    assert score.strip() in run("predict", model, source[0]).stderr


def test_a_bare_model_replaces_only_a_bare_one(tmp_path):
    model, bare = tmp_path / "model", tmp_path / "bare"
    run("train", WINE, "--scale", "-o", model)
    for _ in range(2):
        run("inspect", model, "--libsvm", bare)
    assert "--force" in run("inspect", bare, "--libsvm", model, status=2).stderr


def test_a_scaled_model_of_version_1_is_said_to_mislead_svm_predict():
    assert "wrongly" in run("inspect", MODEL).stdout
