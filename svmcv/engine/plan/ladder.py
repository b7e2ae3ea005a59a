"""Tasks that differ only in C, and which of them need not run."""

import zlib
from collections.abc import Sequence

from svmcv.engine.tasks import Task
from svmcv.learners.learner import Answer

FoldAnswers = list[tuple[Sequence[int], Answer]]  # one task's, each with its folds


def ladders_of(tasks: Sequence[Task]) -> list[list[int]]:
    """The tasks' numbers, for each ladder by rising C. A task without a C is a ladder of its own."""
    rungs: dict[object, list[tuple[float, int]]] = {}
    for number, task in enumerate(tasks):
        shared, cost = task.rung or (number, 0)
        rungs.setdefault(shared, []).append((cost, number))
    return [[number for _, number in sorted(ladder)] for ladder in rungs.values()]


class LadderHistory:
    """What the finished rungs of one ladder tell about the others.

    LIBSVM reads C only when a coefficient reaches it. So once two rungs take the very same path through the solver,
    the lower never met its bound, and every rung above it has the same answer. (A rung that merely ends off its bound
    has the same optimum, but not the same rounding.)
    """

    def __init__(self, numbers: list[int]) -> None:
        self.numbers = numbers
        self._paths: dict[object, int] = {}  # the first rung that took each

    def record(self, number: int, answers: FoldAnswers) -> list[int]:
        """Take a finished task's answers. Returns the tasks that are now known to have the same."""
        if any(answer.path is None for _, answer in answers):
            return []
        path = frozenset(
            (folds[0], each.path, zlib.crc32(each.predictions.labels.tobytes())) for folds, each in answers
        )
        rung = self.numbers.index(number)
        first = self._paths.setdefault(path, rung)
        return [] if first == rung else self.numbers[min(first, rung) + 1 :]
