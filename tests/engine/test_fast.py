"""--fast gives LIBSVM's answers through every command, and leaves to LIBSVM what it cannot solve."""

import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from svmcv.engine import evaluate
from tests.engine.processes import (
    QUICK_AND_SLOW_FOR_FAST,
    alive,
    finish,
    journal_cells,
    solving,
    started,
    wait_for,
    write_noise,
)
from tests.samples import blobs, write_rows
from tests.support import (
    CANCER,
    DIABETES,
    IRIS,
    PENGUINS,
    ROOT,
    SMALL_GRID,
    needs_libsvm_tools,
    needs_linux,
    note_codes,
    peak_kilobytes,
    predicted,
    refusal,
    result,
    run,
    spawn,
    without_origin,
)

TIGHT = "-e", 1e-6


@pytest.fixture(params=[(70, 45), (40, 25, 31, 1)], ids=["two classes", "four classes"])
def rows(request, tmp_path):
    x, y = blobs(request.param, (-1, 1, 7, 2), apart=0.9)
    return write_rows(tmp_path / "rows", x + 3, y, np.arange(len(y)) // 3)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-c 50 -g 0.5 -k 10",
        "-t 0 -w1 5",
        "-t 1 -r 1 -d 2 -g 0.1",
        "--balanced --scale",
        "--holdout 0.3 --repeats 2",
        "--loo",
        "--groups qid -k 3 --metric auc",
        "--time rows --select 2",
        "-b 1 --metric log-loss",
        "-s 3 -c 4",
        "--memory 20M",
    ],
)
def test_with_a_tight_tolerance_the_predictions_are_libsvms(tmp_path, rows, options):
    (fast, ours), (exact, theirs) = (
        predicted(tmp_path, "cv", rows, *TIGHT, *options.split(), *flag) for flag in (["--fast"], [])
    )
    assert fast["engine"] == "screened" != exact["engine"] and fast["score"] == pytest.approx(exact["score"], abs=1e-4)
    for column in theirs.dtype.names:
        assert ours[column] == pytest.approx(theirs[column], abs=2e-3), column


@pytest.mark.parametrize(
    "command",
    [
        ["grid", "--log2c", "-3,9,2", "--log2g", "-5,1,3"],
        ["grid", "--log2c", "-1,3,2", "-g", 0.3, "-b", 1],
        ["grid", "--log2c", "-1,3,2", "-g", 0.3, "--loo"],
        ["grid", "--log2c", "-1,3,2", "--log2g", "-3,1,2", "-s", 3, "--scale", "--time-limit", "1h"],
        ["grid", "--search", "climb"],
        ["nested", *SMALL_GRID, "-k", 2],
        ["compare", "--model", "rbf", "--model", "linear", "--model", "-s 1 -n 0.01", "--model", "knn"],
    ],
    ids=lambda command: " ".join(map(str, command)),
)
def test_every_search_scores_as_libsvm_does_whatever_the_cores(rows, command):
    def scores(found):
        return [each["score"] for each in found.get("cells") or found.get("models") or found["folds"]]

    exact, one, three = (
        result(*command, rows, *TIGHT, *more) for more in ([], ["--fast", "-j", 1], ["--fast", "-j", 3])
    )
    assert one == three and one["engine"] == "screened"
    assert scores(one) == pytest.approx(scores(exact), abs=1e-4)


@pytest.mark.parametrize("options", ["-c 8", "-t 0", "-t 1 -r 1 -g 0.1", "-b 1 --balanced", "-s 3 -b 1", "-s 3 -t 0"])
def test_its_model_is_libsvms(tmp_path, rows, options):
    found = []
    for flag in (["--fast"], []):
        run("train", rows, *TIGHT, *options.split(), *flag, "-o", tmp_path / "model")
        wanted = ["-b", 1] if "-b" in options else []
        found.append(result("predict", tmp_path / "model", rows, "--decision-values", *wanted))
    assert found[0]["labels"] == found[1]["labels"]
    for key in {"decisions", "probabilities", "sigma"} & {key for key, value in found[1].items() if value}:
        assert np.ravel(found[0][key]) == pytest.approx(np.ravel(found[1][key]), abs=2e-3, rel=3e-3), key


