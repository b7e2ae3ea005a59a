"""`compare` beside a scikit-learn script that scores the same seven models on every core."""

from ..bench import Bench, script
from ..table import Table

SETS = ("segment.scale",)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    path = bench.file(name)
    ours = bench.svmcv("compare", path)
    table.versus(name, ours, {"scikit-learn": bench.peer(ours, script("sklearn_compare", path))})
    table.summarise()
