"""`cv --loo` beside `cv --loo --engine native`, which trains once for every row."""

from ..bench import Bench, predictions_in
from ..table import Check, Table

SETS = ("a1a",)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    files = bench.temp / "loo.auto", bench.temp / "loo.native"
    command = ["cv", bench.file(name), "--loo", "--predictions"]
    ours = bench.svmcv(*command, files[0])
    native = bench.svmcv(*command, files[1], "--engine", "native")
    check = Check(predictions_in(files[0]) == predictions_in(files[1])) if ours.done and native.done else None
    table.versus(name, ours, {"native": native}, predictions=check)
    table.summarise(each_target=4)
