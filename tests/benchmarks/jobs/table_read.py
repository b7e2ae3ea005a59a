"""Reading 50 MB of CSV: `svmcv check` beside a Python that calls pandas.read_csv."""

import sys

from ..bench import Bench
from ..table import Table
from ..tables import SHAPES, made_table

SETS = tuple(SHAPES)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        path = made_table(bench, name, megabytes=50)
        ours = bench.svmcv("check", path)
        pandas = bench.peer(ours, [sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path])
        table.versus(path.name, ours, {"pandas": pandas})
    table.summarise(each_target=1)
