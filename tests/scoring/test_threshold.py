"""--threshold: fixed, or tuned on inner folds, and carried by the model."""

import subprocess

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import metrics

from svmcv.engine import outcome
from svmcv.learners.learner import Predictions
from svmcv.learners.threshold import Threshold
from svmcv.scoring import assessment
from svmcv.scoring.metrics import METRICS
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tuning import with_tuned_threshold
from tests.samples import blobs, write_rows
from tests.support import CANCER, IRIS, PENGUINS, SMALL_GRID, needs_libsvm_tools, predicted, refusal, result, run

ORACLES = {"f1": metrics.f1_score, "mcc": metrics.matthews_corrcoef, "accuracy": metrics.accuracy_score}
TUNED = "--threshold", "tune", "--metric", "f1"


@pytest.fixture
def rare(tmp_path):
    return write_rows(tmp_path / "rare", *blobs((20, 160), (3, 1), apart=0.9))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.booleans(), st.integers(-6, 6)), min_size=2, max_size=14), st.sampled_from(list(ORACLES)))
@pytest.mark.filterwarnings("ignore")
def test_the_tuned_threshold_is_as_good_as_any(rows, name):
    labels, decisions = np.array([(1, 2), (0, -2), *rows], float).T
    scorer = Scorer((METRICS[name],), 1.0, threshold=Threshold(None, 1.0, 0.0, of_probability=False))
    fold = outcome.TestedFold(1, 1, 0, np.arange(len(labels)), labels, Predictions.of(labels * 0, decisions))
    tuned = with_tuned_threshold(assessment.assess([fold], scorer)).scores()
    best = max(ORACLES[name](labels, decisions > cut) for cut in range(-7, 7))
    assume(best > 0)  # scikit-learn gives 0 for an undefined mcc, which cannot win here
    assert ORACLES[name](labels, decisions > tuned.threshold) == pytest.approx(best)


@pytest.mark.parametrize(
    ("options", "column", "value", "positive"),
    [([], "decision", -0.7, 3), (["--positive", 1], "decision", 0.9, 1), (["-b", 1], "probability_3", 0.15, 3)],
)
def test_a_fixed_threshold_decides_by_the_decision_value_or_the_probability(
    tmp_path, rare, options, column, value, positive
):
    found, rows = predicted(tmp_path, "cv", rare, "--threshold", value, *options)
    assert ((rows[column] > value) == (rows["prediction"] == positive)).all()
    assert found["threshold"] == value and found["score"] != result("cv", rare)["score"]


def test_each_fold_s_threshold_is_the_one_that_its_training_rows_alone_would_give(tmp_path, rare):
    found, rows = predicted(tmp_path, "cv", rare, *TUNED, "-k", 3)
    lines = np.array(rare.read_text().splitlines(keepends=True))
    for fold in found["folds"]:
        (tmp_path / "part").write_text("".join(lines[rows["fold"] != fold["fold"]]))
        assert result("train", tmp_path / "part", *TUNED, "-o", tmp_path / "model")["threshold"] == fold["threshold"]
        own = rows[rows["fold"] == fold["fold"]]
        assert ((own["decision"] > fold["threshold"]) == (own["prediction"] == 3)).all()


@pytest.mark.parametrize("options", [[], ["-b", 1]])
def test_a_search_s_threshold_goes_into_its_commands_its_journal_and_its_model(tmp_path, rare, options):
    command = "grid", rare, *SMALL_GRID, *TUNED, *options, "--resume", tmp_path / "journal"
    found = result(*command, "--refit", tmp_path / "model", "--test", rare)
    assert found["best"]["score"] > result("grid", rare, *SMALL_GRID, "--metric", "f1", *options)["best"]["score"]
    assert result(*found["commands"]["cv"].split()[1:])["score"] == found["best"]["score"]
    assert result(*command)["cells"] == found["cells"]
    assert result("inspect", tmp_path / "model")["threshold"] == found["threshold"] == found["best"]["threshold"]
    assert result("predict", tmp_path / "model", rare, "--metric", "f1")["score"] == found["test"]["score"]


