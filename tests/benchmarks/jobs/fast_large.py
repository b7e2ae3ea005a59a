"""Large jobs with `--fast`, beside scikit-learn-intelex, which is the fastest peer on them.

The regression is scikit-learn's `make_friedman1`, and the sets of two classes its `make_classification`.
"""

from pathlib import Path
from typing import NamedTuple

from sklearn import datasets

from ..bench import MB, Bench, script
from ..peers import Work
from ..table import Table


class Case(NamedTuple):
    data: str
    work: Work
    target: float | None  # without one, no peer runs
    trains: bool = False
    megabytes: int | None = None


FRIEDMAN, TWO, FASHION = Work.cv(2, -2)._replace(regression=True), Work.cv(2, -3.321928), Work.cv(3, -6)  # γ = 0.1
SETS = {
    "train-regression20k": Case("regression20k", FRIEDMAN, 5, trains=True),
    "train-two100k": Case("two100k", TWO, 5, trains=True),
    "cv-a9a": Case("a9a", Work.cv(0, -5), 4),
    "cv-regression20k": Case("regression20k", FRIEDMAN, 4),
    "train-fashion60k": Case("fashion60k", FASHION, 2, trains=True, megabytes=4096),
    "cv-fashion60k": Case("fashion60k", FASHION._replace(folds=5), 5, megabytes=4096),
    "train-two100k-1G": Case("two100k", TWO, None, trains=True, megabytes=1024),
    "train-two300k-1G": Case("two300k", TWO, None, trains=True, megabytes=1024),
}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    bench.svmcv("cv", bench.file("heart_scale"), "--fast")  # so that the solver is compiled
    runs, ratios, within = {}, {}, []
    for name in sets:
        case = SETS[name]
        path, work = _file(bench, case.data), case.work
        command = (
            ["train", path, *work.model, *work.setting, "-o", bench.temp / "model"] if case.trains else work.svmcv(path)
        )
        limit = ["--memory", f"{case.megabytes}M"] if case.megabytes else []
        runs[name] = ours = bench.svmcv(*command, *limit, "--fast", memory=True)
        peer = script("sklearn_train" if case.trains else "sklearn_cells", path, work.dumps(), "intelex")
        peers = bench.race(ours, {"intelex": peer if case.target else None})
        ratios[name] = table.versus(name, ours, peers, peak_MB=ours.peak // MB)
        within += [ours.peak <= case.megabytes << 20] if case.megabytes else []
    for name, ratio in ratios.items():
        if target := SETS[name].target:
            table.at_least(target, name, [ratio])
    table.target("the peak within the budget", within)
    if {"train-two100k-1G", "train-two300k-1G"} <= runs.keys():
        growth = runs["train-two300k-1G"].seconds / runs["train-two100k-1G"].seconds
        table.target(f"three times the rows in at most nine times the time (it took {growth:.1f})", [growth <= 9])


def _file(bench: Bench, name: str) -> Path:
    path = bench.temp / name
    if name == "regression20k":
        rows, labels = datasets.make_friedman1(20_000, 10, noise=1, random_state=0)
        rows, labels = 2 * rows - 1, ((labels - labels.mean()) / labels.std()).round(6)
    elif name.startswith("two"):
        shape = {"n_informative": 8, "n_redundant": 4, "n_clusters_per_class": 4, "flip_y": 0.02, "class_sep": 1.2}
        rows, labels = datasets.make_classification(int(name[3:-1]) * 1000, 20, **shape, random_state=0)
        rows = rows / rows.std(axis=0)
    else:
        return bench.file(name)
    datasets.dump_svmlight_file(rows.round(6), labels, str(path), zero_based=False)
    return path
