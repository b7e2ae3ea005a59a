"""Tasks that differ only in C, and what the finished ones tell about the rest."""

import math
import zlib
from collections.abc import Sequence

from svmcv.learners.learner import Answer

Answers = list[tuple[Sequence[int], Answer]]  # one task's, each with its folds
_FEWEST_TIERED = 4
_USUAL_GROWTH = 0.5  # the time of a cell grows about as this power of C, and at most as C itself
_MOST_GROWTH = 100


class Ladder:
    """LIBSVM reads C only when a coefficient reaches it.

    So once two rungs take the very same path through the solver, the lower never met its bound, and every rung above
    it has the same answer. (A rung that merely ends off its bound has the same optimum, but not the same rounding.)
    """

    def __init__(self, costs: dict[int, float]) -> None:
        """`costs` has each task's C, by its number."""
        self._costs = costs
        self.waiting = sorted(costs, key=costs.__getitem__)
        # The top third of a long ladder holds the slowest cells, and seldom the winner.
        tiered = len(costs) >= _FEWEST_TIERED
        self._lowest_dear = costs[self.waiting[math.ceil(2 * len(costs) / 3)]] if tiered else math.inf
        self._seconds: dict[float, float] = {}  # by C
        self._paths: dict[object, float] = {}  # the lowest C that took each

    def is_dear(self, number: int) -> bool:
        return self._costs[number] >= self._lowest_dear

    @property
    def levels_off(self) -> bool:
        """Whether some rung has ended with no coefficient at its bound, so that those above may be spared."""
        return bool(self._paths)

    def expected_seconds(self, number: int, typical: float) -> float:
        """From the nearest finished rungs. Without any, from the `typical` seconds at C = 1."""
        cost = self._costs[number]
        lower = sorted(other for other in self._seconds if other <= cost)
        if not lower and self._seconds:
            return min(typical, self._seconds[min(self._seconds)])
        if not lower:
            growth = max(cost, 1) ** _USUAL_GROWTH if len(self._costs) > 1 else 1
            return typical * min(growth, _MOST_GROWTH)
        near, power = lower[-1], 0.0 if self.levels_off else _USUAL_GROWTH
        if len(lower) > 1 and near > 1 and not self.levels_off:
            slope = math.log(self._seconds[near] / self._seconds[lower[-2]]) / math.log(near / lower[-2])
            power = min(max(slope, _USUAL_GROWTH / 2), 1)
        return float(self._seconds[near] * min((max(cost, 1) / max(near, 1)) ** power, _MOST_GROWTH))

    def record(self, number: int, answers: Answers) -> list[int]:
        """Take a finished task's answers. Returns the waiting tasks that are now known to have the same."""
        cost = self._costs[number]
        self._seconds[cost] = max(sum(answer.seconds for _, answer in answers), 1e-6)
        if any(answer.path is None for _, answer in answers):
            return []
        path = frozenset(
            (folds[0], each.path, zlib.crc32(each.predictions.labels.tobytes())) for folds, each in answers
        )
        if path not in self._paths:
            self._paths[path] = cost
            return []
        lowest = self._paths[path] = min(cost, self._paths[path])
        spared = [other for other in self.waiting if self._costs[other] > lowest]
        del self.waiting[len(self.waiting) - len(spared) :]
        return spared
