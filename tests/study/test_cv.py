"""What `cv` tells beside its score: predictions, the confusion matrix, and the effect of class weights."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.svm import SVC

from tests.inprocess import SMALL_GRID, blobs, call, document, load, predicted, records, refusal, write
from tests.support import CANCER, IRIS


def test_predictions_list_every_row_once_in_the_order_of_the_file(tmp_path):
    found, rows = predicted(tmp_path, "cv", CANCER)
    assert rows.dtype.names == ("row", "fold", "label", "prediction")
    assert rows["row"].tolist() == list(range(1, 570))
    assert rows["label"].tolist() == load(CANCER)[1].tolist()
    for fold in found["folds"]:
        part = rows[rows["fold"] == fold["fold"]]
        counts = len(part), 569 - len(part), np.sum(part["label"] == part["prediction"])
        assert (fold["test_rows"], fold["train_rows"], fold["correct"]) == counts


def test_predictions_named_tsv_have_tabs(tmp_path):
    call("cv", IRIS, "--predictions", tmp_path / "out.tsv")
    first = records((tmp_path / "out.tsv").read_text(), "\t")[0]
    assert (first["row"], first["label"], first["prediction"]) == ("1", "1", "1")


@pytest.mark.parametrize("command", [["cv"], ["grid", *SMALL_GRID], ["nested", *SMALL_GRID, "-k", 2]])
def test_the_confusion_matrix_is_scikit_learns_and_belongs_to_the_score(tmp_path, command):
    path = write(tmp_path / "data", *blobs((40, 25, 15), (3, -1, 10)))
    found, rows = predicted(tmp_path, *command, path, "--confusion")
    both = rows["label"], rows["prediction"]
    precision, recall, *_ = metrics.precision_recall_fscore_support(*both)
    assert found["confusion"] == {
        "labels": [-1, 3, 10],
        "matrix": metrics.confusion_matrix(*both).tolist(),
        "precision": pytest.approx(precision.tolist()),
        "recall": pytest.approx(recall.tolist()),
    }
    assert found.get("best", found)["score"] == metrics.accuracy_score(*both)


@pytest.mark.parametrize(
    ("options", "weights"), [(["--balanced"], "balanced"), (["-w1", 6], {1: 6}), (["-w-1", 0.2], {-1: 0.2})]
)
def test_class_weights_are_scikit_learns_on_each_training_set(tmp_path, options, weights):
    x, y = blobs((100, 20), (-1, 1), apart=0.8)
    # Most of the rare class is in the first fold, so weights from all rows would differ from each training set's.
    order = np.argsort((y == -1) * 0.5 + np.random.default_rng(0).random(120))
    x, y = x[order], y[order]
    _, rows = predicted(tmp_path, "cv", write(tmp_path / "data", x, y), "--no-shuffle", "-e", 1e-7, *options)

    def expected(weights):
        return cross_val_predict(SVC(gamma=1 / 3, tol=1e-7, class_weight=weights), x, y, cv=KFold(5)).tolist()

    assert rows["prediction"].tolist() == expected(weights)
    assert expected(weights) not in (expected(None), expected({-1: 0.6, 1: 3}))


def test_a_setting_that_libsvm_cannot_solve_gets_no_score():
    assert "ν = 0.9" in refusal("cv", CANCER, "-s", "nu-svc", "-n", 0.9, status=1)


@pytest.mark.parametrize(
    ("options", "engine"), [([], "native"), (["--engine", "folds"], "folds"), (["--loo"], "folds")]
)
def test_the_engine_is_reported(options, engine):
    assert document("cv", IRIS, "-j", 1, *options)["engine"] == engine
