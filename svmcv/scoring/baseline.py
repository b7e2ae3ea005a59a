"""The score of ignoring the features."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.scoring.metrics import Metric, Trivial
from svmcv.scoring.scorer import Scorer
from svmcv.settings import SvmType
from svmcv.words import figure_text


class Baseline(NamedTuple):
    how: str
    score: float | None


def baseline(data: Dataset, svm_type: SvmType, scorer: Scorer, metric: Metric, tested: Sequence[Floats]) -> Baseline:
    """The best constant for the data, scored on the labels that each fold has `tested`."""
    match metric.trivial:
        case Trivial.GUESSING:
            parts = [np.concatenate(tested)] if scorer.pools(metric) else tested
            counts = ((int(np.count_nonzero(labels == scorer.positive)), len(labels)) for labels in parts)
            guesses = [metric.guess(some, rows) for some, rows in counts if 0 < some < rows or not metric.ranks]
            return Baseline("guessing", math.fsum(guesses) / len(guesses) if guesses else None)
        case Trivial.MEAN:
            constant = float(data.labels.mean())
        case Trivial.MEDIAN:
            constant = float(np.median(data.labels))
        case Trivial.POSITIVE_CLASS:
            constant = scorer.positive or 0.0
        case Trivial.COMMONEST_CLASS | Trivial.OTHER_CLASS:
            excluded = scorer.positive if metric.trivial is Trivial.OTHER_CLASS else None
            classes = (label for label in (data.classes if svm_type.classifies else (1, -1)) if label != excluded)
            constant = max(classes, key=lambda label: data.classes.get(label, 0))
    labels = np.concatenate(tested)
    tally = scorer.tally().add(labels, np.full(len(labels), constant))
    shown = figure_text(constant, 6) if metric.regression else data.schema.class_word(constant)
    return Baseline(f"always predicting {shown}", metric.score(tally))
