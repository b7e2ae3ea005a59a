"""A search that scores only some settings, beside svmcv's full grid."""

from .bench import Bench
from .peers import Work
from .table import Table


def shortcut(bench: Bench, table: Table, name: str, search: str) -> float | None:
    """Add a row, and return the points of accuracy that the search loses."""
    command = Work().svmcv(bench.file(name))
    (full, reference), (ours, result) = bench.result(*command), bench.result(*command, "--search", search)
    best, found = (100.0 * each["best"]["score"] if each else None for each in (reference, result))
    lost = None if best is None or found is None else round(best - found, 9)
    table.versus(name, ours, {"full grid": full}, score=found, grid_score=best, points_lost=lost)
    return lost
