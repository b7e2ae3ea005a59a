"""Reading 50 MB of repeated rows: `svmcv check` beside the loader of scikit-learn, with peak memory."""

import sys

from ..bench import MB, Bench
from ..process import measure
from ..table import Table

SETS = ("satimage.scale", "a9a")  # long decimals, and the shortest possible values
LOAD = "import sys, sklearn.datasets; sklearn.datasets.load_svmlight_file(sys.argv[1])"


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    shares = []
    for name in sets:
        path = bench.repeated(name, 50)
        ours = bench.svmcv("check", path, memory=True)
        loader = measure([sys.executable, "-c", LOAD, path], bench.stdout("peer"), memory=True)
        shares.append(ours.peak / path.stat().st_size)
        peaks = {"svmcv_MB": ours.peak // MB, "loader_MB": loader.peak // MB, "peak_per_byte": shares[-1]}
        table.versus(path.name, ours, {"loader": loader}, **peaks)
    table.summarise(each_target=1)
    table.target("peak memory under 6× the file", [share < 6 for share in shares])