@needs_libsvm_tools
def test_svm_predict_runs_its_model(tmp_path):
    assert result("train", IRIS, "--fast", "-o", tmp_path / "model")["engine"] == "screened"
    subprocess.run(["svm-predict", "-q", IRIS, tmp_path / "model", tmp_path / "out"], check=True)
    assert (tmp_path / "out").read_text() == run("predict", tmp_path / "model", IRIS).stdout


def test_threads_share_one_large_training_without_changing_a_bit(tmp_path):
    path = write_rows(tmp_path / "rows", *blobs((3500, 3000), apart=2))
    one, two = (run("train", path, "--fast", "-j", cores, "-o", "-").stdout for cores in (1, 2))
    assert one == two


@pytest.mark.parametrize("options", [["-t", 3], ["-t", 1, "-r", -1], ["-s", 1], ["-s", 2], ["-s", 4]])
def test_what_it_cannot_solve_goes_to_libsvm_or_is_refused(options):
    assert result("cv", CANCER, *options, "--fast") == result("cv", CANCER, *options)
    assert "--engine screened cannot solve" in refusal("cv", CANCER, *options, "--engine", "screened")


@pytest.mark.parametrize("options", [["-g", 1], ["-t", 1, "-d", 9]])
def test_rows_beyond_its_precision_go_to_libsvm(tmp_path, options):
    x, y = blobs((20, 20))
    path = write_rows(tmp_path / "rows", x + 1e6 * (np.arange(40)[:, None] % 2), y)
    fast, exact = (run("cv", path, *options, "-f", "csv", *flag, status=None) for flag in (["--fast"], []))
    assert fast == exact


@pytest.mark.parametrize(
    ("offset", "unit", "options"),
    [(100, 1, "-t 1 -d 2 -g 1"), (0, 1, "-e 1e-16"), (0, 1e32, "-s 3 -c 1e32 -e 1e29")],
    ids=["kernel values far above the margin", "a tolerance below rounding", "huge targets"],
)
def test_a_problem_that_rounding_would_decide_gets_libsvms_model(tmp_path, offset, unit, options):
    x, y = blobs((10, 10), apart=0.5)
    command = "train", write_rows(tmp_path / "rows", x + offset, y * unit), *options.split(), "-o", "-"
    assert without_origin(run(*command, "--fast").stdout) == without_origin(run(*command).stdout)


