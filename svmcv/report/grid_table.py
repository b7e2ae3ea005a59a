"""The heat map of a search, its best cells fold by fold, and the winner."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import product

from rich.text import Text

from svmcv.report.commands import winner_commands
from svmcv.report.page import Entry, Page
from svmcv.report.tables import baseline_fact, show_confusion, show_heading, status_text
from svmcv.report.text import is_percentage, metric_text, score_text, spread_text
from svmcv.study.grid import GridResult
from svmcv.study.search import Cell
from svmcv.study.space import Axis
from svmcv.words import SYMBOLS, counted, number_text

_MAX_MAP_CELLS = 2500
_MAX_FOLD_COLUMNS = 20
# Best first. Each has its own ink and paper, so it reads on a dark terminal and on a light one.
_HEAT = (
    "color(16) on color(226)",
    "color(16) on color(149)",
    "color(16) on color(72)",
    "color(231) on color(30)",
    "color(231) on color(24)",
    "color(231) on color(53)",
)


def show_grid(page: Page, result: GridResult, top: int) -> None:
    run, spec, best = result.run, result.spec, result.best
    detail = "" if spec.strategy == "grid" else f"; {spec.strategy} search"
    show_heading(page, run, spec, f"{detail}; {counted(len(result.ranking), 'cell')}")
    if result.ranking and not spec.continuous:
        _show_map(page, result)
    if best is None:
        return
    _show_best_cells(page, result, result.ranking[:top])
    metric = run.metric
    where = ", ".join(
        f"{SYMBOLS[axis.field]} = {'2^' * axis.logarithmic}{number_text(at)}"
        for axis, at in zip(spec.axes, best.point, strict=True)
    )
    title = f"Best {metric.name}" + " so far" * run.interrupted
    facts = [(title, score_text(best.scores.score, metric), f"at {where}"), baseline_fact(result.baseline, metric)]
    if test := result.test:
        rows = f"on {counted(test.rows, 'row')} of {test.name}"
        facts.append((f"Test {metric.name}", score_text(test.tally.score(), metric), rows))
        facts.append(("Test baseline", score_text(result.test_baseline, metric), ""))
    page.line()
    page.facts(facts)
    for title, tally in (
        ("cross-validation", result.assessment and result.assessment.pooled),
        ("the test", test and test.tally),
    ):
        if tally and run.request.scoring.confusion:
            page.line()
            page.line(f"The winner in {title}")
            show_confusion(page, tally)
    page.line()
    page.line("To score the winner again, or to train it:")
    for command in winner_commands(result, best).values():
        page.line(command, "bold", wrap=False)


def _caption(result: GridResult) -> str:
    metric = result.run.metric
    return metric_text(metric) + " in %" * is_percentage(metric) + ", lower is better" * metric.minimised


def _show_map(page: Page, result: GridResult) -> None:
    metric, axes, best = result.run.metric, result.spec.axes, result.best
    page.line()
    if result.spec.cells > _MAX_MAP_CELLS:
        page.line("The grid is too large to show. See it with --plot, or --format csv.")
        return
    cells = {cell.point: cell for cell in result.ranking}
    losses = [metric.loss(cell.scores.score) for cell in result.ranking if cell.scores.score is not None]

    def entry(place: dict[Axis, float]) -> Entry:
        if (cell := cells.get(tuple(map(place.__getitem__, axes)))) is None:
            return "·"
        if cell.scores.score is None:
            return status_text(cell.scores, metric).replace("undefined", "undef.")
        # By rank, and finest near the top, because a few hopeless cells would flatten a linear scale.
        rank = bisect_left(losses, metric.loss(cell.scores.score)) / len(losses)
        style = _HEAT[int(rank**0.6 * len(_HEAT))] + " bold" * (cell is best)
        return Text("*" * (cell is best) + score_text(cell.scores.score, metric, unit=False), style)

    page.line(f"Pooled {_caption(result)}; * marks the best")
    down, across, layers = result.spec.layout()
    if across is None:
        page.table([down.title, metric.name], [[number_text(at), entry({down: at})] for at in down.steps.values()])
        return
    ticks = across.steps.values()
    header = [f"{across.title}\n{down.title}", *(f"{number_text(tick)}\n" for tick in ticks)]
    for layer in product(*(axis.steps.values() for axis in layers)):
        place = dict(zip(layers, layer, strict=True))
        if place:
            page.line()
            page.line(", ".join(f"{axis.title} = {number_text(at)}" for axis, at in place.items()))
        rows = [
            [number_text(at), *(entry({down: at, across: tick, **place}) for tick in ticks)]
            for at in down.steps.values()
        ]
        page.table(header, rows, gap=1)


def _show_best_cells(page: Page, result: GridResult, cells: Sequence[Cell]) -> None:
    metric, axes = result.run.metric, result.spec.axes
    count = len(cells[0].scores.folds)
    shown = range(count if 1 < count <= _MAX_FOLD_COLUMNS else 0)
    rows = []
    for point, _, scores in cells:
        spread = spread_text(scores, metric, unit=False)
        folds = [score_text(scores.folds[fold], metric, unit=False) if scores.folds else "" for fold in shown]
        rows.append(
            [*map(number_text, point), status_text(scores, metric, unit=False), *[spread] * (count > 1), *folds]
        )
    page.line()
    page.line(f"The best {counted(len(cells), 'cell')}, {_caption(result)}")
    header = [*(axis.title for axis in axes), "pooled", *["mean ± sd"] * (count > 1), *(f"fold {n + 1}" for n in shown)]
    page.table(header, rows, fixed=len(axes))
