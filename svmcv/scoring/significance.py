"""Whether a difference between scores is more than chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.scoring.assessment import MetricScores
from svmcv.scoring.metrics import Metric

SIGNIFICANCE = 0.05


def corrected_t_test(best: MetricScores, other: MetricScores, test_share: float) -> float | None:
    """The two-sided p-value of Nadeau and Bengio's paired test, which allows for overlapping training sets.

    `test_share` is the ratio of test rows to training rows.
    """
    from scipy.special import stdtr

    gaps = np.array([a - b for a, b in zip(best.folds, other.folds, strict=False) if a is not None and b is not None])
    if len(gaps) < 2 or not best.folds_carry_it:
        return None
    if gaps.mean() * ((best.score or 0) - (other.score or 0)) < 0:
        return 1.0  # the folds favour the other model, which is no evidence for the best
    variance = gaps.var(ddof=1) * (1 / len(gaps) + test_share)
    if variance == 0:
        return 0.0 if gaps.any() else 1.0
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / math.sqrt(variance)))


class Permutations(NamedTuple):
    """The scores of the whole procedure on shuffled labels."""

    scores: Sequence[float | None]
    counted: int  # the shuffles that say something
    as_good: int  # how many of those are at least as good as the real score

    @classmethod
    def against(cls, real: float | None, shuffles: Sequence[MetricScores], metric: Metric) -> "Permutations":
        """Rank the real score among the shuffles.

        One that failed says nothing, and is left out: the real labels did not fail, so they are exchangeable only with
        those that did not either. An undefined precision or MCC counts as 0, as in scikit-learn.
        """
        solved = (each.score for each in shuffles if each.verdict.ok)
        losses = [metric.loss(score or 0.0) for score in solved if score is not None or metric.counts_classes]
        return cls([each.score for each in shuffles], len(losses), sum(loss <= metric.loss(real) for loss in losses))

    @property
    def p_value(self) -> float:
        """The real labels count as one more shuffle, so it is never 0."""
        return (self.as_good + 1) / (self.counted + 1)
