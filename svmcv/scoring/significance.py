"""Whether a difference between scores is more than chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.scoring.metrics import Metric


def corrected_t_test(best: Sequence[float | None], other: Sequence[float | None], test_share: float) -> float | None:
    """The two-sided p-value of Nadeau and Bengio's paired test, which allows for overlapping training sets.

    `test_share` is the ratio of test rows to training rows.
    """
    from scipy.special import stdtr

    gaps = np.array([a - b for a, b in zip(best, other, strict=False) if a is not None and b is not None])
    if len(gaps) < 2:
        return None
    variance = gaps.var(ddof=1) * (1 / len(gaps) + test_share)
    if variance == 0:
        return 0.0 if gaps.any() else 1.0
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / math.sqrt(variance)))


class Permutations(NamedTuple):
    """The scores of the whole procedure on shuffled labels."""

    scores: Sequence[float | None]
    as_good: int  # how many of them are at least as good as the real score

    @classmethod
    def against(cls, real: float | None, scores: Sequence[float | None], metric: Metric) -> "Permutations":
        """An undefined precision or MCC counts as 0, as in scikit-learn. Any other undefined score ties."""
        undefined = real if metric.ranks or metric.regression else 0.0
        losses = (metric.loss(undefined if score is None else score) for score in scores)
        return cls(scores, sum(loss <= metric.loss(real) for loss in losses))

    @property
    def p_value(self) -> float:
        """The real labels count as one more shuffle, so it is never 0."""
        return (self.as_good + 1) / (len(self.scores) + 1)
