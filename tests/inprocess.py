"""The command line without a new interpreter for each call, and small data sets to give it."""

import csv
import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_svmlight_file

from svmcv.cli.main import run

SMALL_GRID = ("--log2c", "-1,3,2", "--log2g", "-3,1,2")


class Done(NamedTuple):
    stdout: str
    stderr: str


def call(*arguments, status=0):
    # svmcv writes its results to the descriptor, whatever sys.stdout is.
    with TemporaryFile("w+", encoding="utf-8") as out, redirect_stdout(out), redirect_stderr(io.StringIO()) as err:
        saved = os.dup(1)
        os.dup2(out.fileno(), 1)
        try:
            ended = run(list(map(str, arguments)))
        finally:
            os.dup2(saved, 1)
            os.close(saved)
        assert ended == status, f"exit {ended}: {err.getvalue()}"
        out.seek(0)
        return Done(out.read(), err.getvalue())


def document(*arguments, status=0):
    return json.loads(call(*arguments, "--format", "json", status=status).stdout)


def refusal(*arguments, status=2):
    """The one line on stderr of a call that prints no result."""
    done = call(*arguments, status=status)
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    assert line.startswith("error: ")
    return line


def predicted(folder, *arguments):
    """The JSON of a run, and the columns of its --predictions."""
    path = folder / "predictions.csv"
    found = document(*arguments, "--predictions", path)
    return found, np.genfromtxt(path, delimiter=",", names=True, ndmin=1)


def records(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def fold_scores(found):
    return [fold["score"] for fold in found["folds"]]


def points(found):
    return [(cell["log2c"], cell["log2g"]) for cell in found["cells"]]


def load(path):
    x, y = load_svmlight_file(str(path))
    return x.toarray(), y


def write(path, x, y, qids=None):
    with open(path, "w") as file:
        for number, (row, label) in enumerate(zip(np.asarray(x).tolist(), np.asarray(y).tolist(), strict=True)):
            qid = [] if qids is None else [f"qid:{qids[number]}"]
            print(label, *qid, *(f"{i}:{value!r}" for i, value in enumerate(row, 1) if value), file=file)
    return Path(path)


def blobs(sizes, labels=(1, -1), apart=1.0, seed=0):
    """Shuffled rows of Gaussian classes, whose centres are `apart` on each of three features."""
    random = np.random.default_rng(seed)
    classes = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return random.normal(size=(len(classes), 3)) + apart * classes[:, None], np.array(labels)[classes]
