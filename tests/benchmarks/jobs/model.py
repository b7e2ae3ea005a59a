"""`train` and `predict` beside svm-train and svm-predict. Both predict with svmcv's model."""

from pathlib import Path

from ..bench import Bench
from ..process import Run
from ..table import Check, Table, speedup
from . import cv

TOGETHER = ("dna.scale", "fashion2k")
SETS = {
    "dna.scale": cv.SETS["dna.scale"][0],
    "fashion2k": cv.SETS["fashion10k"][0],
    **{name: cv.SETS[name][0] for name in ("satimage.scale", "a5a", "letter.scale")},
}
STEPS = ("train", "predict")


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    pairs = {name: _train_and_predict(bench, table, name) for name in sets}
    if set(TOGETHER) <= set(sets):
        for label, steps in {"train": ["train"], "predict": ["predict"], "all": STEPS}.items():
            ours, peer = (_total([pairs[n][step][side] for n in TOGETHER for step in steps]) for side in (0, 1))
            ratio = table.versus(f"{label}, first two sets", ours, {"LIBSVM": peer}, predictions=None)
        table.at_least(3, f"train and predict on {' and '.join(TOGETHER)} together", [ratio])
    slow = [speedup(ours, peer) for steps in pairs.values() for ours, peer in steps.values() if peer.seconds > 1]
    table.at_least(1, "every step that takes LIBSVM over a second", slow)


def _train_and_predict(bench: Bench, table: Table, name: str) -> dict[str, tuple[Run, Run]]:
    path, setting = bench.file(name), SETS[name].setting
    test = bench.data / f"{name}.t" if (bench.data / f"{name}.t").exists() else path
    model, labels = bench.temp / f"{name}.model", bench.temp / "labels"
    train = bench.svmcv("train", path, *setting, "-o", model)
    svm_train = bench.peer(train, ["svm-train", "-q", *setting, path, bench.temp / "libsvm.model"])
    table.versus(f"train {name}", train, {"LIBSVM": svm_train}, predictions=None)
    predict = bench.svmcv("predict", model, test)
    svm_predict = bench.peer(predict, ["svm-predict", test, model, labels])
    check = Check(_numbers(labels) == _numbers(bench.stdout("svmcv"))) if svm_predict.done else None
    table.versus(f"predict {name}", predict, {"LIBSVM": svm_predict}, predictions=check)
    return {"train": (train, svm_train), "predict": (predict, svm_predict)}


def _numbers(path: Path) -> list[float]:
    return [float(word) for word in path.read_text().split()]


def _total(runs: list[Run]) -> Run:
    if untimed := [run for run in runs if not run.timed]:
        return untimed[0]
    return Run("done" if all(run.done for run in runs) else "stopped", sum(run.seconds for run in runs))
