"""--normal: a one-class SVM trains on one class, and is scored on all rows."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import OneClassSVM

from tests.samples import load, write_rows
from tests.support import IRIS, PENGUINS, WINE, predicted, refusal, result, run

SEARCH = "--nu-range", "0.1,0.5,0.2", "--log2g", "-3,1,2"


def detector():
    return make_pipeline(MinMaxScaler((-1, 1)), OneClassSVM(gamma="auto", nu=0.2, tol=1e-7))


def test_each_fold_scales_and_trains_on_its_normal_rows_alone(tmp_path):
    _, rows = predicted(tmp_path, "cv", WINE, "--normal", 2, "-n", 0.2, "--scale", "-e", 1e-7)
    x, y = load(WINE)
    assert rows["label"].tolist() == np.where(y == 2, 1, -1).tolist()
    for test in (rows["fold"] == fold for fold in range(1, 6)):
        assert rows["decision"][test] == pytest.approx(
            detector().fit(x[~test & (y == 2)]).decision_function(x[test]), abs=1e-4
        )
        assert np.count_nonzero(y[test] == 2) in (14, 15)


def test_the_model_remembers_the_normal_label_and_scores_new_rows_by_it(tmp_path):
    run("train", WINE, "--normal", 3, "-n", 0.2, "--scale", "-e", 1e-7, "-o", tmp_path / "model")
    found, (x, y) = result("predict", tmp_path / "model", WINE, "--decision-values"), load(WINE)
    assert np.ravel(found["decisions"]) == pytest.approx(detector().fit(x[y == 3]).decision_function(x), abs=1e-4)
    assert found["score"] == np.mean((np.array(found["predictions"]) == 1) == (y == 3))
    assert [note["code"] for note in found["notes"]] == ["test-overlap"]


@pytest.mark.parametrize("command", ["grid", "nested"])
def test_a_search_finds_a_good_detector(command):
    assert result(command, IRIS, "--normal", 1, *SEARCH)["scores"]["accuracy"] > 0.93


def test_a_table_s_rows_are_named_as_the_class_or_as_outliers(tmp_path):
    options = "--label", "species", "--normal", "gentoo", "--metric", "recall", "--positive", "outlier"
    found = result("grid", PENGUINS, *options, *SEARCH, "--refit", tmp_path / "model", "--test", PENGUINS)
    assert found["settings"]["normal"] == "Gentoo" and found["test"]["score"] > 0.95
    assert set(run("predict", tmp_path / "model", PENGUINS).stdout.split()) == {"Gentoo", "outlier"}
    assert result(*found["commands"]["cv"].split()[1:])["score"] == found["best"]["score"]


def test_a_table_of_normal_rows_needs_no_label(tmp_path):
    table = tmp_path / "normal.csv"
    table.write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in load(IRIS)[0][:50, :2]))
    run("train", table, "-s", "one-class", "-n", 0.2, "-o", tmp_path / "model")
    assert np.mean(np.array(result("predict", tmp_path / "model", table)["predictions"]) == -1) == pytest.approx(
        0.2, abs=0.06
    )


@pytest.mark.parametrize("command", ["grid", "nested"])
@pytest.mark.parametrize("options", [["-s", 2], ["--normal", 1]])
def test_a_search_without_outliers_is_refused_with_the_remedy(tmp_path, command, options):
    error = refusal(command, write_rows(tmp_path / "normal", load(IRIS)[0], np.ones(150)), *options)
    assert "--normal" in error and "svmcv train" in error


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([IRIS, "--normal", 7], "not a class"),
        ([IRIS, "--normal", 1, "-s", 0], "only to -s one-class"),
        ([PENGUINS, "--label", "species", "-s", 2], "--normal: Adelie, Chinstrap, Gentoo"),
    ],
)
def test_what_cannot_be_meant_is_refused(arguments, words):
    assert words in refusal("cv", *arguments)


def test_a_fold_without_a_normal_row_to_train_on_is_refused():
    assert "no normal row" in refusal("cv", IRIS, "--normal", 1, "--no-shuffle", "-k", 3, status=1)
