"""Kernel matrices past `--memory`, beside scikit-learn-intelex, which is the fastest peer on these sets."""

from typing import NamedTuple

from ..bench import MB, Bench, predictions_in, script
from ..peers import Work
from ..table import Table


class Case(NamedTuple):
    data: str
    work: Work
    megabytes: int
    target: float
    trains: bool = False
    against_ample: bool = False


FASHION = Work.cv(3, -6)
SETS = {
    "fashion10k": Case("fashion10k", FASHION, 800, 3, against_ample=True),
    "fashion60k": Case("fashion60k", FASHION._replace(folds=5), 4096, 3),
    "train-fashion60k": Case("fashion60k", FASHION, 4096, 3, trains=True),
}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    within, ratios = [], {}
    for name in sets:
        case, differing = SETS[name], None
        path, files = bench.file(case.data), [bench.temp / f"{name}.{each}" for each in ("tight", "ample")]
        command = (
            ["train", path, *case.work.setting, "-o"] if case.trains else [*case.work.svmcv(path), "--predictions"]
        )
        limits = "--memory", f"{case.megabytes}M"
        ours = bench.svmcv(*command, files[0], *limits, memory=True)
        peer = bench.peer(
            ours, script("sklearn_train" if case.trains else "sklearn_cells", path, case.work.dumps(), "intelex")
        )
        if case.against_ample and bench.svmcv(*command, files[1]).done:
            tight, ample = map(predictions_in, files)
            differing = sum(one != other for one, other in zip(tight, ample, strict=True))
        within.append(ours.peak <= case.megabytes << 20)
        more = {"peak_MB": ours.peak // MB, "budget_MB": (case.megabytes << 20) // MB, "rows_that_differ": differing}
        ratios[name] = table.versus(name, ours, {"intelex": peer}, **more)
    for name, ratio in ratios.items():
        table.at_least(SETS[name].target, name, [ratio])
    table.target("the peak within the budget", within)
