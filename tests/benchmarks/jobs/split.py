"""`split` beside svm-subset: a stratified quarter of a set, and of 50 MB of its rows repeated."""

from ..bench import Bench, count_rows, libsvm_script
from ..table import Table

SETS = ("a9a",)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    train, test = bench.temp / "split.train", bench.temp / "split.test"
    for path in (bench.file(name), bench.repeated(name, 50)):
        ours = bench.svmcv("split", path, "--test-size", 0.25, "--train", train, "--test", test)
        subset = libsvm_script("svm-subset", path, count_rows(path) // 4, test, train)
        table.versus(path.name, ours, {"svm-subset": bench.peer(ours, subset)})
    table.summarise()
