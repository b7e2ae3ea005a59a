"""Figures of out-of-fold predictions. Each takes the models by name, the best first, and returns its subject."""

from collections.abc import Callable, Mapping
from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from svmcv.data.dataset import Floats, Ints
from svmcv.data.schema import Schema
from svmcv.report.plots.style import BLUE, COLOURS, GREY
from svmcv.report.text import score_text
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.metrics import AUC, METRICS, R2, Metric
from svmcv.scoring.tally import Curve
from svmcv.words import counted, figure_text, plain

Models = Mapping[str, Assessment]
_STEPS = np.linspace(0, 1, 1001)
_MOST_FOLDS, _MOST_NUMBERED, _MOST_NAMED, _MANY_POINTS = 20, 12, 40, 2000
_BINS, _FEWEST_IN_A_BIN = 10, 15
_SHORT = {"auc": "AUC", "average-precision": "AP"}
_REFERENCE: Any = {"color": GREY, "ls": ":", "lw": 1}


def draw_roc(axes: Axes, models: Models, schema: Schema) -> str:
    def sensitivities(curve: Curve) -> Floats:
        return np.array(np.interp(_STEPS, curve.false_alarms / curve.false_alarms[-1], curve.hits / curve.hits[-1]))

    _draw_curves(axes, models, schema, AUC, sensitivities, start=0)
    axes.plot([0, 1], [0, 1], label="guessing", **_REFERENCE)
    axes.set(xlabel="1 − specificity", ylabel="sensitivity (recall)")
    return f"ROC curve of {_ranked(models)}"


def draw_precision_recall(axes: Axes, models: Models, schema: Schema) -> str:
    def precisions(curve: Curve) -> Floats:
        """Draw precision against recall in steps, whose area is the average precision."""
        recalls = curve.hits[1:] / curve.hits[-1]
        return np.asarray(curve.precisions[np.searchsorted(recalls, np.maximum(_STEPS, 1e-12))])

    _draw_curves(axes, models, schema, METRICS["average-precision"], precisions)
    pooled = next(iter(models.values())).pooled
    share = pooled.positives().actual / pooled.rows
    axes.axhline(share, label=f"share of positives, {share:.1%}", **_REFERENCE)
    axes.set(xlabel="recall", ylabel="precision")
    return f"precision and recall of {_ranked(models)}"


def _draw_curves(
    axes: Axes,
    models: Models,
    schema: Schema,
    metric: Metric,
    heights: Callable[[Curve], Floats],
    start: float | None = None,
) -> None:
    """Draw each model's curve, whose height at the left edge is `start`. Where a score is a mean, so is its curve."""

    def draw(values: Floats, **style: Any) -> None:
        axes.plot([0, *_STEPS], [values[0] if start is None else start, *values], **style)

    for (name, assessment), colour in zip(models.items(), cycle(COLOURS)):
        tallies = [assessment.pooled] if assessment.scorer.pools(metric) else assessment.tallies
        by_fold = [found for tally in tallies if (found := tally.curves())]
        curves = [np.mean(list(map(heights, found.values())), axis=0) for found in by_fold]
        if len(models) == 1 and assessment.scorer.positive is None:
            colour = "black"
            classes = sorted({label for found in by_fold for label in found})
            for label, own_colour in zip(classes, cycle(COLOURS[:-1])):
                own = [found[label] for found in by_fold if label in found]
                entry = f"{plain(schema.class_word(label))[:24]}, AUC {np.mean([curve.auc for curve in own]):.4f}"
                is_named = len(classes) < len(COLOURS)
                draw(
                    np.mean(list(map(heights, own)), axis=0),
                    color=own_colour if is_named else BLUE,
                    lw=0.9,
                    alpha=1 if is_named else 0.35,
                    label=entry if is_named else "each class" if label == classes[0] else None,
                )
        elif len(models) == 1 and 1 < len(curves) <= _MOST_FOLDS:
            for number, values in enumerate(curves):
                draw(values, color=colour, lw=0.6, alpha=0.35, label=None if number else "each fold")
        if curves:
            title = name or (f"mean of {len(curves):,} folds" if len(curves) > 1 else "all rows")
            title = title if name or assessment.scorer.positive is not None else "mean of the classes"
            score = score_text(assessment.scores(metric).score, metric)
            draw(np.mean(curves, axis=0), color=colour, lw=1.6, label=f"{title}, {_SHORT[metric.name]} {score}")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")


