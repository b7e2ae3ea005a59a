"""How often `cv --interval` covers the truth, in 300 made studies of each kind; in percent.

The truth is the score, on 5,000 new rows, of the model that is trained on the whole study. Grouped studies have
similar rows for each subject, and new rows come from new subjects.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from svmcv.scoring.metrics import METRICS
from tests.samples import write_rows
from tests.support import result
from tests.support import run as svmcv

from ..bench import Bench
from ..table import Table

STUDIES, NEW_ROWS, FEATURES = 300, 5000, 5


class Kind(NamedTuple):
    rows: int
    metrics: str
    apart: float = 0.8  # the classes' centres, in each feature
    positives: float = 0.5
    rows_a_subject: int = 1
    memory: float = 0.0  # of a series: the correlation of each row's features and noise with the last row's


SETS = {
    "40-rows": Kind(40, "accuracy,auc"),
    "40-easy-rows": Kind(40, "accuracy,auc", apart=1.8),
    "200-rows": Kind(200, "accuracy,auc"),
    "200-skewed-rows": Kind(200, "balanced-accuracy,f1,average-precision", apart=1.1, positives=0.12),
    "40-subjects": Kind(200, "accuracy,auc", rows_a_subject=5),
    "12-subjects": Kind(120, "accuracy", rows_a_subject=10),
    "100-quantities": Kind(100, "rmse,r2"),
    "500-quantities": Kind(500, "rmse,r2"),
    "500-in-a-series": Kind(500, "rmse,r2", memory=0.8),
}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        kind, random, model = SETS[name], np.random.default_rng(0), bench.temp / "coverage.model"
        misses = []
        options = ["-s", 3] if "rmse" in kind.metrics else []
        groups = ["--groups", "qid"] if kind.rows_a_subject > 1 else ["--time", "rows"] if kind.memory else []
        for _ in range(STUDIES):
            study = _draw(bench.temp / "study", kind, kind.rows, random)
            new = _draw(bench.temp / "new", kind, NEW_ROWS, random)
            found = result("cv", study, *options, *groups, "--metric", kind.metrics, "--interval", "-j", 1)
            svmcv("train", study, *options, "-o", model, "-j", 1)
            truth = result("predict", model, new, "--metric", kind.metrics)["scores"]
            misses.append([(truth[each] < low, truth[each] > high) for each, (low, high) in found["intervals"].items()])
        for metric, (below, above) in zip(kind.metrics.split(","), 100 * np.mean(misses, axis=0), strict=True):
            worse = above if METRICS[metric].minimised else below
            table.add(name, {"metric": metric, "covered": 100 - below - above, "the truth was worse": worse})


def _draw(path: Path, kind: Kind, rows: int, random: np.random.Generator) -> Path:
    subjects = np.arange(rows) // kind.rows_a_subject
    labels = np.where(random.random(rows) < kind.positives, 1, -1)[subjects]
    shared = 0.7 if kind.rows_a_subject > 1 else 0  # of the variance, among a subject's rows
    own, common = random.normal(size=(2, rows, FEATURES))
    features = np.sqrt(1 - shared) * own + np.sqrt(shared) * common[subjects] + kind.apart * (labels[:, None] > 0)
    if "rmse" in kind.metrics:
        features, noise = (
            lfilter([np.sqrt(1 - kind.memory**2)], [1, -kind.memory], each, axis=0)
            for each in (features, random.normal(size=rows))
        )
        labels = (features[:, 0] + np.sin(features[:, 1]) + 0.7 * noise).round(4)
    return write_rows(path, features.round(4), labels, subjects)
