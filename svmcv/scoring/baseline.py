"""The score of ignoring the features."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.scoring.metrics import Metric, Trivial
from svmcv.scoring.scorer import Scorer
from svmcv.settings import SvmType


class Baseline(NamedTuple):
    how: str
    score: float | None


def baseline(data: Dataset, svm_type: SvmType, scorer: Scorer, metric: Metric, tested: Iterable[Floats]) -> Baseline:
    """The best constant for the data, scored on the `tested` labels."""
    match metric.trivial:
        case Trivial.GUESSING:
            return Baseline("guessing", metric.guess)
        case Trivial.MEAN:
            constant = float(data.labels.mean())
        case Trivial.MEDIAN:
            constant = float(np.median(data.labels))
        case Trivial.POSITIVE_CLASS:
            constant = scorer.positive or 0.0
        case Trivial.COMMONEST_CLASS:
            constant = max(data.classes if svm_type.classifies else (1, -1), key=lambda c: data.classes.get(c, 0))
    tally = scorer.tally()
    for labels in tested:
        tally.add(labels, np.full(len(labels), constant))
    shown = f"{constant:.6g}" if metric.regression else data.schema.class_text(constant)
    return Baseline(f"always predicting {shown}", metric.score(tally))
