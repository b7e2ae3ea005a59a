"""Plain `cv` and grid cells are LIBSVM's own svm_cross_validation, and score as `svm-train -v` does."""

import subprocess

import pytest

from svmcv.engine.plan import choice
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType
from tests import official
from tests.engine.processes import write_noise
from tests.engine.running import ONE_CORE, command, in_file_order, outcomes
from tests.samples import read_dataset
from tests.support import CANCER, DIABETES, IRIS, WINE, needs_libsvm_tools, run


def test_cv_is_one_native_call(calls):
    assert command("cv", CANCER, "-k", 7, "-c", 4, jobs=2)["engine"] == "native"
    [call] = calls.take()
    assert (call["name"], call["nr_fold"], call["rows"], call["c"]) == ("svm_cross_validation", 7, 569, 4)


def test_the_folds_engine_trains_each_split(calls):
    assert command("cv", IRIS, "--engine", "folds")["engine"] == "folds"
    assert [(call["name"], call["rows"]) for call in calls.take()] == [("svm_train", 120)] * 5


@pytest.mark.parametrize("jobs", [1, 3])
def test_each_grid_cell_is_one_native_call(calls, jobs):
    found = command("grid", IRIS, "-k", 4, "--log2c", "-3,1,2", "--log2g", "-4,0,2", jobs=jobs)
    made = calls.take()
    assert found["engine"] == "native"
    assert {(call["name"], call["nr_fold"], call["rows"]) for call in made} == {("svm_cross_validation", 4, 150)}
    assert sorted((call["gamma"], call["c"]) for call in made) == sorted((c["gamma"], c["c"]) for c in found["cells"])


def test_every_cell_of_the_default_grid_has_the_official_score(calls):
    data, cells = read_dataset(str(IRIS), 1 << 30), command("grid", IRIS)["cells"]
    assert len(calls.take()) < len(cells) == 110
    for cell in cells:
        expected = official.cross_validate(data, Svm(c=cell["c"], gamma=cell["gamma"]), 5)
        assert cell["score"] == (expected == data.labels).mean(), cell


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize(
    ("base", "spares"),
    [
        (Svm(), True),
        (Svm(weights=((1, 0.01), (3, 5.0))), True),
        (Svm(probability=True), True),
        (Svm(kernel=Kernel.POLYNOMIAL, coef0=1.0), True),
        (Svm(SvmType.EPSILON_SVR), True),
        (Svm(SvmType.NU_SVR), False),
    ],
)
def test_cells_that_the_c_ladder_spares_have_the_official_predictions(calls, base, spares, cores):
    data = official.blobs([15, 12, 14], features=6)
    settings = [base._replace(c=2.0**c, gamma=gamma) for gamma in (0.5, 2.0) for c in range(-3, 20, 2)]
    found = outcomes(data, settings, 3, machine=ONE_CORE._replace(cores=cores))
    assert (len({(call["c"], call["gamma"]) for call in calls.take()}) < len(settings)) is spares
    for setting, outcome in zip(settings, found, strict=True):
        assert in_file_order(outcome) == pytest.approx(official.cross_validate(data, setting, 3), abs=1e-9), setting


@needs_libsvm_tools
@pytest.mark.parametrize(
    ("path", "options"),
    [
        (CANCER, "-v 10"),
        (CANCER, "-v 3 -t 0 -w1 5 -h 0"),
        (CANCER, "-v 5 -s 2 -n 0.3"),
        (IRIS, "-v 5 -b 1 -c 0.1"),
        (IRIS, "-v 70 -s 1 -t 1 -d 2 -r 1"),
        (IRIS, "-v 150 -c 8"),
        (WINE, "-v 5"),
        (DIABETES, "-v 5 -s 3 -c 64 -p 2"),
        (DIABETES, "-v 4 -s 4 -t 3 -c 16"),
    ],
)
def test_scores_are_those_of_svm_train(path, options):
    expected = subprocess.check_output(["svm-train", "-q", *options.split(), path], text=True)
    assert run("cv", path, *options.split(), "--format", "libsvm").stdout == expected


def test_a_native_call_that_turns_out_slow_is_restarted_fold_by_fold(calls, monkeypatch, tmp_path):
    real = choice.choose_cutting

    def impatient(*arguments, **options):
        cutting = real(*arguments, **options)
        return cutting._replace(patience=cutting.patience and 0.02)

    monkeypatch.setattr(choice, "choose_cutting", impatient)
    options = write_noise(tmp_path / "noise"), "-t", 0, "-c", 8
    found = command("cv", *options, jobs=2)
    assert [call["name"] for call in calls.take()] == ["svm_cross_validation"] + ["svm_train"] * 5
    assert (found["engine"], found["folds"]) == ("folds", command("cv", *options)["folds"])
