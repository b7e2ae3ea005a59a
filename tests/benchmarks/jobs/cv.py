"""`cv -k 10` of one setting. svm-train is a single `-v 10` call; the others run folds on every core."""

from ..bench import Bench
from ..contest import contest
from ..peers import Work
from ..table import Table

SETS = {
    "dna.scale": (Work.cv(3, -6), "precomputed"),
    "satimage.scale": (Work.cv(4, 0), "svm-train"),
    "a5a": (Work.cv(0, -5), "intelex"),
    "reuters": (Work.cv(0, 0), "intelex"),
    "fashion10k": (Work.cv(3, -6), "precomputed"),
    "letter.scale": (Work.cv(4, 2), "precomputed"),
    "a9a": (Work.cv(0, -5), "intelex"),
}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        contest(bench, table, name, *SETS[name])
    table.summarise(mean_target=3, each_target=1)
