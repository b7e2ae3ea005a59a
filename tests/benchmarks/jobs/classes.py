"""Many classes, drawn around random centres in 20 features, beside svm-train and svm-predict."""

import numpy as np

from tests.samples import write_rows

from ..bench import Bench
from ..table import Table

SETS = {"300-classes": (300, 10), "1000-classes": (1000, 5)}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        (classes, each), random = SETS[name], np.random.default_rng(0)
        labels = random.permutation(np.repeat(np.arange(classes), each))
        rows = ((random.normal(size=(classes, 20))[labels] + 0.7 * random.normal(size=(len(labels), 20))) / 3).round(4)
        path, new = (
            write_rows(bench.temp / name, rows, labels),
            write_rows(bench.temp / "new", rows[:1000], labels[:1000]),
        )
        model, out = bench.temp / f"{name}.model", bench.temp / "out"
        steps = {
            "cv": (["cv", path, "-c", 8], ["svm-train", "-q", "-c", 8, "-v", 5, path]),
            "train": (["train", path, "-c", 8, "-o", model], ["svm-train", "-q", "-c", 8, path, out]),
            "predict": (["predict", model, new], ["svm-predict", new, model, out]),
        }
        for step, (command, peer) in list(steps.items())[classes > 500 :]:
            ours = bench.svmcv(*command)
            table.versus(f"{step} {name}", ours, {"LIBSVM": bench.peer(ours, peer)})
    table.summarise()
