"""Every score is scikit-learn's on the same predictions, and what is undefined says so."""

from functools import partial
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.dummy import DummyRegressor
from sklearn.svm import SVC

from svmcv.learners.learner import Details, Predictions
from svmcv.scoring.metrics import METRICS
from svmcv.scoring.tally import Tally
from tests.samples import blobs, load, write_rows
from tests.support import CANCER, DIABETES, IRIS, SMALL_GRID, fold_scores, predicted, refusal, result, run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OF_ALL_CLASSES = {
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
}
OF_ONE_CLASS = {"f1": metrics.f1_score, "precision": metrics.precision_score, "recall": metrics.recall_score}
OF_RANKS = {"auc": metrics.roc_auc_score, "average-precision": metrics.average_precision_score}
OF_REGRESSION = {
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
}


def of_class(name, positive):
    return partial(OF_ONE_CLASS[name], labels=[positive], average="macro", zero_division=np.nan)


def assert_scores(found, rows, oracle):
    folds = [oracle(part["label"], part["prediction"]) for part in (rows[rows["fold"] == n] for n in range(1, 6))]
    assert found["score"] == pytest.approx(oracle(rows["label"], rows["prediction"]))
    assert fold_scores(found) == pytest.approx(folds)
    assert (found["mean"], found["std"]) == pytest.approx((np.mean(folds), np.std(folds, ddof=1)))


@pytest.fixture
def two(tmp_path):
    return write_rows(tmp_path / "two", *blobs((70, 30), (2, 7)))


@pytest.fixture
def three(tmp_path):
    return write_rows(tmp_path / "three", *blobs((50, 31, 22), (5, -2, 0), apart=1.3))


@pytest.mark.parametrize("data", ["two", "three"])
@pytest.mark.parametrize("name", OF_ALL_CLASSES)
def test_metrics_of_all_classes_are_scikit_learns(request, tmp_path, name, data):
    found, rows = predicted(tmp_path, "cv", request.getfixturevalue(data), "--metric", name)
    assert found["metric"] == name
    assert_scores(found, rows, OF_ALL_CLASSES[name])


@pytest.mark.parametrize(
    ("data", "options", "positive"), [("two", [], 7), ("two", ["--positive", 2], 2), ("three", ["--positive", 0], 0)]
)
@pytest.mark.parametrize("name", OF_ONE_CLASS)
def test_metrics_of_one_class_are_about_the_larger_or_the_named(request, tmp_path, name, data, options, positive):
    found, rows = predicted(tmp_path, "cv", request.getfixturevalue(data), "--metric", name, *options)
    assert found["positive"] == positive
    assert_scores(found, rows, of_class(name, positive))


@pytest.mark.parametrize("name", OF_REGRESSION)
def test_regression_metrics_are_scikit_learns(tmp_path, name):
    assert_scores(*predicted(tmp_path, "cv", DIABETES, "-s", 3, "-c", 64, "--metric", name), OF_REGRESSION[name])


@pytest.mark.parametrize(("labels", "positive"), [((1, -1), 1), ((-1, 1), 1), ((2, 7), 2), ((7, 2), 2), ((0, 1), 0)])
def test_auc_ranks_decision_values_whichever_class_comes_first(tmp_path, labels, positive):
    x, y = blobs((60, 40), labels, apart=0.7)
    options = "--metric", "auc", "--positive", positive, "-e", 1e-7
    found, rows = predicted(tmp_path, "cv", write_rows(tmp_path / "data", x, y), *options)
    decisions, tests = np.zeros(len(y)), [rows["fold"] == n for n in range(1, 6)]
    for test in tests:
        decisions[test] = SVC(gamma=1 / 3, tol=1e-7).fit(x[~test], y[~test] == positive).decision_function(x[test])
    assert found["score"] == found["mean"]
    assert fold_scores(found) == pytest.approx([metrics.roc_auc_score(y[t] == positive, decisions[t]) for t in tests])


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1, max_size=12), st.integers(0, 12))
def test_any_predictions_tallied_in_two_steps_score_as_in_scikit_learn(pairs, cut):
    labels, guesses = np.array(pairs, float).T
    oracles = OF_ALL_CLASSES | OF_REGRESSION | {name: of_class(name, 1) for name in OF_ONE_CLASS}
    oracles |= {name: lambda labels, guesses, f=score: f(labels == 1, guesses) for name, score in OF_RANKS.items()}
    oracles["specificity"] = lambda labels, guesses: metrics.recall_score(
        labels != 1, guesses != 1, zero_division=np.nan
    )
    # scikit-learn puts 0 or 1 in place of these.
    undefined = {"mcc": min(len(set(labels)), len(set(guesses))) == 1, "r2": len(set(labels)) == 1}
    undefined |= dict.fromkeys(OF_RANKS, len(set(labels == 1)) == 1)
    undefined["kappa"] = len({*labels, *guesses}) == 1
    chances = (1 + 6 * np.eye(4)[guesses.astype(int)]) / 10
    oracles["log-loss"] = lambda labels, _: metrics.log_loss(labels, chances, labels=range(4))
    assert set(oracles) == set(METRICS)
    for name, oracle in oracles.items():
        tally = Tally(regression=name in OF_REGRESSION, positive=1, details=Details((1,), (0, 1, 2, 3)))
        for part in (slice(cut), slice(cut, None)):
            tally.add(labels[part], Predictions.of(guesses[part], guesses[part], chances[part]))
        expected = np.nan if undefined.get(name) else oracle(labels, guesses)
        assert METRICS[name].score(tally) == (None if np.isnan(expected) else pytest.approx(expected)), name


