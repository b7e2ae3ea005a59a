"""What `cv` tells beside its score: predictions, the confusion matrix, and the effect of class weights."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from tests.samples import blobs, load, write_rows
from tests.support import CANCER, IRIS, SMALL_GRID, predicted, records, refusal, result, run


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
    run("cv", IRIS, "--predictions", tmp_path / "out.tsv")
    first = records((tmp_path / "out.tsv").read_text(), "\t")[0]
    assert (first["row"], first["label"], first["prediction"]) == ("1", "1", "1")


@pytest.mark.parametrize("command", [["cv"], ["grid", *SMALL_GRID], ["nested", *SMALL_GRID, "-k", 2]])
def test_the_confusion_matrix_is_scikit_learns_and_belongs_to_the_score(tmp_path, command):
    path = write_rows(tmp_path / "data", *blobs((40, 25, 15), (3, -1, 10)))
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
    ("options", "weights"), [(["--balanced"], "balanced"), (["-w1", 9], {1: 9}), (["-w-1", 0.1], {-1: 0.1})]
)
def test_class_weights_are_scikit_learns_on_each_training_set(tmp_path, options, weights):
    x, y = blobs((100, 7), (-1, 1), apart=0.5)
    _, rows = predicted(tmp_path, "cv", write_rows(tmp_path / "data", x, y), "-k", 2, "-e", 1e-7, *options)

    def expected(weights):
        model = SVC(gamma=1 / 3, tol=1e-7, class_weight=weights)
        return cross_val_predict(model, x, y, cv=PredefinedSplit(rows["fold"])).tolist()

    assert rows["prediction"].tolist() == expected(weights)
    # The training sets have 3 and 4 of the 7 rare rows, so weights from all rows would differ from each one's.
    assert expected(weights) not in (expected(None), expected({-1: 107 / 200, 1: 107 / 14}))


def test_a_setting_that_libsvm_cannot_solve_gets_no_score():
    assert "ν = 0.9" in refusal("cv", CANCER, "-s", "nu-svc", "-n", 0.9, status=1)


@pytest.mark.parametrize(
    ("options", "engine"), [([], "native"), (["--engine", "folds"], "folds"), (["--loo"], "folds")]
)
def test_the_engine_is_reported(options, engine):
    assert result("cv", IRIS, "-j", 1, *options)["engine"] == engine
