"""`svmcv check` on 50 MB and on 500 MB of repeated rows: time and peak memory."""

from ..bench import MB, Bench
from ..table import Table

SETS = ("satimage.scale",)
SIZES = (50, 500)
SLACK = 1.25  # for noise in a single run


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    (name,) = sets
    runs = []
    for megabytes in SIZES:
        path = bench.repeated(name, megabytes)
        ours = bench.svmcv("check", path, memory=True)
        runs.append(ours)
        table.add(
            path.name,
            {
                "svmcv": ours,
                "MB a second": megabytes / ours.seconds if ours.done else None,
                "peak MB": ours.peak // MB,
                "peak per byte": ours.peak / path.stat().st_size,
            },
        )
    (small, large), growth = runs, SLACK * SIZES[1] / SIZES[0]
    table.target(f"time grows at most {growth:g}×", [large.seconds <= growth * small.seconds])
    table.target(f"memory grows at most {growth:g}×", [large.peak <= growth * small.peak])
