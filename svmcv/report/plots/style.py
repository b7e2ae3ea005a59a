"""What all figures share: colours, the scores' units, and the baseline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svmcv.report.text import score_text
from svmcv.scoring.baseline import Baseline
from svmcv.scoring.metrics import Metric
from svmcv.scoring.scorer import Scorer

SETTINGS: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-7, 12),
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "svmcv",  # so that the same figure has the same bytes
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.usetex": False,
}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
BLUE, ORANGE, GREY = *COLOURS[:2], "#666666"


def in_units(scores: Sequence[object], metric: Metric) -> Any:
    """Scores as an array in the axis' units, with NaN for one that is undefined."""
    return np.array(scores, float) * (100 if metric.percentage else 1)


def score_label(scorer: Scorer) -> str:
    title = scorer.title(scorer.metric)
    return f"{title} (%)" if scorer.metric.percentage else title


def draw_baseline(axes: Axes, baseline: Baseline, metric: Metric, *, upright: bool = False) -> None:
    """Far from the scores it is only named, because it would squeeze them into a corner."""
    (low, high), [level] = axes.get_xlim() if upright else axes.get_ylim(), in_units([baseline.score], metric)
    style: Any = {"color": GREY, "ls": ":", "label": f"baseline, {score_text(baseline.score, metric)}"}
    if 2 * low - high < level < 2 * high - low:
        (axes.axvline if upright else axes.axhline)(level, **style)
    else:
        axes.plot([], [], **style | {"ls": "", "label": f"{style['label']} (off the scale)"})
