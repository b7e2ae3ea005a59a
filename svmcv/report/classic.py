"""--format libsvm: the lines that scripts already parse from svm-train, grid.py and svm-predict."""

import math
from collections.abc import Iterator

from svmcv.study.cv import CvResult
from svmcv.study.grid import GridResult
from svmcv.study.metrics import Tally
from svmcv.study.nested import NestedResult
from svmcv.words import number_text


def cv_lines(result: CvResult | NestedResult) -> Iterator[str]:
    tally = result.assessment.pooled
    if result.run.interrupted:
        return
    if tally.metric.for_regression:
        yield from (f"Cross Validation {line}" for line in _regression_lines(tally))
    else:
        yield f"Cross Validation Accuracy = {100 * tally.correct / tally.rows:g}%"


def grid_lines(result: GridResult) -> Iterator[str]:
    """A cell without a score has no line, and an unfinished search has no last line."""
    axes = result.spec.axes

    def rate(score: float | None) -> float:
        return float(f"{(score or 0) * (1 if result.run.metric.for_regression else 100):g}")

    for cell in sorted(result.ranking, key=lambda cell: cell.point):
        if cell.scores.score is not None:
            place = " ".join(f"{axis.key}={number_text(at)}" for axis, at in zip(axes, cell.point, strict=True))
            yield f"{place} rate={rate(cell.scores.score)}"
    if (best := result.best) and not result.run.interrupted:
        yield " ".join(map(str, [*(getattr(best.setting, axis.field) for axis in axes), rate(best.scores.score)]))


def predict_lines(tally: Tally) -> Iterator[str]:
    if tally.metric.for_regression:
        yield from (f"{line} (regression)" for line in _regression_lines(tally))
    else:
        yield f"Accuracy = {100 * tally.correct / tally.rows:g}% ({tally.correct}/{tally.rows}) (classification)"


def _regression_lines(tally: Tally) -> Iterator[str]:
    correlation = tally.squared_correlation()
    yield f"Mean squared error = {tally.mse():g}"
    yield f"Squared correlation coefficient = {math.nan if correlation is None else correlation:g}"
