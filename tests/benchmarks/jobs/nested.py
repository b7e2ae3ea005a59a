"""`nested` (five outer and five inner folds, the default grid) beside GridSearchCV in cross_val_score."""

from ..bench import Bench, script
from ..table import Table

SETS = ("heart_scale", "vehicle.scale")


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        path = bench.file(name)
        ours = bench.svmcv("nested", path, "-k", 5, "--inner", 5)
        table.versus(name, ours, {"scikit-learn": bench.peer(ours, script("sklearn_search", path, "nested"))})
    table.summarise(each_target=2)
