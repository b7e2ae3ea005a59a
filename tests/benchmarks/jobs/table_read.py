"""Reading 50 MB of CSV, and the same rows as Parquet: `svmcv check` beside a Python that reads them with pandas."""

import sys

import pandas

from ..bench import Bench
from ..table import Table
from ..tables import SHAPES, made_table

SETS = tuple(SHAPES)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        text = made_table(bench, name, megabytes=50)
        pandas.read_csv(text).to_parquet(parquet := text.with_suffix(".parquet"))
        for path in (text, parquet):
            ours = bench.svmcv("check", path)
            program = f"import sys, pandas; pandas.read_{path.suffix[1:]}(sys.argv[1])"
            table.versus(path.name, ours, {"pandas": bench.peer(ours, [sys.executable, "-c", program, path])})
    table.summarise(each_target=1)
