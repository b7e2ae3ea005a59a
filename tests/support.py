"""The command line, run in this process or in one of its own, and the sample data."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
import pytest

from svmcv.cli import main

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "data"
CANCER = DATA / "breast-cancer.scale"
IRIS = DATA / "iris.scale"
WINE = DATA / "wine.txt"
PENGUINS = DATA / "penguins.csv"
DIABETES = DATA / "diabetes.scale"
SVMCV = str(Path(sys.executable).with_name("svmcv"))

needs_libsvm_tools = pytest.mark.skipif(
    not shutil.which("svm-train") and not os.environ.get("CI"), reason="libsvm-tools is not installed"
)
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

SMALL_GRID = ("--log2c", "-1,3,2", "--log2g", "-3,1,2")


class Done(NamedTuple):
    stdout: str
    stderr: str
    returncode: int


@contextmanager
def as_descriptor(number, other):
    saved = os.dup(number)
    os.dup2(other, number)
    try:
        yield
    finally:
        os.dup2(saved, number)
        os.close(saved)


def run(*arguments, status=0, input="", cwd="."):
    """Run svmcv in this process, which is far quicker than starting one. A status of None accepts any."""
    with TemporaryFile() as given, TemporaryFile("w+", encoding="utf-8", errors="surrogateescape") as out:
        given.write(input.encode() if isinstance(input, str) else input)
        given.seek(0)
        # svmcv reads and writes the descriptors, whatever sys.stdin and sys.stdout are.
        with (
            as_descriptor(0, given.fileno()),
            as_descriptor(1, out.fileno()),
            chdir(cwd),
            redirect_stdout(out),
            redirect_stderr(io.StringIO()) as err,
        ):
            ended = main.run(list(map(str, arguments)))
        assert status in (None, ended), f"exit {ended}: {err.getvalue()}"
        out.seek(0)
        return Done(out.read(), err.getvalue(), ended)


def spawn(*arguments, status=0, **options):
    """Run svmcv as a process, for what needs one: its environment, limits, pipes or signals."""
    options = {"capture_output": True, "text": True, "timeout": 120} | options
    done = subprocess.run([SVMCV, *map(str, arguments)], **options)
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def peak_kilobytes(*arguments):
    """The most memory that any one process of a run takes, on Linux."""
    return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, SVMCV, *map(str, arguments)], timeout=120))


@contextmanager
def traced_memory():
    """Gives a function for the bytes that Python has allocated within the block: those held now, and their peak."""
    tracemalloc.start()
    try:
        yield tracemalloc.get_traced_memory
    finally:
        tracemalloc.stop()


def result(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def refusal(*arguments, status=2, **options):
    """The error of a run that prints no result. Nothing but notes comes before it."""
    done = run(*arguments, status=status, **options)
    assert done.stdout == ""
    notes, marker, error = f"\n{done.stderr}".partition("\nerror: ")
    assert marker and all(note.startswith("note: ") for note in notes.splitlines()[1:])
    return f"error: {error.rstrip()}"


def predicted(folder, *arguments):
    """The JSON of a run, and the columns of its --predictions."""
    path = folder / "predictions.csv"
    found = result(*arguments, "--predictions", path)
    return found, np.genfromtxt(path, delimiter=",", names=True, ndmin=1)


def records(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def fold_scores(found):
    return [fold["score"] for fold in found["folds"]]


def points(found):
    return [(cell["log2c"], cell["log2g"]) for cell in found["cells"]]


def note_codes(document):
    return [note["code"] for note in document["notes"]]


def without_origin(model):
    """A model's text without the record of its command, and the checksum that covers it."""
    return [line for line in model.splitlines() if not line.startswith(("origin ", "end "))]
