"""Pair by pair, many classes get the very predictions and the very model that LIBSVM gives them all at once."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcv.engine import evaluate
from svmcv.engine.plan import choice
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType
from tests import official
from tests.engine.running import predictions
from tests.samples import blobs, write_rows
from tests.support import PENGUINS, SMALL_GRID, note_codes, result, run


@pytest.fixture
def tighten(monkeypatch):
    """From the call on, small data is planned as if its matrix did not fit and its kernel were expensive."""

    def call():
        monkeypatch.setattr(evaluate, "memory_for_matrix", lambda *_: 1 << 30)
        monkeypatch.setattr(choice, "own_seconds", lambda _: 1e9)

    return call


@pytest.fixture
def rows(tmp_path):
    return write_rows(tmp_path / "rows", *blobs((40, 25, 31, 9), labels=(5, -1, 1, 2), apart=0.8), np.arange(105) // 3)


@pytest.mark.parametrize(
    "svm",
    [
        Svm(c=4, gamma=0.3),
        Svm(kernel=Kernel.LINEAR, weights=((1, 3.0), (3, 0.5))),
        Svm(SvmType.NU_SVC, gamma=0.3, nu=0.2),
        Svm(gamma=0.3, probability=True),
    ],
    ids=["rbf", "weighted", "nu-svc", "probabilities"],
)
@settings(max_examples=4)
@given(sizes=st.lists(st.integers(15, 30), min_size=3, max_size=6), seed=st.integers(1, 99))
def test_the_predictions_are_those_of_svm_cross_validation(tighten, calls, svm, sizes, seed):
    tighten()
    data = official.blobs(sizes, seed=seed, spread=1.5)
    assert predictions(data, svm, 4, seed=seed).tolist() == official.cross_validate(data, svm, 4, seed).tolist()
    assert max(call["rows"] for call in calls.take()) < sum(sorted(sizes)[-2:])


@pytest.mark.parametrize(
    "arguments",
    [
        ("cv", "--balanced", "--repeats", 2),
        ("cv", "--scale", "--holdout", 0.3, "-w1", 4),
        ("cv", "-k", 12, "-b", 1),
        ("cv", "--time", "rows", "-k", 2, "--metric", "auc"),
        ("cv", "--groups", "qid", "--rebalance", "-k", 8),
        ("cv", "--no-shuffle", "--confusion"),
        ("grid", *SMALL_GRID),
        ("grid", *SMALL_GRID, "--sample", 45, "-k", 3),
        ("nested", *SMALL_GRID, "-k", 2, "--inner", 2),
    ],
    ids=lambda arguments: " ".join(map(str, arguments)),
)
def test_every_command_reports_what_it_does_with_ample_memory(tighten, rows, arguments):
    roomy = result(*arguments, rows)
    tighten()
    assert result(*arguments, rows) == roomy | {"engine": "pairs"}


@pytest.mark.parametrize("options", ["", "-b 1", "--balanced --scale", "-s nu-svc -n 0.3"])
def test_the_model_is_the_same_file(tighten, rows, options):
    roomy = run("train", rows, *options.split(), "-o", "-").stdout
    tighten()
    assert run("train", rows, *options.split(), "-o", "-").stdout == roomy


def test_a_table_is_prepared_from_all_training_rows_and_not_from_a_pair(tighten):
    roomy = result("cv", PENGUINS, "--label", "species", "-c", 0.05)
    tighten()
    assert result("cv", PENGUINS, "--label", "species", "-c", 0.05)["folds"] == roomy["folds"]


def test_a_pair_that_fails_fails_its_cell_alone(tighten, rows):
    tighten()
    found = result("grid", rows, "-s", "nu-svc", "--nu-range", "0.1,0.9,0.8", "-g", 0.3)
    assert [cell["status"] for cell in found["cells"]] == ["ok", "failed"]


def test_it_comes_by_itself_when_the_matrix_does_not_fit(tmp_path):
    random = np.random.default_rng(0)
    labels = random.integers(5, size=4000)
    path = write_rows(tmp_path / "rows", (random.normal(size=(4000, 30)) + 2 * labels[:, None]).round(2), labels)
    tight, roomy = (result("cv", path, "-k", 3, "-j", 1, "--memory", memory) for memory in ("260M", "2G"))
    assert (tight["engine"], note_codes(tight), tight["folds"]) == ("pairs", [], roomy["folds"])


def test_a_training_set_of_only_minus_one_and_plus_one_gets_libsvms_order_of_classes(tighten, tmp_path):
    """With so loose a tolerance, the solver's path shows in the predictions."""
    x, y = blobs((150, 150), (-1, 1), apart=0.2, seed=3)
    rows = np.argsort(y, kind="stable")
    command = "cv", write_rows(tmp_path / "rows", x[[*rows, 0]], [*y[rows], 5]), "-c", 64, "-e", 0.9
    expected = result(*command)["folds"]
    tighten()
    assert result(*command)["folds"] == expected
