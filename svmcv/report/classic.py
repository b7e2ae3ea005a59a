"""--format libsvm: the lines that scripts already parse from svm-train and svm-predict."""

import math
from collections.abc import Iterator

from svmcv.resampling.run import Run
from svmcv.scoring.tally import Tally


def cv_lines(run: Run, tally: Tally) -> Iterator[str]:
    if run.ending.interrupted:
        return
    if tally.regression:
        yield from (f"Cross Validation {line}" for line in _regression_lines(tally))
    else:
        yield f"Cross Validation Accuracy = {100 * tally.correct / tally.rows:g}%"


def predict_lines(tally: Tally) -> Iterator[str]:
    if tally.regression:
        yield from (f"{line} (regression)" for line in _regression_lines(tally))
    else:
        yield f"Accuracy = {100 * tally.correct / tally.rows:g}% ({tally.correct}/{tally.rows}) (classification)"


def _regression_lines(tally: Tally) -> Iterator[str]:
    correlation = tally.squared_correlation()
    yield f"Mean squared error = {tally.mse():g}"
    yield f"Squared correlation coefficient = {math.nan if correlation is None else correlation:g}"
