"""The heat map of a search on a terminal."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from svmcv.report.page import Entry, Page, Styled
from svmcv.report.text import score_text, status_text
from svmcv.scoring.scorer import Scorer
from svmcv.search.cell import Cell
from svmcv.search.space import Axis, Space
from svmcv.words import number_text

_MAX_MAP_CELLS = 2500
# Best first. Each has its own ink and paper, so it reads on a dark terminal and on a light one.
_HEAT = (
    "color(16) on color(226)",
    "color(16) on color(149)",
    "color(16) on color(72)",
    "color(231) on color(30)",
    "color(231) on color(24)",
    "color(231) on color(53)",
)


def caption(scorer: Scorer) -> str:
    metric = scorer.metric
    if metric.percentage:
        return f"{scorer.title(metric)} in %"
    return f"{scorer.title(metric)}, lower is better" if metric.minimised else scorer.title(metric)


def show_map(page: Page, space: Space, scorer: Scorer, ranking: Sequence[Cell]) -> None:
    """Each cell's score at its place. `ranking` has the cells that have finished, best first."""
    metric = scorer.metric
    page.line()
    if space.cells > _MAX_MAP_CELLS:
        page.line("The grid is too large to show. See it with --plot, or --format csv.")
        return
    cells = {cell.point: cell for cell in ranking}
    losses = [metric.loss(cell.scores.score) for cell in ranking if cell.scores.score is not None]

    def entry(place: dict[Axis, float]) -> Entry:
        if (cell := cells.get(tuple(place[axis] for axis in space.axes))) is None:
            return "·"
        if cell.scores.score is None:
            return status_text(cell.scores, metric).replace("undefined", "undef.")
        # By rank, and finest near the top, because a few hopeless cells would flatten a linear scale.
        rank = bisect_left(losses, metric.loss(cell.scores.score)) / len(losses)
        text = score_text(cell.scores.score, metric, unit=False)
        style = _HEAT[int(rank**0.6 * len(_HEAT))]
        return Styled(f"*{text}", f"{style} bold") if cell is ranking[0] else Styled(text, style)

    page.line(f"{'Pooled' if scorer.pools(metric) else 'Mean'} {caption(scorer)}; * marks the best")
    coarse = [point for point in cells if all(axis.is_tick(at) for axis, at in zip(space.axes, point, strict=True))]
    # --refine adds ticks past the ends of the axes, and then cells between the ticks.
    _show_tables(
        page, space, {axis: {*axis.steps.values(), *(p[n] for p in coarse)} for n, axis in enumerate(space.axes)}, entry
    )
    if fine := cells.keys() - set(coarse):
        page.line()
        page.line("The finer grid around the winner")
        _show_tables(page, space, {axis: {point[n] for point in fine} for n, axis in enumerate(space.axes)}, entry)


def _show_tables(
    page: Page, space: Space, ticks: Mapping[Axis, set[float]], entry: Callable[[dict[Axis, float]], Entry]
) -> None:
    down, across, layers = space.layout()
    if across is None:
        page.table([down.title, "score"], [[number_text(at), entry({down: at})] for at in sorted(ticks[down])])
        return
    columns = sorted(ticks[across])
    header = [(across.title, down.title), *((number_text(tick), "") for tick in columns)]
    for layer in product(*(sorted(ticks[axis]) for axis in layers)):
        place = dict(zip(layers, layer, strict=True))
        if place:
            page.line()
            page.line(", ".join(f"{axis.title} = {number_text(at)}" for axis, at in place.items()))
        rows = [
            [number_text(at), *(entry({down: at, across: tick, **place}) for tick in columns)]
            for at in sorted(ticks[down])
        ]
        page.table(header, rows, gap=1)
