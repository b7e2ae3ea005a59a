"""--engine screened solves few rows, and reaches a solution that holds for all of them."""

import numpy as np
import pytest
from sklearn.svm import SVC

from svmcv.engine import evaluate
from tests.samples import blobs, load, write_rows
from tests.support import CANCER, DIABETES, IRIS, SMALL_GRID, note_codes, predicted, refusal, result, run

SCREENED = "--engine", "screened"


@pytest.mark.parametrize(
    "options", ["", "-c 50 -g 0.5", "-t 0 -w1 5", "--balanced --scale", "--holdout 0.3", "--loo --rebalance -t 0"]
)
def test_with_a_tight_tolerance_the_predictions_are_libsvms(tmp_path, options):
    path = write_rows(tmp_path / "rows", *blobs((30, 20) if "--loo" in options else (300, 200), apart=1.5))
    (found, screened), (_, plain) = (
        predicted(tmp_path, "cv", path, "-e", 1e-6, *options.split(), *engine) for engine in (SCREENED, ())
    )
    assert found["engine"] == "screened"
    assert screened["prediction"].tolist() == plain["prediction"].tolist()


@pytest.mark.parametrize("positive", [1, -1])
def test_its_decision_values_favour_the_positive_class(tmp_path, positive):
    command = "cv", write_rows(tmp_path / "rows", *blobs((90, 60))), "--metric", "auc", "--positive", positive
    assert result(*command, *SCREENED)["score"] == pytest.approx(result(*command)["score"], abs=0.002)


def test_libsvm_sees_only_part_of_the_rows(tmp_path, calls):
    result("cv", write_rows(tmp_path / "rows", *blobs((900, 900), apart=1.5)), "-t", 0, *SCREENED)
    assert max(call["rows"] for call in calls.take()[1:]) < 600


def test_the_model_is_the_optimum_on_all_rows(tmp_path):
    run("train", CANCER, "-c", 8, "-g", 0.05, "-e", 1e-5, *SCREENED, "-o", tmp_path / "model")
    found = result("predict", tmp_path / "model", CANCER, "--decision-values")
    x, y = load(CANCER)
    expected = SVC(C=8, gamma=0.05, tol=1e-5).fit(x, y).decision_function(x)
    sign = 1 if found["labels"][0] == y.max() else -1
    assert sign * np.ravel(found["decisions"]) == pytest.approx(expected, abs=1e-3)


def test_a_search_is_screened_too_and_keeps_its_journal_apart(tmp_path):
    command = "grid", CANCER, *SMALL_GRID, "--resume", tmp_path / "journal"
    assert result(*command, *SCREENED)["best"]["score"] == pytest.approx(
        result(*command[:-2])["best"]["score"], abs=0.004
    )
    assert "engine (was screened" in refusal(*command, status=1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([IRIS], "two classes, not 3"), ([DIABETES, "-s", 3], "only to c-svc"), ([CANCER, "-b", 1], "without -b 1")],
)
def test_it_is_refused_where_it_does_not_apply(arguments, words):
    assert words in refusal("cv", *arguments, *SCREENED)


def test_a_matrix_that_does_not_fit_is_told_first_with_the_memory_that_would_do(tmp_path, monkeypatch, calls):
    monkeypatch.setattr(evaluate, "_LONG_SECONDS", 0)
    random = np.random.default_rng(0)
    labels = random.integers(2, size=4000)
    path = write_rows(tmp_path / "rows", (random.normal(size=(4000, 30)) + 2 * labels[:, None]).round(2), labels)
    command = "cv", path, "-k", 10, "-j", 1, "--memory"
    [note] = result(*command, "200M")["notes"]
    assert note["code"] == "no-matrix" and "--engine screened" in note["message"] and "--sample" in note["message"]
    assert note_codes(result(*command, note["message"].split("--memory ")[1].split()[0])) == []


def test_a_search_whose_matrices_fit_is_not_slowed_by_screening():
    found = result("grid", CANCER, *SMALL_GRID, "--engine", "screened")
    assert (found["engine"], found["cells"]) == ("folds", result("grid", CANCER, *SMALL_GRID)["cells"])