@pytest.mark.parametrize("name", OF_RANKS)
@pytest.mark.parametrize("positive", [2, 7])
def test_a_metric_of_ranks_is_scikit_learns_on_the_decision_values_in_the_file(tmp_path, two, name, positive):
    found, rows = predicted(tmp_path, "cv", two, "--metric", name, "--positive", positive)
    parts = [rows[rows["fold"] == n] for n in range(1, 6)]
    assert fold_scores(found) == pytest.approx([OF_RANKS[name](p["label"] == positive, p["decision"]) for p in parts])
    assert ((rows["decision"] > 0) == (rows["prediction"] == positive)).all()


def test_the_baseline_of_average_precision_is_its_mean_over_all_orders():
    labels = [1, 1, 0, 0, 0]
    mean = np.mean([metrics.average_precision_score(labels, order) for order in permutations(range(5))])
    assert METRICS["average-precision"].guess(2, 5) == pytest.approx(mean)


@pytest.mark.parametrize("command", [["cv"], ["nested", "-k", 2, *SMALL_GRID], ["grid", *SMALL_GRID]])
def test_of_several_metrics_the_first_tunes_and_the_others_stand_beside_it(tmp_path, two, command):
    found, rows = predicted(tmp_path, *command, two, "--metric", "mcc,auc", "--metric", "f1,mcc")
    assert list(found["scores"]) == ["mcc", "auc", "f1"]
    assert found["scores"]["mcc"] == result(*command, two, "--metric", "mcc")["scores"]["mcc"]
    assert found["scores"]["f1"] == pytest.approx(of_class("f1", 7)(rows["label"], rows["prediction"]))
    assert f"{found['scores']['auc']:.4f}" in run(*command, two, "--metric", "mcc,auc").stdout


@pytest.mark.parametrize("positive", [None, 0])
@pytest.mark.parametrize("running", [[], ["--loo"]])
def test_the_auc_of_many_classes_ranks_scikit_learns_values_of_one_against_the_rest(tmp_path, three, positive, running):
    options = "--metric", "auc", "-e", 1e-7, *([] if positive is None else ["--positive", positive])
    (found, rows), (x, y) = predicted(tmp_path, "cv", three, *options, *running), load(three)
    if running:
        assert found["rebalanced"] and found["score"] == pytest.approx(result("cv", three, *options)["score"], abs=0.03)
        return
    expected = []
    for test in (rows["fold"] == n for n in range(1, 6)):
        model = SVC(gamma=1 / 3, tol=1e-7).fit(x[~test], y[~test])
        each = metrics.roc_auc_score(y[test, None] == model.classes_, model.decision_function(x[test]), average=None)
        expected.append(each.mean() if positive is None else each[1])
    assert fold_scores(found) == pytest.approx(expected)


def test_with_probabilities_the_auc_of_many_classes_and_the_log_loss_are_scikit_learns(tmp_path, three):
    found, rows = predicted(tmp_path, "cv", three, "-b", 1, "--metric", "auc,log-loss")
    chances = np.column_stack([rows[name] for name in rows.dtype.names if name.startswith("probability")])
    tests = [rows["fold"] == n for n in range(1, 6)]
    expected = [metrics.roc_auc_score(rows["label"][test], chances[test], multi_class="ovr") for test in tests]
    assert fold_scores(found) == pytest.approx(expected)
    assert found["scores"]["log-loss"] == pytest.approx(metrics.log_loss(rows["label"], chances))


