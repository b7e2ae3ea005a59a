"""`scale` beside svm-scale and `check` beside svm-checkdata, on 50 MB of repeated rows."""

from ..bench import Bench, libsvm_script
from ..table import Table

SETS = ("satimage.scale",)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    path = bench.repeated(name, 50)
    for command, peer in {
        "scale": ["svm-scale", path],
        "check": libsvm_script("svm-checkdata", path),
    }.items():
        ours = bench.svmcv(command, path)
        table.versus(f"{command} {path.name}", ours, {"LIBSVM": bench.peer(ours, peer)})
    table.summarise(each_target=1)
