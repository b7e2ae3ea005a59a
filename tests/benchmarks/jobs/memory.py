"""Peak memory of `cv -k 2` with all its workers (the sum of PSS, sampled) beside its budget."""

from svmcv.engine.workers.limits import default_memory

from ..bench import MB, Bench
from ..table import Table
from . import cv, special

SETS = {"a9a": cv.SETS["a9a"][0], "news20": special.SETS["news20"]}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    within = []
    for name in sets:
        command = SETS[name]._replace(folds=2).svmcv(bench.file(name))
        for label, budget, option in (("default", default_memory(), []), ("2GB", 2 << 30, ["--memory", "2GB"])):
            ours = bench.svmcv(*command, *option, memory=True)
            within.append(ours.peak <= budget)
            table.add(f"{name}, {label}", {"svmcv": ours, "peak MB": ours.peak // MB, "budget MB": budget // MB})
    table.target("the peak within the budget", within)
