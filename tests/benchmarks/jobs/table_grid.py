"""`grid` on a table beside GridSearchCV over a pipeline that fills, encodes and scales."""

from tests.support import PENGUINS

from ..bench import Bench, script
from ..table import Table
from ..tables import made_table

SETS = ("penguins", "mixed")


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        path, label = (PENGUINS, "species") if name == "penguins" else (made_table(bench, name, rows=1000), "label")
        ours = bench.svmcv("grid", path, "--label", label)
        table.versus(path.name, ours, {"scikit-learn": bench.peer(ours, script("sklearn_table", path, label))})
    table.summarise(each_target=2)
