"""Sets kept apart from tuning svmcv: the default grid, and `cv -k 10` near the default setting."""

from ..bench import Bench
from ..contest import contest
from ..peers import Work
from ..table import Table

SETS = {
    "svmguide2": (Work(), "svm-train"),
    "w1a": (Work(), "precomputed"),
    "leu": (Work(), "precomputed"),
    "glass.scale": (Work(), "svm-train"),
    "german.numer": (Work.cv(0, -5), "svm-train"),
    "svmguide3": (Work.cv(0, -4), "svm-train"),
}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        contest(bench, table, name, *SETS[name])
    table.summarise()
