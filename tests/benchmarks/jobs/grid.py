"""The default grid: 110 cells, five folds, every peer on every core."""

from ..bench import Bench
from ..contest import contest
from ..peers import Work
from ..table import Table

SETS = (
    *("heart_scale", "vehicle.scale", "splice.scale", "a1a"),
    *("segment.scale", "dna.scale", "svmguide1.scale", "fashion2k"),
)
FAVOURITES = {"heart_scale": "svm-train", "svmguide1.scale": "svm-train"}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        contest(bench, table, name, Work(), FAVOURITES.get(name, "precomputed"))
    table.summarise(mean_target=2.2, each_target=1)
