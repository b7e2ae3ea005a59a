"""The default grid, stopped by `--time-limit` at a quarter of its time, beside its final best in percent."""

from ..bench import Bench
from ..peers import Work
from ..table import Table
from . import grid

SETS = grid.SETS[1:]


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    losses = []
    for name in sets:
        command = Work().svmcv(bench.file(name))
        full, whole = bench.result(*command)
        early, part = bench.result(*command, "--time-limit", f"{full.seconds / 4:.2f}s")
        best, found = (100 * each["best"]["score"] for each in (whole, part))
        losses.append(best - found)
        cells = {"whole": full, "stopped": early, "cells": len(part["cells"]), "best": best, "points lost": losses[-1]}
        table.add(name, cells)
    table.target("at most 0.5 points lost", [lost <= 0.5 for lost in losses])