def test_nested_applies_each_inner_winner_s_threshold(tmp_path, rare):
    found, rows = predicted(tmp_path, "nested", rare, *SMALL_GRID, *TUNED, "-k", 2)
    cuts = np.array([fold["threshold"] for fold in found["folds"]])[rows["fold"].astype(int) - 1]
    assert ((rows["decision"] > cuts) == (rows["prediction"] == 3)).all() and cuts.max() < 0


def test_compare_tunes_a_threshold_for_every_kind_of_model(rare):
    models = result("compare", rare, *TUNED, "--model", "rbf", "--model", "logistic")["models"]
    assert [model["threshold"] < 0 for model in models] == [True, True]
    assert result("cv", rare, *TUNED)["score"] in [model["score"] for model in models]


@needs_libsvm_tools
@pytest.mark.parametrize(
    "options", ["--threshold -0.6", "--threshold 0.8 --positive 1", "-b 1 --threshold 0.2", "--normal 1 --threshold -2"]
)
def test_svm_predict_stops_at_the_model_and_agrees_with_its_bare_form(tmp_path, rare, options):
    model, bare, out = (tmp_path / name for name in ("model", "bare", "out"))
    run("train", rare, *options.split(), "-o", model)
    run("inspect", model, "--libsvm", bare)
    assert subprocess.run(["svm-predict", rare, model, out], capture_output=True).returncode
    subprocess.run(["svm-predict", "-q", rare, bare, out], check=True)
    assert out.read_text() == run("predict", model, rare).stdout


def test_predict_takes_another_threshold(tmp_path, rare):
    for name, options in {"plain": [], "own": ["--threshold", -0.6]}.items():
        run("train", rare, *options, "-o", tmp_path / name)
    plain, own = (run("predict", tmp_path / name, rare).stdout for name in ("plain", "own"))
    assert run("predict", tmp_path / "plain", rare, "--threshold", -0.6).stdout == own != plain
    assert run("predict", tmp_path / "own", rare, "--threshold", 0).stdout == plain


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([IRIS, "--threshold", 0], "two classes"),
        ([CANCER, "-b", 1, "--threshold", 30], "between 0 and 1"),
        ([CANCER, "--threshold", "tune", "--metric", "recall"], "extreme"),
        ([CANCER, "--threshold", "tune", "--metric", "auc"], "--metric f1,auc"),
    ],
)
def test_a_threshold_that_means_nothing_is_refused(arguments, words):
    assert words in refusal("cv", *arguments)


def test_a_threshold_is_tuned_for_models_that_are_certain(rare):
    found = result(
        "compare", rare, "--metric", "f1", "--threshold", "tune", "--model", "knn", "--model", "tree", "-k", 2
    )
    assert [0 < model["score"] < 1 for model in found["models"]] == [True, True]


def test_compare_names_the_models_that_a_decision_value_does_not_reach(rare):
    done = run("compare", rare, "--threshold", -0.5, "--model", "rbf", "--model", "bayes")
    assert "does not reach naive-bayes" in done.stderr


@pytest.mark.parametrize("positive", [1, 3])
@pytest.mark.parametrize(("options", "key"), [((), "decisions"), (("-b", 1), "probabilities")])
def test_predict_shows_the_values_that_the_threshold_is_about(rare, tmp_path, positive, options, key):
    run("train", rare, *options, "--threshold", 0.3, "--positive", positive, "-o", tmp_path / "model")
    found = result("predict", tmp_path / "model", rare, *options, "--decision-values")
    assert found["labels"][0] == positive
    assert [values[0] > 0.3 for values in found[key]] == [label == positive for label in found["predictions"]]


def test_train_tunes_on_the_groups_that_grid_would(tmp_path):
    path = write_rows(tmp_path / "rows", *blobs((20, 70)), np.arange(90) // 3)
    options = "--threshold", "tune", "--metric", "f1", "--groups", "qid", "-c", 1, "-g", 1
    tuned = result("train", path, *options, "-o", tmp_path / "model")["threshold"]
    assert tuned == result("grid", path, *options[:-4], "--log2c", 0, "--log2g", 0)["threshold"]
    assert "only to --threshold" in refusal("train", path, "--groups", "qid", "-o", tmp_path / "model")


def test_a_positive_class_that_only_sorts_last_gets_a_note():
    command = "cv", PENGUINS, "--label", "sex", "--metric", "f1"
    assert "positive class is male" in run(*command).stderr
    assert "positive class" not in run(*command, "--positive", "male").stderr
