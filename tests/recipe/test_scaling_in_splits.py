"""--scale is fitted on the training rows of each split alone."""

import subprocess

import numpy as np
import pytest
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, SVR

from tests.samples import blobs, load, write_rows
from tests.support import SMALL_GRID, WINE, needs_libsvm_tools, note_codes, predicted, refusal, result


@pytest.mark.parametrize(("options", "target"), [(["--scale"], (-1, 1)), (["--scale-range", "0,1"], (0, 1))])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_scaling_equals_a_scikit_learn_pipeline(tmp_path, options, target, kernel):
    x, y = blobs((60,), (0,))
    x, y = x * [1, 50, 0.01] + [0, 1000, 0], np.sin(x).sum(axis=1)
    path = write_rows(tmp_path / "data", x, y)
    _, rows = predicted(tmp_path, "cv", path, "-s", 3, "-t", kernel, "-e", 1e-8, *options)
    pipeline = make_pipeline(MinMaxScaler(target), SVR(kernel=kernel, gamma=1 / 3, tol=1e-8))
    expected = cross_val_predict(pipeline, x, y, cv=PredefinedSplit(rows["fold"]))
    assert rows["prediction"] == pytest.approx(expected, abs=1e-4)


def test_every_cell_of_a_scaled_grid_equals_the_pipeline(tmp_path):
    x, y = load(WINE)
    folds = PredefinedSplit(predicted(tmp_path, "cv", WINE)[1]["fold"])
    for cell in result("grid", WINE, "--scale", "-e", 1e-7, *SMALL_GRID)["cells"]:
        pipeline = make_pipeline(MinMaxScaler((-1, 1)), SVC(C=2 ** cell["log2c"], gamma=2 ** cell["log2g"], tol=1e-7))
        assert cell["score"] == np.mean(cross_val_predict(pipeline, x, y, cv=folds) == y)


@needs_libsvm_tools
def test_scaling_equals_svm_scale_on_each_split_of_sparse_rows(tmp_path):
    x, y = blobs((40, 40), apart=1.5)
    x = np.column_stack((x * [1, 30, 900] * (np.random.default_rng(1).random(x.shape) < 0.7), np.full(80, 3.0)))
    x[:5, 3] = 40  # constant in the first split's training rows
    _, rows = predicted(
        tmp_path, "cv", write_rows(tmp_path / "data", x, y), "--scale", "--no-shuffle", "-k", 4, "-g", 2
    )
    script = """svm-scale -s range train > train.scale && svm-scale -r range test > test.scale &&
        svm-train -g 2 train.scale model && svm-predict test.scale model out"""
    for train, test in KFold(4).split(x):
        write_rows(tmp_path / "train", x[train], y[train])
        write_rows(tmp_path / "test", x[test], y[test])
        subprocess.run(script, shell=True, cwd=tmp_path, check=True, capture_output=True)
        assert rows["prediction"][test].tolist() == np.loadtxt(tmp_path / "out").tolist()


def test_an_outlier_among_the_test_rows_leaves_their_other_predictions_alone(tmp_path):
    x, _ = blobs((60,), (0,))
    y, options = x.sum(axis=1), ("-s", 3, "--scale", "--no-shuffle", "-k", 3)
    before = predicted(tmp_path, "cv", write_rows(tmp_path / "data", x, y), *options)[1]["prediction"]
    x[0] = 500
    after = predicted(tmp_path, "cv", write_rows(tmp_path / "data", x, y), *options)[1]["prediction"]
    assert after[1:20] == pytest.approx(before[1:20], abs=1e-9)
    assert np.abs(after[20:] - before[20:]).max() > 0.5


def wide(folder, rows):
    """Each row has ten features of its own, and one that gives its class away."""
    lines = (f"{n % 2} {1 + n % 2}:5 " + " ".join(f"{3 + 10 * n + i}:1" for i in range(10)) for n in range(rows))
    (folder / "wide").write_text("\n".join(lines) + "\n")
    return folder / "wide"


@pytest.mark.parametrize("command", [["cv", "--scale"], ["grid", "--scale"], ["compare", "--model", "-t 0 --scale"]])
def test_a_wide_sparse_file_is_not_made_dense(tmp_path, command):
    assert "--scale-range 0,1" in refusal(*command, wide(tmp_path, 2000), status=1)


def test_a_range_from_zero_keeps_a_wide_file_sparse(tmp_path):
    found = result("cv", wide(tmp_path, 2000), "--scale-range", "0,1", "-t", 0, "-k", 2, "--memory", "400MB")
    assert (found["score"], note_codes(found)) == (1, [])


def test_a_small_sparse_file_is_made_dense_with_a_note(tmp_path):
    assert "dense" in note_codes(result("cv", wide(tmp_path, 40), "--scale"))
