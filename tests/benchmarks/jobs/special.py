"""Regression (`-s 3 --log2c -1,7,2`), the linear kernel, and wide sparse text (`-k 10 -c 8 -g 2^-10`)."""

from ..bench import Bench
from ..contest import contest
from ..peers import Work
from ..table import Table

SETS = {
    "abalone_scale": Work(log2c=tuple(range(-1, 8, 2)), regression=True),
    "dna.scale": Work(linear=True),
    "news20": Work.cv(3, -10),
}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        contest(bench, table, name, SETS[name])
    table.summarise(each_target=2)
