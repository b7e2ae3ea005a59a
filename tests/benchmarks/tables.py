"""Made-up CSV files of any size, whose label depends on their columns."""

from pathlib import Path

import numpy as np

from .bench import MB, Bench

# The numeric and the categorical columns.
SHAPES = {"numbers": (20, 0), "mixed": (10, 10), "wide": (2000, 0)}


def made_table(bench: Bench, shape: str, *, rows: int = 2000, megabytes: int = 0) -> Path:
    """One cell in fifty is missing. With `megabytes`, the rows repeat until they fill that size."""
    (numbers, categories), random = SHAPES[shape], np.random.default_rng(0)
    values, codes = random.normal(size=(rows, numbers)), random.integers(6, size=(rows, categories))
    labels = np.where(values[:, 0] * values[:, 1] + values[:, 2] + (codes[:, :1] > 2).sum(axis=1) > 0.3, "yes", "no")
    cells = np.column_stack((values.round(4).astype(str), np.char.add("kind", codes.astype(str))))
    cells[random.random(cells.shape) < 0.02] = ""
    body = "".join(f"{','.join(row)},{label}\n" for row, label in zip(cells.tolist(), labels.tolist(), strict=True))
    copies, rest = divmod(megabytes * MB or len(body), len(body))
    path = bench.temp / f"{shape}.{f'{megabytes}MB' if megabytes else rows}.csv"
    with path.open("w") as file:
        file.write("".join(f"x{column}," for column in range(cells.shape[1])) + "label\n")
        file.writelines([body] * copies + [body[: body.rfind("\n", 0, rest) + 1]])
    return path