@pytest.mark.parametrize("options", [["-k", 10], ["-k", 2], ["-t", 0], ["-s", 3]])
def test_equal_test_rows_have_equal_decision_values_whatever_their_labels(tmp_path, options):
    """Otherwise the labels would break the ties, and noise would have an AUC of 0.6."""
    random = np.random.default_rng(0)
    kinds = random.integers(4, size=256)
    path = write_rows(tmp_path / "rows", 1.0 + np.c_[kinds // 2, kinds % 2], random.permutation([1, -1] * 128))
    found = predicted(tmp_path, "cv", path, "--fast", "-c", 0.3, *options)[1]
    values = found["prediction" if "-s" in options else "decision"]
    assert len(set(zip(found["fold"], kinds, values, strict=True))) == len(set(zip(found["fold"], kinds, strict=True)))


def test_a_fold_does_not_start_from_its_test_rows_where_the_tolerance_would_keep_their_trace(tmp_path):
    """From such a start this noise has an AUC of 0.37, whereas LIBSVM's is 0.5."""
    scores = []
    for random in map(np.random.default_rng, range(8)):
        x, y = random.normal(size=(200, 3)), random.permutation(np.repeat([1, -1], [140, 60]))
        options = "--fast", "-k", 10, "-c", 0.03, "-g", 0.001, "--metric", "auc"
        scores.append(result("cv", write_rows(tmp_path / "rows", x, y), *options)["score"])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.07)


def test_ctrl_c_ends_the_solver_at_once_and_keeps_the_finished_cells(tmp_path):
    journal = tmp_path / "journal"
    with started("grid", write_noise(tmp_path / "noise"), *QUICK_AND_SLOW_FOR_FAST, "--resume", journal) as process:
        workers = wait_for(lambda: journal_cells(journal) and solving(process))
        os.killpg(process.pid, signal.SIGINT)
        found = finish(process, 130, 10)
        assert not any(map(alive, workers))
    assert [cell["log2c"] for cell in found["cells"]] == [-5] and found["engine"] == "screened"


def test_at_the_time_limit_the_solver_is_stopped_and_the_best_cell_is_refitted(tmp_path):
    run("cv", IRIS, "--fast")  # compiling would use up the limit
    options = *QUICK_AND_SLOW_FOR_FAST, "--time-limit", "1s", "--refit", tmp_path / "model"
    found = result("grid", write_noise(tmp_path / "noise"), *options)
    assert [cell["log2c"] for cell in found["cells"]] == [-5] and not found["complete"]
    assert (tmp_path / "model").read_text().startswith("svm_type c_svc")


def test_the_header_says_which_solver_ran():
    assert "fast solver" in run("cv", PENGUINS, "--label", "sex", "--fast").stdout
    assert "fast solver" not in run("cv", IRIS, "-s", 1, "--fast").stdout
    assert "--fast" in result("grid", IRIS, *SMALL_GRID, "--fast")["commands"]["train"]


def test_a_journal_never_mixes_the_solvers(tmp_path):
    command = "grid", DIABETES, "-s", 3, *SMALL_GRID, "--resume", tmp_path / "journal"
    assert result(*command, "--fast") == result(*command, "--engine", "screened")
    assert "engine (was screened" in refusal(*command, status=1)


def test_a_long_exact_run_first_names_fast_and_the_memory_that_would_do(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate, "expected_seconds", lambda *_: 3600)
    random = np.random.default_rng(0)
    labels = random.integers(2, size=4000)
    path = write_rows(tmp_path / "rows", (random.normal(size=(4000, 30)) + 2 * labels[:, None]).round(2), labels)
    command = "cv", path, "-k", 10, "-j", 1, "--memory"
    [note] = result(*command, "200M")["notes"]
    assert note["code"] == "no-matrix" and "--fast" in note["message"]
    assert note_codes(result(*command, note["message"].split("--memory ")[1].split()[0])) == ["long-run"]
    assert note_codes(result(*command, "400M", "--fast")) == []


@needs_linux
def test_a_search_holds_one_kernel_matrix_at_a_time(tmp_path):
    """Each of the 12 matrices takes 36 MB, and the rest of the process under 200."""
    path = write_rows(tmp_path / "rows", *blobs((1500, 1500), apart=4))
    grid = "--log2c", "0,1,1", "--log2g", "-12,-1,1"
    assert peak_kilobytes("grid", path, *grid, "--fast", "-j", 1, "-k", 2) < 350_000


def test_only_fast_loads_numba():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "numba" not in spawn("grid", IRIS, *SMALL_GRID, env=environment).stderr


def test_two_first_runs_of_an_install_without_a_writable_cache_folder_compile_once_for_the_next(tmp_path):
    shutil.copytree(ROOT / "svmcv", tmp_path / "svmcv", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "svmcv/learners/fast/__pycache__").touch()  # not even root can write into that
    command = [sys.executable, "-m", "svmcv", "cv", IRIS, "--fast", "-f", "libsvm"]
    options = {"cwd": tmp_path, "env": os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}, "text": True}
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) for _ in range(2)]
    (first, told), (second, _) = (process.communicate(timeout=200) for process in both)
    later = subprocess.run(command, capture_output=True, **options)
    assert "compiling" in told and later.stderr == ""
    assert first == second == later.stdout == run("cv", IRIS, "-f", "libsvm").stdout
