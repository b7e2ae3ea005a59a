"""`nested --select 20 --scale` beside the same pipeline under GridSearchCV in cross_val_score."""

from ..bench import Bench, script
from ..peers import SELECTED
from ..table import Table

SETS = ("leu", "splice.scale")


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        path = bench.file(name)
        ours = bench.svmcv("nested", path, "--select", SELECTED, "--scale")
        peer = bench.peer(ours, script("sklearn_search", path, "nested", "scale", "select"))
        table.versus(name, ours, {"scikit-learn": peer})
    table.summarise(each_target=2)
