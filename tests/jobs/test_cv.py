"""What `cv` tells beside its score: predictions, the confusion matrix, and the effect of class weights."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from tests.samples import blobs, load, write_rows
from tests.support import (
    CANCER,
    IRIS,
    PENGUINS,
    SMALL_GRID,
    note_codes,
    predicted,
    records,
    refusal,
    result,
    run,
    traced_memory,
)


def test_predictions_list_every_row_once_in_the_order_of_the_file(tmp_path):
    found, rows = predicted(tmp_path, "cv", CANCER)
    assert rows.dtype.names == ("row", "fold", "label", "prediction", "decision")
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
    ("options", "weights"), [(["--balanced"], "balanced"), (["-w1", 6], {1: 6}), (["-w-1", 0.2], {-1: 0.2})]
)
def test_class_weights_are_scikit_learns_on_each_training_set(tmp_path, options, weights):
    # The training sets have 20 and 21 of the rare rows, so weights from all rows would differ from each one's.
    x, y = blobs((200, 41), (-1, 1), apart=0.6)
    _, rows = predicted(tmp_path, "cv", write_rows(tmp_path / "data", x, y), "-k", 2, "-e", 1e-7, *options)

    def expected(weights):
        model = SVC(gamma=1 / 3, tol=1e-7, class_weight=weights)
        return cross_val_predict(model, x, y, cv=PredefinedSplit(rows["fold"])).tolist()

    assert rows["prediction"].tolist() == expected(weights)
    assert expected(weights) != expected(None)


def test_a_setting_that_libsvm_cannot_solve_gets_no_score():
    assert "ν = 0.9" in refusal("cv", CANCER, "-s", "nu-svc", "-n", 0.9, status=1)


@pytest.mark.parametrize(
    ("options", "engine"), [([], "native"), (["--engine", "folds"], "folds"), (["--loo"], "folds")]
)
def test_the_engine_is_reported(options, engine):
    assert result("cv", IRIS, "-j", 1, *options)["engine"] == engine


def test_many_repeats_of_predictions_are_written_a_piece_at_a_time(tmp_path):
    path = write_rows(tmp_path / "data", *blobs((1000, 1000), apart=9))
    with traced_memory() as memory:
        run("cv", path, "-k", 2, "--repeats", 50, "-j", 1, "--memory", "150M", "--predictions", tmp_path / "out")
        assert memory()[1] < 15e6  # as Python objects, the 100,000 lines would take 30 MB
    assert len((tmp_path / "out").read_text().splitlines()) == 100_001


@pytest.mark.parametrize("path", [CANCER, IRIS])
def test_under_b_1_the_predictions_have_each_class_s_probability(tmp_path, path):
    found = result("cv", path, "-b", 1, "--predictions", tmp_path / "out")
    rows = records((tmp_path / "out").read_text())
    for row in rows:
        chances = {key.removeprefix("probability_"): float(row[key]) for key in row if key.startswith("probability_")}
        assert sum(chances.values()) == pytest.approx(1) and max(chances, key=chances.get) == row["prediction"]
    assert ("decision" in rows[0]) == (path == CANCER)
    assert (
        found["folds"] == result("cv", path, "-b", 1, "--predictions", tmp_path / "out", "--engine", "native")["folds"]
    )


def test_a_bare_run_on_a_table_names_its_id_and_says_that_it_is_untuned_in_a_line_each():
    arguments = "cv", PENGUINS, "--label", "sex"
    assert note_codes(result(*arguments)) == ["id-column", "untuned"]
    about_id, untuned = lines = run(*arguments).stderr.splitlines()
    assert "an id: id." in about_id and "untuned" in untuned and "`svmcv fit`" in untuned
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("options", ["-c 1", "-g 0.5", "-s nu-svc -n 0.3"])
def test_a_chosen_setting_is_not_called_untuned(options):
    assert note_codes(result("cv", PENGUINS, "--label", "sex", "--id", "id", *options.split())) == []


def test_an_svmlight_file_is_not_called_untuned():
    assert note_codes(result("cv", IRIS)) == []
