"""Figures for --plot. They use no window system, and keep their text as text in SVG and PDF."""

import io
import math
import os
import textwrap
import warnings
from collections.abc import Sequence
from itertools import product
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from svmcv.formats.outputs import PLOT_MARK
from svmcv.jobs.compare import CompareResult
from svmcv.jobs.cv import CvResult
from svmcv.jobs.grid import GridResult
from svmcv.jobs.nested import NestedResult
from svmcv.report.text import plain, score_text, share_text
from svmcv.scoring.baseline import Baseline
from svmcv.scoring.metrics import Metric
from svmcv.scoring.scorer import Scorer
from svmcv.search.search import Cell
from svmcv.search.space import Axis
from svmcv.words import number_text

Scored = CvResult | GridResult | NestedResult | CompareResult
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.usetex": False,
}
_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#666666"
_STAR: Any = {"marker": "*", "ms": 14, "color": _ORANGE, "mec": "white", "ls": "", "clip_on": False, "zorder": 5}


def render_plot(result: Scored, path: str) -> bytes:
    # A glyph that the font lacks, in a file's name, is no reason for a warning.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(5.6, 4.2), layout="constrained")
        axes = figure.add_subplot()
        if isinstance(result, GridResult):
            subject = _draw_search(axes, result)
        elif isinstance(result, CompareResult):
            subject = _draw_models(axes, result)
        else:
            subject = _draw_folds(axes, result)
        axes.set_title(textwrap.fill(f"{plain(os.path.basename(result.run.data.name))}: {subject}", 60))
        figure.legend(loc="outside lower center", ncols=2)
        image = io.BytesIO()
        form = path.rpartition(".")[2].lower()
        figure.savefig(image, format=form, dpi=200, metadata={"Software" if form == "png" else "Creator": PLOT_MARK})
    return image.getvalue()


def _values(scores: Sequence[object], metric: Metric) -> Any:
    return np.array(scores, float) * (100 if metric.percentage else 1)


def _label(scorer: Scorer) -> str:
    title = scorer.title(scorer.metric)
    return f"{title} (%)" if scorer.metric.percentage else title


def _draw_baseline(axes: Axes, baseline: Baseline, metric: Metric, *, upright: bool = False) -> None:
    """Far from the scores it is only named, because it would squeeze them into a corner."""
    (low, high), [level] = axes.get_xlim() if upright else axes.get_ylim(), _values([baseline.score], metric)
    style: Any = {"color": _GREY, "ls": ":", "label": f"baseline, {score_text(baseline.score, metric)}"}
    if 2 * low - high < level < 2 * high - low:
        (axes.axvline if upright else axes.axhline)(level, **style)
    else:
        axes.plot([], [], **style | {"ls": "", "label": f"{style['label']} (off the scale)"})


