"""`grid --search evolve` beside the full grid of svmcv itself; accuracies in percent."""

from ..bench import Bench
from ..shortcut import shortcut
from ..table import Table

SETS = ("heart_scale", "vehicle.scale", "splice.scale")


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        shortcut(bench, table, name, "evolve")
    table.summarise()
