"""The figure of a search: a curve for one axis, and for two the terminal's heat map."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import FuncFormatter

from svmcv.report.plots.style import BLUE, GREY, ORANGE, draw_baseline, in_units, score_label
from svmcv.report.text import score_text
from svmcv.resampling.run import Run
from svmcv.search.cell import Cell
from svmcv.search.space import Axis, Space
from svmcv.words import figure_text, number_text

_STAR: Any = {"marker": "*", "ms": 14, "color": ORANGE, "mec": "white", "ls": "", "clip_on": False, "zorder": 5}


def draw_search(axes: Axes, run: Run, space: Space, ranking: Sequence[Cell]) -> str:
    metric = run.scorer.metric
    best = ranking[0]
    first, second, layers = space.layout()
    if second and min(first.steps.size, second.steps.size) == 1 and not space.continuous:
        first, single = sorted((first, second), key=lambda axis: -axis.steps.size)
        second, layers = None, [single, *layers]

    def at(cell: Cell, axis: Axis) -> float:
        return cell.point[space.axes.index(axis)]

    cells = list(ranking)
    subject = "cross-validation"
    if layers and not space.continuous:
        cells = [cell for cell in cells if all(at(cell, axis) == at(best, axis) for axis in layers)]
        subject += " at " + ", ".join(f"{_title(axis)} = {number_text(at(best, axis))}" for axis in layers)
    firsts = np.array([at(cell, first) for cell in cells])
    scores = in_units([c.scores.score for c in cells], metric)
    where = ", ".join(f"{_title(axis)} = {number_text(at(best, axis))}" for axis in space.axes)
    winner = f"best, {score_text(best.scores.score, metric)} at {where}"
    if second is None:
        order = np.argsort(firsts)
        stds = in_units([cell.scores.std for cell in cells], metric)
        how = "pooled" if run.scorer.pools(metric) else "mean"
        axes.plot(firsts[order], scores[order], "o-", ms=4, color=BLUE, label=f"{how} score")
        band = (scores - stds)[order], (scores + stds)[order]
        axes.fill_between(firsts[order], *band, color=BLUE, alpha=0.12, lw=0, label="± sd of the folds")
        draw_baseline(axes, run.baseline, metric)
        axes.plot(firsts[0], scores[0], label=winner, **_STAR)
        axes.set(xlabel=_title(first), ylabel=score_label(run.scorer))
    else:  # the first axis runs down, as on the terminal
        seconds = np.array([at(cell, second) for cell in cells])
        _draw_map(axes, run, space, (second, first), seconds, firsts, scores)
        lost = np.array([not cell.scores.verdict.ok for cell in cells])
        if lost.any():
            axes.plot(seconds[lost], firsts[lost], "x", color=GREY, label="failed or timed out")
        axes.plot(seconds[0], firsts[0], label=winner, **_STAR)
        axes.set(xlabel=_title(second), ylabel=_title(first))
        axes.invert_yaxis()
    return subject


def _draw_map(axes: Axes, run: Run, space: Space, pair: tuple[Axis, Axis], xs: Any, ys: Any, scores: Any) -> None:
    metric = run.scorer.metric
    defined = scores[~np.isnan(scores)]
    # The colours span the better cells, where the differences matter; an arrow on the bar stands for the rest.
    gaps = np.abs(defined - defined[0])
    reach = min(max(min(2 * np.median(gaps), np.quantile(gaps, 0.75)), gaps[-1] / 8), gaps[-1])
    worst = defined[0] + (reach if metric.minimised else -reach)
    look: Any = {
        "norm": Normalize(*sorted((defined[0], worst))),
        "cmap": "viridis_r" if metric.minimised else "viridis",
    }
    is_tick = [not space.continuous and pair[0].is_tick(x) and pair[1].is_tick(y) for x, y in zip(xs, ys, strict=True)]
    coarse = np.flatnonzero(is_tick)
    fine = np.flatnonzero(np.logical_not(is_tick))[::-1]
    if len(coarse):
        across, down = (sorted({*axis.steps.values(), *at[coarse]}) for axis, at in zip(pair, (xs, ys), strict=True))
        known = dict(zip(zip(ys, xs, strict=True), scores, strict=True))
        table = np.reshape([known.get(place, np.nan) for place in product(down, across)], (len(down), len(across)))
        axes.pcolormesh(across, down, table, shading="nearest", edgecolors="face", linewidth=0.2, **look)
        axes.set(xticks=across[:: 1 + len(across) // 13], yticks=down[:: 1 + len(down) // 13])
    elif not space.refine:
        axes.set(xlim=pair[0].bounds, ylim=pair[1].bounds)
    # The points between the steps, which evolve and --refine try.
    look |= {"s": 14, "edgecolors": "white", "linewidths": 0.4} if len(coarse) else {"s": 36}
    image = axes.scatter(xs[fine], ys[fine], c=scores[fine], clip_on=False, **look)
    extend = "neither" if reach == gaps[-1] else "max" if metric.minimised else "min"
    axes.figure.colorbar(
        image,
        ax=axes,
        label=score_label(run.scorer),
        extend=extend,
        format=FuncFormatter(lambda value, _: figure_text(value)),
    )


def _title(axis: Axis) -> str:
    return axis.title.replace("log2", "log₂")
