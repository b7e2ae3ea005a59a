"""`cv --permutations 200` beside permutation_test_score on every core."""

from ..bench import Bench, script
from ..peers import SELECTED
from ..table import Table

SETS = {
    "heart_scale": [],
    "svmguide2": ["scale"],
    "vehicle.scale": [],
    "splice.scale": [],
    "german.numer": ["scale"],
    "leu": ["scale", "select"],
}
OPTIONS = {"scale": ["--scale"], "select": ["--select", SELECTED]}


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    for name in sets:
        path, steps = bench.file(name), SETS[name]
        ours = bench.svmcv("cv", path, "--permutations", 200, *(word for step in steps for word in OPTIONS[step]))
        peer = bench.peer(ours, script("sklearn_permutations", path, *steps))
        table.versus(" ".join([name, *steps]), ours, {"scikit-learn": peer})
    table.summarise(mean_target=4, each_target=2)