def _draw_folds(axes: Axes, result: CvResult | NestedResult) -> str:
    metric, scores = result.run.scorer.metric, result.assessment.scores()
    numbers, nested = np.arange(1, len(scores.folds) + 1), isinstance(result, NestedResult)
    size = 6 if len(numbers) <= 50 else 2
    axes.plot(
        numbers, _values(scores.folds, metric), "o", ms=size, color=_BLUE, label="outer fold" if nested else "fold"
    )
    if isinstance(result, NestedResult):
        inner = _values([cell and cell.scores.score for cell in result.winners], metric)
        axes.plot(numbers, inner, "D", ms=size, mfc="none", color=_ORANGE, label="best inner score")
    pooled, mean, std = _values([scores.score, scores.mean, scores.std], metric)
    axes.axhline(pooled, color=_BLUE, lw=1, label=f"pooled, {score_text(scores.score, metric)}")
    if not math.isnan(std):
        axes.axhspan(mean - std, mean + std, color=_BLUE, alpha=0.12, lw=0, label="mean ± sd")
    _draw_baseline(axes, result.run.baseline, metric)
    repeated = result.run.experiment.resampling.repeats > 1
    axes.set(xlabel="fold, through all repeats" if repeated else "fold", ylabel=_label(result.run.scorer))
    axes.set_xlim(0.5, len(numbers) + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    return "nested cross-validation" if nested else "cross-validation"


def _draw_models(axes: Axes, result: CompareResult) -> str:
    metric, ranking = result.run.scorer.metric, result.ranking
    places = np.arange(len(ranking))
    for place, entry in enumerate(ranking):
        folds, label = _values(entry.scores.folds, metric), None if place else "fold"
        axes.plot(folds, np.full(len(folds), place + 0.2), "o", ms=3, color=_GREY, alpha=0.6, mew=0, label=label)
    means, stds, holdouts = _values([(e.scores.mean, e.scores.std, e.holdout.score) for e in ranking], metric).T
    axes.errorbar(means, places, xerr=stds, fmt="o", color=_BLUE, capsize=3, label="mean ± sd")
    axes.plot(
        holdouts, places - 0.2, "D", ms=5, mfc="none", color=_ORANGE, label=f"{share_text(result.holdout)} hold-out"
    )
    _draw_baseline(axes, result.run.baseline, metric, upright=True)
    axes.set_yticks(places, [plain(entry.name) for entry in ranking])
    axes.set(xlabel=_label(result.run.scorer), ylim=(len(ranking) - 0.5, -0.5))
    return "untuned models"


def _draw_search(axes: Axes, result: GridResult) -> str:
    space, metric, best = result.space, result.run.scorer.metric, result.ranking[0]
    first, second, layers = space.layout()
    if second and min(first.steps.size, second.steps.size) == 1 and not space.continuous:
        first, single = sorted((first, second), key=lambda axis: -axis.steps.size)
        second, layers = None, [single, *layers]

    def at(cell: Cell, axis: Axis) -> float:
        return cell.point[space.axes.index(axis)]

    cells, subject = list(result.ranking), "cross-validation"
    if layers and not space.continuous:
        cells = [cell for cell in cells if all(at(cell, axis) == at(best, axis) for axis in layers)]
        subject += " at " + ", ".join(f"{_title(axis)} = {number_text(at(best, axis))}" for axis in layers)
    xs, scores = (np.array([at(cell, first) for cell in cells]), _values([c.scores.score for c in cells], metric))
    where = ", ".join(f"{_title(axis)} = {number_text(at(best, axis))}" for axis in space.axes)
    winner = f"best, {score_text(best.scores.score, metric)} at {where}"
    axes.set_xlabel(_title(first))
    if second is None:
        order, stds = np.argsort(xs), _values([cell.scores.std for cell in cells], metric)
        axes.plot(xs[order], scores[order], "o-", ms=4, color=_BLUE, label="pooled score")
        band = (scores - stds)[order], (scores + stds)[order]
        axes.fill_between(xs[order], *band, color=_BLUE, alpha=0.12, lw=0, label="± sd of the folds")
        _draw_baseline(axes, result.run.baseline, metric)
        axes.plot(xs[0], scores[0], label=winner, **_STAR)
        axes.set_ylabel(_label(result.run.scorer))
    else:
        ys = np.array([at(cell, second) for cell in cells])
        _draw_map(axes, result, (first, second), xs, ys, scores)
        lost = np.array([not cell.scores.verdict.ok for cell in cells])
        if lost.any():
            axes.plot(xs[lost], ys[lost], "x", color=_GREY, label="failed or timed out")
        axes.plot(xs[0], ys[0], label=winner, **_STAR)
        axes.set_ylabel(_title(second))
    return subject


def _draw_map(axes: Axes, result: GridResult, pair: tuple[Axis, Axis], xs: Any, ys: Any, scores: Any) -> None:
    metric, defined = result.run.scorer.metric, scores[~np.isnan(scores)]
    # The colours span the better cells, where the differences matter; an arrow on the bar stands for the rest.
    gaps = np.abs(defined - defined[0])
    reach = min(max(min(2 * np.median(gaps), np.quantile(gaps, 0.75)), gaps[-1] / 8), gaps[-1])
    worst = defined[0] + (reach if metric.minimised else -reach)
    look: Any = {
        "norm": Normalize(*sorted((defined[0], worst))),
        "cmap": "viridis_r" if metric.minimised else "viridis",
    }
    image: Any
    if result.space.continuous:
        image = axes.scatter(xs[::-1], ys[::-1], c=scores[::-1], s=36, clip_on=False, **look)
        axes.set(xlim=pair[0].bounds, ylim=pair[1].bounds)
    else:
        across, up = (axis.steps.values() for axis in pair)
        known = dict(zip(zip(ys, xs, strict=True), scores, strict=True))
        table = np.reshape([known.get(place, np.nan) for place in product(up, across)], (len(up), len(across)))
        image = axes.pcolormesh(across, up, table, shading="nearest", edgecolors="face", linewidth=0.2, **look)
        axes.set(xticks=across[:: 1 + len(across) // 13], yticks=up[:: 1 + len(up) // 13])
    extend = "neither" if reach == gaps[-1] else "max" if metric.minimised else "min"
    axes.figure.colorbar(image, ax=axes, label=_label(result.run.scorer), extend=extend)


def _title(axis: Axis) -> str:
    return axis.title.replace("log2", "log₂")
