"""A table's recipe is a scikit-learn pipeline's, and is fitted on the training rows alone."""

import csv

import numpy as np
import pytest
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from svmcv.formats.rows import read_rows
from svmcv.formats.source import Source
from svmcv.recipe.encode import Encode
from svmcv.recipe.fill import Fill
from svmcv.recipe.recipe import fit_recipe
from svmcv.recipe.scale import ScaleToRange
from svmcv.recipe.target import ScaleTarget
from tests.samples import MEMORY, load, rows_of, write, write_rows
from tests.support import CANCER, DIABETES, PENGUINS, fold_scores, records, result, run

BIRDS = list(csv.DictReader(PENGUINS.read_text().splitlines()))
NUMBERS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g", "year"]
CATEGORIES = ["species", "island", "sex"]


def oracle(folder, label, model, *options, scale=True):
    """svmcv's result and predictions, and those of a pipeline that ends in `model`, on the same folds."""
    found = result("cv", PENGUINS, "--label", label, "-e", 1e-8, "--predictions", folder / "out", *options)
    rows = records((folder / "out").read_text())
    birds = [BIRDS[int(row["row"]) - 1] for row in rows]
    assert [row["id"] for row in rows] == [bird["id"] for bird in BIRDS if bird[label]]
    numbers, categories = ([name for name in names if name != label] for names in (NUMBERS, CATEGORIES))
    table = np.array([[*(float(b[n] or "nan") for n in numbers), *(b[n] for n in categories)] for b in birds], object)
    columns = ColumnTransformer(
        [
            ("fill", SimpleImputer(strategy="median"), slice(len(numbers))),
            ("encode", OneHotEncoder(handle_unknown="ignore", sparse_output=False), slice(len(numbers), None)),
        ]
    )
    pipeline = make_pipeline(columns, MinMaxScaler((-1, 1)) if scale else "passthrough", model)
    labels = np.array([bird[label] for bird in birds], float if label in NUMBERS else str)
    folds = np.array([int(row["fold"]) for row in rows])
    return found, rows, labels, folds, cross_val_predict(pipeline, table, labels, cv=PredefinedSplit(folds))


@pytest.mark.parametrize(("options", "scale"), [([], True), (["--no-scale"], False), (["--groups", "copies"], True)])
def test_classes_and_fold_scores_equal_the_pipelines(tmp_path, options, scale):
    found, rows, labels, folds, expected = oracle(tmp_path, "sex", SVC(gamma=1 / 7, tol=1e-8), *options, scale=scale)
    assert [row["prediction"] for row in rows] == expected.tolist()
    assert fold_scores(found) == [np.mean((expected == labels)[folds == fold]) for fold in range(1, 6)]


def test_a_regression_equals_the_pipeline_with_a_standardised_target(tmp_path):
    model = TransformedTargetRegressor(SVR(gamma=1 / 7, tol=1e-8), transformer=StandardScaler())
    found, rows, labels, _, expected = oracle(tmp_path, "bill_length_mm", model)
    assert [float(row["prediction"]) for row in rows] == pytest.approx(expected, abs=1e-3)
    assert (found["settings"]["svm_type"], found["score"]) == (
        "epsilon-svr",
        pytest.approx(np.mean((expected - labels) ** 2), rel=1e-4),
    )


def test_changing_the_test_rows_changes_nothing_that_is_fitted(tmp_path):
    lines = PENGUINS.read_text().splitlines(keepends=True)
    wild = [f"x{n},Emperor,Atlantis,999.5,,1e6,-5,other,1\n" for n in range(40)]
    fitted = []
    for last in (lines[-40:], wild):
        data = read_rows(Source(str(write(tmp_path / "table", "".join(lines[:-40] + last))), "bill_length_mm"), MEMORY)
        train = np.arange(len(data) - 40)
        recipe = fit_recipe((Fill(), Encode(), ScaleToRange(), ScaleTarget()), data, train)
        prepared = recipe.apply(data.take(train))
        names = list(map(recipe.feature_names(data.schema), prepared.used.indices.tolist()))
        fitted.append(
            (names, rows_of(prepared), recipe.steps[0].medians.tolist(), recipe.targets(data.labels[train]).tolist())
        )
    assert fitted[0] == fitted[1]
    assert {"sex=missing", "island=Dream"} < set(fitted[0][0])


def test_a_table_of_plain_numbers_without_scaling_gives_libsvms_own_answer(tmp_path):
    x, y = load(CANCER)
    table = (
        "class,"
        + ",".join(f"x{n}" for n in range(30))
        + "\n"
        + "".join(",".join(map(repr, row)) + "\n" for row in np.c_[y, x].tolist())
    )
    found, expected = result("cv", "-", "--no-scale", input=table), result("cv", CANCER)
    assert (found["engine"], found["folds"]) == ("native", expected["folds"])


def test_the_units_of_a_scaled_target_do_not_matter(tmp_path):
    x, y = load(DIABETES)
    options = "-s", 3, "--scale-target", "-e", 1e-7
    dollars = write_rows(tmp_path / "dollars", x, 1e4 * y + 5e6)
    small, large = (result("cv", path, *options, "--metric", "rmse")["score"] for path in (DIABETES, dollars))
    assert large == pytest.approx(1e4 * small, rel=1e-5)
    for name, path in (("small", DIABETES), ("large", dollars)):
        run("train", path, *options, "-b", 1, "-o", tmp_path / name)
    small, large = (result("predict", tmp_path / name, DIABETES, "-b", 1) for name in ("small", "large"))
    assert large["predictions"] == pytest.approx(1e4 * np.array(small["predictions"]) + 5e6, rel=1e-5)
    assert large["sigma"] == pytest.approx(1e4 * small["sigma"], rel=1e-4)
