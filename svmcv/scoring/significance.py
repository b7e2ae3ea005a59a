"""Whether a difference between scores is more than chance."""

import math
from collections.abc import Sequence

import numpy as np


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
