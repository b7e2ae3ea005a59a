"""`check`, and `predict --memory 400M`, on 50 MB and on 500 MB of CSV: time and peak memory."""

from ..bench import MB, Bench
from ..table import Table
from ..tables import made_table
from .scaling import SIZES, SLACK

SETS = ("mixed",)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    model, runs = bench.temp / "table.model", {}
    bench.svmcv("train", made_table(bench, name, rows=200), "-o", model)
    for megabytes in SIZES:
        path = made_table(bench, name, megabytes=megabytes)
        for command in (["check", path], ["predict", model, path, "--memory", "400M"]):
            runs[command[0], megabytes] = ours = bench.svmcv(*command, memory=True)
            table.add(f"{command[0]} {path.name}", {"svmcv": ours, "peak MB": ours.peak // MB})
    pairs = [[runs[command, size] for size in SIZES] for command in ("check", "predict")]
    growth = SLACK * SIZES[1] / SIZES[0]
    table.target(f"time grows at most {growth:g}×", [large.seconds <= growth * small.seconds for small, large in pairs])
    table.target(f"memory grows at most {growth:g}×", [large.peak <= growth * small.peak for small, large in pairs])
    table.target("predict within its budget", [run.peak <= 400 << 20 for run in pairs[1]])
