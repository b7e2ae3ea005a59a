"""The default grid with `--fast` beside the plain one, and how far its cells lie from LIBSVM's, in points.

The solver was tuned on the first eight sets, and not on the others.
"""

import numpy as np

from ..bench import Bench
from ..table import Table
from . import grid

SETS = (
    *grid.SETS[1:],
    "w1a",
    *(
        "german.numer",
        "svmguide3",
        "satimage.scale.t",
        "dna.scale.t",
        "svmguide1",
        "svmguide1.t",
        "satimage.scale",
        "a5a",
    ),
)


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    bench.svmcv("cv", bench.file(sets[0]), "--fast")  # so that the solver is compiled
    cells, bests = [], []
    for name in sets:
        (exact_run, exact), (run, fast) = (bench.result("grid", bench.file(name), *flag) for flag in ([], ["--fast"]))
        gaps = 100 * np.abs([a["score"] - b["score"] for a, b in zip(exact["cells"], fast["cells"], strict=True)])
        cells.append(float(gaps.max()))
        bests.append(100 * abs(fast["best"]["score"] - exact["best"]["score"]))
        table.versus(
            name, run, {"plain": exact_run}, equal_cells=f"{np.mean(gaps == 0):.0%}", furthest=cells[-1], best=bests[-1]
        )
    table.summarise(mean_target=4, each_target=2)
    table.target("every cell within 0.5 points", [gap <= 0.5 + 1e-9 for gap in cells])
    table.target("the best score within 0.25 points", [gap <= 0.25 for gap in bests])
