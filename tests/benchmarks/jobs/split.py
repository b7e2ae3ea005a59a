"""`split` beside svm-subset: a stratified quarter of a set, and of 50 MB of its rows repeated."""

from ..bench import Bench, count_rows, libsvm_script
from ..table import Table

SETS = ("a9a",)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    for path in (bench.file(name), bench.repeated(name, 50)):
        train, test = (bench.temp / f"{path.name}.{part}" for part in ("train", "test"))
        ours = bench.svmcv("split", path, "--test-size", 0.25, "--train", train, "--test", test)
        subset = libsvm_script("svm-subset", path, count_rows(path) // 4, test, train)
        table.versus(path.name, ours, {"svm-subset": bench.peer(ours, subset)})
    table.summarise()
