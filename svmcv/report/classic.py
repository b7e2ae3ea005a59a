"""--format libsvm: the lines that scripts already parse from svm-train, grid.py and svm-predict."""

import math
from collections.abc import Iterator

from svmcv.jobs.cv import CvResult
from svmcv.jobs.grid import GridResult
from svmcv.jobs.nested import NestedResult
from svmcv.scoring.tally import Tally
from svmcv.words import number_text


def cv_lines(result: CvResult | NestedResult) -> Iterator[str]:
    tally = result.assessment.pooled
    if result.run.ending.interrupted:
        return
    if tally.regression:
        yield from (f"Cross Validation {line}" for line in _regression_lines(tally))
    else:
        yield f"Cross Validation Accuracy = {100 * tally.correct / tally.rows:g}%"


def grid_lines(result: GridResult) -> Iterator[str]:
    """A cell without a score has no line, and an unfinished search has no last line."""
    axes = result.space.axes

    def rate(score: float | None) -> float:
        return float(f"{(score or 0) * (1 if result.run.scorer.metric.regression else 100):g}")

    for cell in sorted(result.ranking, key=lambda cell: cell.point):
        if cell.scores.score is not None:
            place = " ".join(f"{axis.key}={number_text(at)}" for axis, at in zip(axes, cell.point, strict=True))
            yield f"{place} rate={rate(cell.scores.score)}"
    if (best := result.best) and not result.run.ending.interrupted:
        yield " ".join(map(str, [*(getattr(best.svm, axis.field) for axis in axes), rate(best.scores.score)]))


def predict_lines(tally: Tally) -> Iterator[str]:
    if tally.regression:
        yield from (f"{line} (regression)" for line in _regression_lines(tally))
    else:
        yield f"Accuracy = {100 * tally.correct / tally.rows:g}% ({tally.correct}/{tally.rows}) (classification)"


def _regression_lines(tally: Tally) -> Iterator[str]:
    correlation = tally.squared_correlation()
    yield f"Mean squared error = {tally.mse():g}"
    yield f"Squared correlation coefficient = {math.nan if correlation is None else correlation:g}"