@pytest.mark.parametrize("split", [["--holdout", 0.25, "--no-shuffle"], ["--holdout", 0.25], ["--no-shuffle"], []])
@pytest.mark.parametrize(("name", "strategy"), [("mse", "mean"), ("r2", "mean"), ("mae", "median")])
def test_the_baseline_of_a_regression_learns_from_training_rows_alone(tmp_path, split, name, strategy):
    found, rows = predicted(tmp_path, "cv", DIABETES, "-s", 3, "--metric", name, *split)
    (x, y), constants = load(DIABETES), np.zeros(len(rows))
    for fold in set(rows["fold"]):
        train = np.setdiff1d(np.arange(len(y)), rows["row"][rows["fold"] == fold] - 1)
        constants[rows["fold"] == fold] = DummyRegressor(strategy=strategy).fit(x[train], y[train]).predict(x[:1])[0]
    assert found["baseline"] == pytest.approx(OF_REGRESSION[name](rows["label"], constants))


def test_the_commonest_class_of_a_holdout_is_that_of_its_training_rows(tmp_path):
    labels = np.repeat([1, 2, 1, 2], [25, 15, 2, 18])
    path = write_rows(tmp_path / "data", blobs((30, 30))[0], labels)
    assert result("cv", path, "--no-shuffle", "--holdout", 20)["baseline"] == 0.1


def test_r2_survives_a_large_offset():
    labels, guesses = 1e9 + np.arange(10.0), 1e9 + np.arange(10.0) * 0.9
    tally = Tally(regression=True, positive=None, details=Details())
    assert tally.add(labels, Predictions.of(guesses)).r2() == pytest.approx(metrics.r2_score(labels, guesses))


@pytest.mark.parametrize("name", ["recall", "auc", "mcc", "f1"])
def test_a_fold_without_the_class_is_undefined_and_left_out_of_the_mean(tmp_path, name):
    labels = np.array([1, -1] * 10 + [-1] * 10)
    path = write_rows(tmp_path / "data", labels[:, None] + np.linspace(0, 0.1, 30)[:, None], labels)
    arguments = "cv", path, "--no-shuffle", "-k", 3, "--metric", name
    found = result(*arguments)
    assert (fold_scores(found), found["mean"], found["std"], found["score"]) == ([1, 1, None], 1, 0, 1)
    table = run(*arguments).stdout
    assert ["3", "10", "undefined"] in [line.split() for line in table.splitlines()]
    assert "(2 of 3)" in table


def test_precision_is_undefined_when_the_class_is_never_predicted(two):
    arguments = "cv", two, "-c", 1e-4, "--metric", "precision"
    found = result(*arguments, "--confusion")
    assert {found["score"], found["mean"], found["std"], *fold_scores(found)} == {None}
    assert found["confusion"]["precision"] == [0.7, None]
    assert "Precision of class 7  undefined" in run(*arguments).stdout


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([CANCER], 357 / 569),
        ([IRIS, "--metric", "balanced-accuracy"], 1 / 3),
        ([CANCER, "--metric", "f1"], 2 * 212 / (212 + 569)),
        ([CANCER, "--metric", "auc"], 0.5),
        ([CANCER, "--metric", "mcc"], 0),
        ([IRIS, "--loo"], 1 / 3),
        ([IRIS, "--metric", "auc"], 0.5),
        ([IRIS, "-b", 1, "--metric", "log-loss"], np.log(3)),
    ],
)
def test_the_baseline_is_the_best_constant(options, expected):
    assert result("cv", *options)["baseline"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([IRIS, "--metric", "log-loss"], "-b 1"),
        ([IRIS, "--metric", "average-precision"], "--positive"),
        ([IRIS, "--metric", "f1"], "--positive"),
        ([IRIS, "--metric", "f1", "--positive", 9], "The labels are 1, 2, 3."),
        ([IRIS, "--positive", 1], "--positive applies only"),
        ([IRIS, "--metric", "mse"], "--metric mse does not apply"),
        ([DIABETES, "-s", 3, "--metric", "accuracy"], "mse, rmse, mae, r2"),
        ([DIABETES, "-s", 3, "--confusion"], "--confusion"),
    ],
)
def test_a_metric_that_does_not_suit_is_refused(options, words):
    assert words in refusal("cv", *options)


def test_an_error_that_overflows_is_no_python_warning(tmp_path):
    x, _ = blobs((10, 10))
    done = run("cv", write_rows(tmp_path / "data", x, x[:, 0] * 1e200), "-s", 3, status=None)
    assert all(line.startswith(("note: ", "error: ")) for line in done.stderr.splitlines())
