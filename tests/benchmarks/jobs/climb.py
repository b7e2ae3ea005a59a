"""`grid --search climb` beside the full grid of svmcv itself; accuracies in percent."""

from ..bench import Bench
from ..shortcut import shortcut
from ..table import Table
from . import grid

SETS = grid.SETS


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    losses = [shortcut(bench, table, name, "climb") for name in sets]
    table.summarise(mean_target=5)
    table.target("at most 0.5 points lost", [None if lost is None else lost <= 0.5 for lost in losses])
