"""Tasks that differ only in C, and what the finished ones tell about the rest."""

import math
import zlib
from collections.abc import Sequence

from svmcv.learners.learner import Answer

Answers = list[tuple[Sequence[int], Answer]]  # one task's, each with its folds
_FEWEST_TIERED = 4
_USUAL_GROWTH = 0.5  # the time of a cell grows about as this power of C, and at most as C itself
_MOST_GROWTH = 100
# The scheduler must allow for the worst, but a forecast does best on what is usual: most ladders soon level off.
_MOST_FORESEEN_GROWTH = 2.5
_LEAST_SECONDS = 1e-6


class Ladder:
    """LIBSVM reads C only when a coefficient reaches it.

    So once two rungs take the very same path through the solver, the lower never met its bound, and every rung above
    it has the same answer. (A rung that merely ends off its bound has the same optimum, but not the same rounding.)
    """

    def __init__(self, costs: dict[int, float]) -> None:
        """`costs` has each task's C, by its number."""
        self.costs = costs
        self.waiting = sorted(costs, key=costs.__getitem__)
        # The top third of a long ladder holds the slowest cells, and seldom the winner.
        tiered = len(costs) >= _FEWEST_TIERED
        self._lowest_dear = costs[self.waiting[math.ceil(2 * len(costs) / 3)]] if tiered else math.inf
        self._seconds: dict[float, float] = {}  # by C
        self._paths: dict[object, float] = {}  # the lowest C that took each

    def is_dear(self, number: int) -> bool:
        return self.costs[number] >= self._lowest_dear

    @property
    def levels_off(self) -> bool:
        """Whether some rung has ended with no coefficient at its bound, so that those above may be spared."""
        return bool(self._paths)

    def expected_seconds(self, number: int, typical: float) -> float:
        """From its own finished rungs. Without any, from the `typical` seconds at C = 1."""
        if self._seconds:
            return _extrapolated(self._seconds, self.costs[number], flat=self.levels_off)
        return _extrapolated({1.0: typical}, self.costs[number], flat=len(self.costs) == 1)

    def foreseen_seconds(self, number: int, others: dict[float, float]) -> float:
        """The same; but without finished rungs of its own, from the seconds that `others` took at each C."""
        known = self._seconds or others or {1.0: 0.0}
        return _extrapolated(known, self.costs[number], flat=self.levels_off, most=_MOST_FORESEEN_GROWTH)

    def record(self, number: int, answers: Answers) -> list[int]:
        """Take a finished task's answers. Returns the waiting tasks that are now known to have the same."""
        cost = self.costs[number]
        self._seconds[cost] = sum(answer.seconds for _, answer in answers)
        if any(answer.path is None for _, answer in answers):
            return []
        path = frozenset(
            (folds[0], each.path, zlib.crc32(each.predictions.labels.tobytes())) for folds, each in answers
        )
        if path not in self._paths:
            self._paths[path] = cost
            return []
        lowest = self._paths[path] = min(cost, self._paths[path])
        spared = [other for other in self.waiting if self.costs[other] > lowest]
        del self.waiting[len(self.waiting) - len(spared) :]
        return spared


def _extrapolated(seconds: dict[float, float], cost: float, *, flat: bool, most: float = _MOST_GROWTH) -> float:
    """The time at this C, from the nearest known one below it and the growth that led there."""
    lower = sorted(other for other in seconds if other <= cost)
    if not lower:
        return seconds[min(seconds)]
    near, power = lower[-1], _USUAL_GROWTH
    if len(lower) > 1 and near > 1:
        slope = math.log(max(seconds[near], _LEAST_SECONDS) / max(seconds[lower[-2]], _LEAST_SECONDS)) / math.log(
            near / lower[-2]
        )
        power = min(max(slope, _USUAL_GROWTH / 2), 1)
    growth = 1 if flat else (max(cost, 1) / max(near, 1)) ** power
    return float(seconds[near] * min(growth, most))