def _ranked(models: Models) -> str:
    has_positive = next(iter(models.values())).scorer.positive is not None
    return f"class {_positive(models)}" if has_positive else "each class against the rest"


def _positive(models: Models) -> str:
    return plain(next(iter(models.values())).scorer.positive_text)


def draw_confusion(axes: Axes, models: Models, schema: Schema) -> str:
    name, assessment = next(iter(models.items()))
    classes = list(assessment.pooled.classes())
    counts = np.array([[assessment.pooled.pairs[label, prediction] for prediction in classes] for label in classes])
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    axes.figure.colorbar(image, ax=axes, label="share of the actual class (%)")
    if len(classes) <= _MOST_NUMBERED:
        for row, column in product(range(len(classes)), repeat=2):
            ink = "white" if shares[row, column] > 55 else "black"
            size = 9 if len(classes) < 7 else 7
            axes.text(column, row, f"{counts[row, column]:,}", ha="center", va="center", color=ink, size=size)
    places = range(0, len(classes), 1 + (len(classes) - 1) // _MOST_NAMED)
    names = [plain(schema.class_word(classes[place]))[:24] for place in places]
    slanted: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if len("".join(names)) > 40 else {}
    axes.set_xticks(places, names, **slanted)
    axes.set_yticks(places, names)
    axes.set(xlabel="predicted", ylabel="actual")
    return f"{name} confusion matrix".strip()


def draw_calibration(axes: Axes, models: Models, schema: Schema) -> str:
    """Set probabilities against outcomes: of the positive class of two, or else of each row's predicted one."""
    scorer = next(iter(models.values())).scorer
    classes = np.array(scorer.shown.probabilities)
    for (name, assessment), colour in zip(models.items(), cycle(COLOURS)):
        rows = assessment.joined()
        table = rows.predictions.probabilities
        columns = table.argmax(axis=1) if len(classes) > 2 else (classes == scorer.positive).argmax()
        chances = table[np.arange(len(table)), columns]
        hits = rows.labels == classes[columns]
        bins = _calibration_bins(chances)
        # With two classes it counts only one of them, by convention.
        brier = ((table - (rows.labels[:, None] == classes)) ** 2).sum(axis=1).mean() / (1 if len(classes) > 2 else 2)
        label = f"{name or counted(len(bins), 'bin')}, Brier score {brier:.3f}"
        axes.plot(
            *([values[each].mean() for each in bins] for values in (chances, hits)),
            "o-",
            ms=4,
            color=colour,
            label=label,
        )
    axes.plot([0, 1], [0, 1], label="perfect", **_REFERENCE)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    axes.set(xlabel="predicted probability", ylabel="observed share")
    return f"calibration of {'the predicted class' if len(classes) > 2 else f'class {_positive(models)}'}"


def _calibration_bins(chances: Floats) -> list[Ints]:
    """The rows of each. The bins are equally wide, but one with too few rows joins the next."""
    places = np.minimum((chances * _BINS).astype(int), _BINS - 1)
    bins = [np.flatnonzero(places == 0)]
    for place in range(1, _BINS):
        rows = np.flatnonzero(places == place)
        if len(bins[-1]) < _FEWEST_IN_A_BIN:
            bins[-1] = np.concatenate((bins[-1], rows))
        else:
            bins.append(rows)
    if len(bins) > 1 and len(bins[-1]) < _FEWEST_IN_A_BIN / 2:
        bins[-2:] = [np.concatenate(bins[-2:])]
    return bins


def draw_residuals(axes: Axes, models: Models, schema: Schema) -> str:
    name, assessment = next(iter(models.items()))
    rows, rmse = assessment.joined(), METRICS["rmse"]
    many = len(rows.labels) > _MANY_POINTS
    target = plain(schema.label or "value")
    label = f"RMSE {score_text(rmse.score(assessment.pooled), rmse)}, R² {score_text(R2.score(assessment.pooled), R2)}"
    look: Any = {"ms": 2 if many else 4, "alpha": 0.3 if many else 0.6, "mew": 0, "rasterized": many}
    axes.plot(rows.predictions.labels, rows.labels - rows.predictions.labels, "o", color=BLUE, label=label, **look)
    axes.axhline(0, **_REFERENCE)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: figure_text(round(value, 12), 8).replace("-", "−")))
    axes.locator_params(axis="x", nbins=6)
    axes.set(xlabel=f"predicted {target}", ylabel="actual − predicted")
    return f"{name} residuals".strip()
