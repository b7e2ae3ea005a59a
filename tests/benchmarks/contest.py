"""One cross-validation or grid search, run by svmcv and by every peer that can."""

import math
import re
from importlib.util import find_spec
from pathlib import Path

import psutil

from .bench import Bench, count_rows, script
from .peers import CORES, Work
from .process import Command
from .table import Check, Table, speedup

PEERS = ("svm-train", "precomputed", "scikit-learn", "intelex", "hand-tuned")


def contest(bench: Bench, table: Table, name: str, work: Work, favourite: str = "precomputed") -> None:
    """Add a row. The favourite is the usual peer likely to win: running it first stops the others sooner.

    The hand-tuned script runs apart, so that the ratio is known both with it and without it.
    """
    path = bench.file(name)
    ours, result = bench.result(*work.svmcv(path))
    order = sorted(bench.peers, key=lambda peer: (peer != favourite, peer == "scikit-learn"))
    runs = bench.race(ours, {peer: _command(peer, work, path) for peer in order if peer != "hand-tuned"})
    usual = speedup(ours, *runs.values())
    runs |= bench.race(ours, {peer: _command(peer, work, path) for peer in order if peer == "hand-tuned"})
    check = None
    if "svm-train" in runs and runs["svm-train"].done:
        score = result.get("best", result)["score"]
        check = Check(_agrees(score, bench.stdout("svm-train").read_text(), work))
    table.versus(f"{work.command} {name}", ours, {p: runs[p] for p in PEERS if p in runs}, usual=usual, score=check)


def _command(peer: str, work: Work, path: Path) -> Command | None:
    if peer == "svm-train":
        if work.command == "cv":
            return work.svm_train(path, *work.cells[0])
        return script("svm_train_grid", path, work.dumps())
    if peer == "intelex" and not find_spec("sklearnex"):
        return None
    # Distances, a kernel, and each worker's copy of a training block.
    fits = 8 * count_rows(path) ** 2 * (2 + CORES) < psutil.virtual_memory().available
    if peer in ("precomputed", "hand-tuned") and not fits:
        return None
    if peer == "precomputed":
        return script("sklearn_precomputed", path, work.dumps())
    return script("sklearn_cells", path, work.dumps(), peer)


def _agrees(score: float, printed: str, work: Work) -> bool:
    """svm-train prints six digits, and a regression's solution is only as exact as the stopping rule."""
    values = [float(text) for text in re.findall(r"(?:Accuracy|Mean squared error) = ([^%\s]+)", printed)]
    if len(values) != len(work.cells):
        return False
    if work.regression:
        return math.isclose(score, min(values), rel_tol=2e-3)
    return math.isclose(score, max(values) / 100, rel_tol=5e-6)
