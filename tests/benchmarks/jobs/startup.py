"""`cv -k 10` on a tiny set, printing its table, beside a Python that only imports numpy, click and rich."""

import sys

from ..bench import Bench
from ..table import Table, speedup

SETS = ("heart_scale",)
IMPORTS = "import numpy, click, rich.console, rich.table"


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    ours = bench.svmcv("cv", bench.file(name), "-k", 10)
    imports = bench.peer(ours, [sys.executable, "-c", IMPORTS])
    ratio = speedup(imports, ours)
    table.add(name, {"svmcv": ours, "imports": imports, "svmcv / imports": ratio})
    table.target("at most 1.3× the imports", [ratio.value <= 1.3 if ratio else None])
