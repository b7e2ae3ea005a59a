"""The process as a shell sees it: completion, exit statuses, pipes, and what it loads."""

import os
import subprocess
import sys

import pytest

from svmcv import __version__
from tests.support import IRIS, PENGUINS, SMALL_GRID, SVMCV, result, run, spawn

HEAVY = {
    "scipy",
    "sklearn",
    "matplotlib",
    "dask",
    "distributed",
    "libsvm.svm",
    "rich",
    "pyarrow",
    "pandas",
    "python_calamine",
}


def test_version_names_svmcv_and_libsvm():
    assert run("--version").stdout == f"svmcv {__version__} (LIBSVM 3.37)\n"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "Usage:"),
        (["tune"], 2, "tune"),
        (["cv"], 2, "DATA"),
        (["cv", IRIS, "--fold", 3], 2, "--folds"),
        (["cv", "absent.txt"], 1, "absent.txt"),
        (["cv", "."], 1, "error: "),
        (["cv", "-"], 1, "line 2"),
    ],
)
def test_bad_usage_ends_with_2_and_bad_data_with_1(arguments, status, words):
    done = run(*arguments, status=status, input="1 1:1\n2 1:nan\n")
    assert done.stdout == ""
    assert words in done.stderr and "Traceback" not in done.stderr


def test_standard_input_scores_as_the_file_does():
    assert result("cv", "-", input=IRIS.read_text())["folds"] == result("cv", IRIS)["folds"]


def test_no_file_is_written_unasked(tmp_path):
    run("grid", IRIS, *SMALL_GRID, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "arguments", [["cv", IRIS], ["cv", IRIS, "-f", "json"], ["cv", "--help"], ["cv", "--help-all"], ["--help"]]
)
def test_a_closed_pipe_ends_quietly(closed_pipe, arguments):
    assert spawn(*arguments, capture_output=False, stdout=closed_pipe, stderr=subprocess.PIPE).stderr == ""


def test_a_closed_pipe_does_not_lose_the_files(closed_pipe, tmp_path):
    spawn("cv", IRIS, "--predictions", tmp_path / "out", capture_output=False, stdout=closed_pipe)
    assert len((tmp_path / "out").read_text().splitlines()) == 151


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_disk_under_stdout_is_an_error():
    with open("/dev/full", "w") as full:
        done = spawn("cv", IRIS, status=1, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert done.stderr == "error: the output: No space left on device.\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("gr", ["plain,grid"]),
        ("cv --hold", ["plain,--holdout"]),
        ("cv --sched", ["plain,--scheduler"]),
        ("cv --help-", ["plain,--help-all"]),
        ("cv --help-all --hold", ["plain,--holdout"]),
        ("cv -t p", ["plain,polynomial", "plain,precomputed"]),
    ],
)
def test_the_shell_completes_commands_options_and_values(line, expected):
    asking = {"_SVMCV_COMPLETE": "bash_complete", "COMP_WORDS": f"svmcv {line}", "COMP_CWORD": str(len(line.split()))}
    assert spawn(env=os.environ | asking).stdout.split() == expected


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_a_completion_script(shell):
    assert f"_SVMCV_COMPLETE={shell}_complete" in spawn(env=os.environ | {"_SVMCV_COMPLETE": f"{shell}_source"}).stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--help"], set()),
        (["cv", IRIS], {"rich"}),
        (["cv", PENGUINS, "--label", "sex", "-f", "json"], set()),
        (["grid", IRIS, "--search", "climb", "--scale", "-f", "json"], set()),
        (["nested", IRIS, *SMALL_GRID, "-f", "csv"], set()),
        (["compare", IRIS, "--model", "rbf", "--model", "linear", "-f", "json"], {"scipy"}),
    ],
)
def test_heavy_libraries_are_imported_only_when_used(arguments, expected):
    command = [sys.executable, "-X", "importtime", SVMCV, *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stderr
    assert HEAVY & {line.rpartition("|")[2].strip() for line in log.splitlines()} == expected


def test_a_plain_cv_loads_nothing_for_tables_searches_or_other_outputs():
    command = [sys.executable, "-X", "importtime", SVMCV, "cv", IRIS]
    log = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "svmcv.jobs.cv" in loaded
    assert not loaded & {"csv", "click.shell_completion", "svmcv.formats.tables", "svmcv.search.search"}


def test_a_closed_stdout_is_an_error_without_a_traceback():
    done = spawn("cv", IRIS, preexec_fn=lambda: os.close(1), status=1)
    assert done.stderr.startswith("error: standard output is closed")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("arguments", [["grid", IRIS], ["cv", IRIS], ["grid", "--help"], ["grid", "--help-all"]])
def test_symbols_that_a_terminal_lacks_are_spelled_out(encoding, arguments):
    done = spawn(*arguments, env=os.environ | {"PYTHONIOENCODING": encoding}, encoding=encoding)
    assert "gamma" in done.stdout and "?" not in done.stdout + done.stderr and "\\" not in done.stdout + done.stderr


def test_a_model_written_to_dev_stdout_has_no_summary_in_it():
    assert run("train", IRIS, "-o", "/dev/stdout").stdout == run("train", IRIS, "-o", "-").stdout


def run_after(preparation, *arguments):
    script = f"import os, sys; {preparation}; from svmcv.__main__ import main; main()"
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=120)


def test_a_python_without_memfd_create_trains():
    done = run_after("os.__dict__.pop('memfd_create', None)", "cv", IRIS, "-f", "libsvm")
    assert done.stdout == run("cv", IRIS, "-f", "libsvm").stdout


def test_a_library_that_cannot_be_loaded_is_named_and_memory_is_not_blamed(tmp_path):
    (tmp_path / "libsvm").mkdir()
    (tmp_path / "libsvm/__init__.py").touch()
    missing = run_after(f"sys.path.insert(0, {str(tmp_path)!r})", "cv", IRIS).stderr
    (tmp_path / "libsvm/clib.so").write_text("not a library")
    broken = run_after(f"sys.path.insert(0, {str(tmp_path)!r})", "cv", IRIS).stderr
    assert "LIBSVM is not installed" in missing and "LIBSVM cannot be loaded" in broken and "clib.so" in broken
    assert "memory" not in missing + broken.replace(str(tmp_path), "")


def test_a_worker_that_cannot_start_shows_its_own_error():
    no_room = "os.__dict__.pop('memfd_create', None); import tempfile; tempfile.tempdir = '/nowhere'"
    assert "a worker cannot start: FileNotFoundError" in run_after(no_room, "cv", IRIS).stderr
