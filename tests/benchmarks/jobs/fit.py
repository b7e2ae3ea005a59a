"""The whole of `fit` on tables, beside scikit-learn's nested GridSearchCV; and on a9a beside one `svm-train -v 5`.

A set that is not a table is written out as one.
"""

import re
from pathlib import Path

import pandas
from sklearn.datasets import load_svmlight_file

from tests.support import PENGUINS

from ..bench import Bench, script
from ..table import Table

SETS = ("penguins", "svmguide2", "vehicle.scale", "german.numer", "segment.scale", "abalone_scale", "a9a")


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    model = bench.temp / "model"
    bench.svmcv("cv", bench.file("heart_scale"), "--fast")  # so that the solver is compiled
    for name in (name for name in sets if name != "a9a"):
        path = _as_table(bench, name)
        ours = bench.svmcv("fit", path, "-o", model)
        table.versus(name, ours, {"peer": bench.peer(ours, script("sklearn_nested_table", path))})
    table.summarise(mean_target=5, each_target=2)
    if "a9a" in sets:
        ours, result = bench.result("fit", bench.file("a9a"), "-o", model)
        peer = bench.peer(ours, ["svm-train", "-q", "-v", 5, bench.file("a9a")])
        found = re.search(r"Accuracy = ([\d.]+)", bench.stdout("peer").read_text())
        theirs = found and float(found[1])
        table.at_least(
            1, "a9a", [table.versus("a9a", ours, {"peer": peer}, score=100 * result["score"], their_score=theirs)]
        )
        table.target("a9a scores at least as well", [theirs and 100 * result["score"] >= theirs])


def _as_table(bench: Bench, name: str) -> Path:
    if name == "penguins":
        frame = pandas.read_csv(PENGUINS).drop(columns="id").dropna(subset="sex")
        frame["label"] = frame.pop("sex")
    else:
        rows, labels = load_svmlight_file(bench.file(name))
        frame = pandas.DataFrame(rows.toarray()).add_prefix("x").assign(label=labels)
    frame.to_csv(path := bench.temp / f"{name}.csv", index=False)
    return path
