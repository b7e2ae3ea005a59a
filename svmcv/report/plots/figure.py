"""One result as an image file, of the kind that was asked for."""

import io
import os
import textwrap
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmcv.formats.outputs import PLOT_MARK
from svmcv.jobs.compare import CompareResult
from svmcv.jobs.cv import CvResult
from svmcv.jobs.grid import GridResult
from svmcv.jobs.nested import NestedResult
from svmcv.report.plots import predictions
from svmcv.report.plots.scores import draw_folds, draw_models
from svmcv.report.plots.search import draw_search
from svmcv.report.plots.style import SETTINGS
from svmcv.settings import PlotKind
from svmcv.words import plain

Scored = CvResult | GridResult | NestedResult | CompareResult
_OF_PREDICTIONS = {
    PlotKind.ROC: predictions.draw_roc,
    PlotKind.PR: predictions.draw_precision_recall,
    PlotKind.CONFUSION: predictions.draw_confusion,
    PlotKind.CALIBRATION: predictions.draw_calibration,
    PlotKind.RESIDUALS: predictions.draw_residuals,
}


def render_plot(result: Scored, path: str) -> bytes:
    name = plain(os.path.basename(result.run.study.summary.name))
    return render(lambda axes: _draw(axes, result), path.rpartition(".")[2].lower(), name)[1]


def render(draw: Callable[[Axes], str], form: str, data_name: str | None = None) -> tuple[str, bytes]:
    """A figure's title and its image. `draw` returns what it shows."""
    # A glyph that the font lacks, in a file's name, is no reason for a warning.
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(5.6, 4.6), layout="constrained")
        axes = figure.add_subplot()
        subject = draw(axes)
        title = f"{data_name}: {subject}" if data_name else subject[0].upper() + subject[1:]
        axes.set_title(textwrap.fill(title, 60))
        if labels := axes.get_legend_handles_labels()[1]:
            figure.legend(loc="outside lower center", ncols=2 if max(map(len, labels)) < 42 else 1)
        metadata = {"Software" if form == "png" else "Creator": PLOT_MARK} | ({"Date": None} if form == "svg" else {})
        figure.savefig(image := io.BytesIO(), format=form, dpi=200, metadata=metadata)
    return title, image.getvalue()


def _draw(axes: Axes, result: Scored) -> str:
    """Returns what the figure shows."""
    run = result.run
    if draw := _OF_PREDICTIONS.get(run.study.experiment.scoring.plot_kind):
        if isinstance(result, CompareResult):
            models = {plain(each.name): each.folds.assessment for each in result.ranking if each.scores.verdict.ok}
        else:
            models = {"": result.assessment} if result.assessment else {}
        subject = draw(axes, models, run.study.data.schema)
        if isinstance(result, GridResult):
            return f"{subject} of the winner, on the folds that chose it"
        return f"{subject}, out of fold"
    if isinstance(result, GridResult):
        return draw_search(axes, run, result.space, result.ranking)
    return draw_models(axes, result) if isinstance(result, CompareResult) else draw_folds(axes, result)
