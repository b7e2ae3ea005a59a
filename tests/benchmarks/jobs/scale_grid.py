"""`grid --scale` beside GridSearchCV over a MinMaxScaler pipeline."""

from ..bench import Bench, script
from ..table import Table

SETS = ("heart_scale", "vehicle.scale", "splice.scale")


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        path = bench.file(name)
        ours = bench.svmcv("grid", path, "--scale")
        table.versus(name, ours, {"scikit-learn": bench.peer(ours, script("sklearn_search", path, "scale"))})
    table.summarise(each_target=2)
