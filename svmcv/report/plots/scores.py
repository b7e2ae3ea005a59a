"""Figures of the folds' scores, for one model or for several. Each returns its subject."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from svmcv.jobs.compare import CompareResult
from svmcv.jobs.cv import CvResult
from svmcv.jobs.nested import NestedResult
from svmcv.report.plots.style import BLUE, GREY, ORANGE, draw_baseline, in_units, score_label
from svmcv.report.text import fold_titles, score_text, share_text
from svmcv.words import plain

_MOST_NAMED = 30


def draw_folds(axes: Axes, result: CvResult | NestedResult) -> str:
    run = result.run
    scores = result.assessment.scores()
    nested = isinstance(result, NestedResult)
    metric = run.scorer.metric
    subject = "nested cross-validation" if nested else "cross-validation"
    if not scores.defined:
        _draw_score_alone(axes, result)
        return f"{subject}; single folds have no {metric.name}"
    titles = fold_titles(run, [fold.fold for fold in result.assessment.tested])
    order = list(titles)
    numbers = np.arange(1, len(titles) + 1)
    size = 6 if len(numbers) <= 50 else 2
    label = "outer fold" if nested else "fold"
    axes.plot(numbers, in_units(scores.folds, metric)[order], "o", ms=size, color=BLUE, label=label)
    if isinstance(result, NestedResult):
        inner = in_units([cell and cell.scores.score for cell in result.winners], metric)
        axes.plot(numbers, inner[order], "D", ms=size, mfc="none", color=ORANGE, label="best inner score")
    score, mean, std = in_units([scores.score, scores.mean, scores.std], metric)
    how = "pooled" if run.scorer.pools(metric) else "mean"
    axes.axhline(score, color=BLUE, lw=1, label=f"{how}, {score_text(scores.score, metric)}")
    if not math.isnan(std) and len(numbers) < result.assessment.pooled.rows:
        axes.axhspan(mean - std, mean + std, color=BLUE, alpha=0.12, lw=0, label="mean ± sd")
    draw_baseline(axes, run.baseline, metric)
    repeated = run.study.experiment.resampling.repeats > 1
    axes.set(xlabel="fold, through all repeats" if repeated else "fold", ylabel=score_label(run.scorer))
    axes.set_xlim(0.5, len(numbers) + 0.5)
    if run.fold_names and len(numbers) <= _MOST_NAMED:
        axes.set_xticks(numbers, [plain(title)[:24] for title in titles.values()], rotation=45, ha="right")
        axes.set_xlabel("group")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    return subject


def _draw_score_alone(axes: Axes, result: CvResult | NestedResult) -> None:
    run = result.run
    score = result.assessment.scores().score
    metric = run.scorer.metric
    heights = np.nan_to_num(in_units([score, run.baseline.score], metric))
    bars = axes.bar(["pooled over all rows", "baseline"], heights, 0.5, color=[BLUE, GREY])
    axes.bar_label(bars, [score_text(value, metric) for value in (score, run.baseline.score)], padding=2)
    axes.set_ylabel(score_label(run.scorer))


def draw_models(axes: Axes, result: CompareResult) -> str:
    metric, ranking = result.run.scorer.metric, result.ranking
    places = np.arange(len(ranking))
    for place, entry in enumerate(ranking):
        folds = in_units(entry.scores.folds, metric)
        label = None if place else "fold"
        axes.plot(folds, np.full(len(folds), place + 0.2), "o", ms=3, color=GREY, alpha=0.6, mew=0, label=label)
    figures = [(each.scores.score, each.scores.mean, each.scores.std, each.holdout.score) for each in ranking]
    pooled, means, stds, holdouts = in_units(figures, metric).T
    if np.isnan(means).all():
        axes.plot(pooled, places, "o", color=BLUE, label="pooled")
    else:
        axes.errorbar(means, places, xerr=stds, fmt="o", color=BLUE, capsize=3, label="mean ± sd")
    axes.plot(
        holdouts, places - 0.2, "D", ms=5, mfc="none", color=ORANGE, label=f"{share_text(result.holdout)} hold-out"
    )
    draw_baseline(axes, result.run.baseline, metric, upright=True)
    axes.set_yticks(places, [plain(entry.name) for entry in ranking])
    axes.set(xlabel=score_label(result.run.scorer), ylim=(len(ranking) - 0.5, -0.5))
    return "models, with tuned SVMs" if result.tuning else "untuned models"
