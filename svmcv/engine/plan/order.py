"""Which of LIBSVM's tasks runs next, which is cut into its folds, and which need not run at all."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from svmcv.engine.plan.choice import Cutting
from svmcv.engine.plan.ladder import FoldAnswers, LadderHistory, ladders_of
from svmcv.engine.tasks import Task
from svmcv.learners.learner import Answer, Mode, Status

_PIECES_A_WORKER = 4
_SLOW_TASK = 20  # times as long as the usual one


class Piece(NamedTuple):
    """A task, or some of its folds."""

    number: int
    task: Task
    restarts: bool = False  # its time limit is only the patience of a native call, after which it is cut


class CuttingQueue:
    """Hands out the tasks of one plan. `typical` is a guess at one task's seconds.

    Urgent tasks go first. Otherwise a worker takes a matrix, and climbs its ladders from the smallest C. When there is
    no matrix left to take, it helps on another's from the largest C down, since those are the slowest.
    """

    def __init__(self, tasks: Sequence[Task], cutting: Cutting, typical: float) -> None:
        self.plan = tasks[0].plan
        self._tasks = tasks
        self._cutting = cutting
        self._typical = typical
        self._keys = [task.rows_key for task in tasks]
        self._histories: dict[int, LadderHistory] = {}
        self._waiting: dict[Hashable, dict[int, None]] = {}  # by matrix, in order
        for ladder in ladders_of(tasks):
            self._histories |= dict.fromkeys(ladder, LadderHistory(ladder))
            self._waiting.setdefault(self._keys[ladder[0]], {}).update(dict.fromkeys(ladder))
        self._urgent: list[int] = []
        self._pieces = deque[Piece]()  # of tasks that have started
        self._answers: dict[int, FoldAnswers] = {}  # of those
        self._wave: list[Hashable] = []  # the matrices that may be used now
        self._latest: dict[int, Hashable] = {}  # the matrix that each worker has

    def __bool__(self) -> bool:
        return bool(self._waiting or self._pieces)

    def hurry(self, numbers: Iterable[int]) -> None:
        """Run these tasks before all others, in place of those that were urgent until now."""
        self._urgent = list(numbers)

    def drop(self, numbers: Iterable[int]) -> None:
        """Forget these tasks, which are no longer wanted."""
        dropped = set(numbers)
        for number in dropped:
            self._take(number)
        self._pieces = deque(piece for piece in self._pieces if piece.number not in dropped)

    def next_wave(self) -> list[Task]:
        started = (piece.number for piece in self._pieces)
        coming = chain(started, filter(self._waits, self._urgent), (next(iter(own)) for own in self._waiting.values()))
        wave = dict(
            islice({self._keys[number]: self._tasks[number] for number in coming}.items(), self.plan.shared or None)
        )
        self._wave = list(wave)
        return list(wave.values())

    def next(self, worker: int) -> Piece | None:
        if not self._pieces and (number := self._choose(worker)) is not None:
            self._take(number)
            self._pieces += self._pieces_of(number)
        if not self._pieces:
            return None
        self._latest[worker] = self._keys[self._pieces[0].number]
        return self._pieces.popleft()

    def retry(self, piece: Piece) -> None:
        self._pieces.appendleft(piece)

    def record(self, piece: Piece, answer: Answer) -> Iterator[tuple[Piece, Answer]]:
        number, task, restarts = piece
        if restarts and answer.verdict.status is Status.TIMEOUT:
            self._pieces += self._cut(number)
            return
        yield piece, answer
        answers = self._answers.setdefault(number, [])
        answers.append((task.folds, answer))
        if answer.verdict.ok and sum(len(folds) for folds, _ in answers) == len(self._tasks[number].folds):
            for spared in filter(self._take, self._histories[number].record(number, self._answers.pop(number))):
                yield from ((Piece(spared, self._tasks[spared]._replace(folds=folds)), each) for folds, each in answers)

    def _waits(self, number: int) -> bool:
        return number in self._waiting.get(self._keys[number], ())

    def _take(self, number: int) -> bool:
        """Take a task off the waiting list, and say whether it was on it."""
        if not self._waits(number):
            return False
        del self._waiting[key := self._keys[number]][number]
        if not self._waiting[key]:
            del self._waiting[key]
        return True

    def _choose(self, worker: int) -> int | None:
        own = self._latest.get(worker)
        if urgent := list(filter(self._waits, self._urgent)):
            usable = (number for number in urgent if not self.plan.shared or self._keys[number] in self._wave)
            return min(usable, key=lambda number: self._keys[number] != own, default=None)
        taken = {key for other, key in self._latest.items() if other < worker or key != own}
        usable_keys = (key for key in (self._wave if self.plan.shared else self._waiting) if key in self._waiting)
        candidates = list(islice(usable_keys, len(taken) + 1))
        if own in self._waiting and (not self.plan.shared or own in self._wave):
            candidates.insert(0, own)
        if free := [key for key in candidates if key not in taken]:
            return next(iter(self._waiting[free[0]]))
        fullest = max(candidates, key=lambda key: len(self._waiting[key]), default=None)
        return None if fullest is None else next(reversed(self._waiting[fullest]))

    def _pieces_of(self, number: int) -> list[Piece]:
        """The task whole or, if other cores would wait for it, its folds."""
        task, workers = self._tasks[number], self.plan.workers
        few = _SLOW_TASK * (workers - 1)  # with fewer tasks left, the other workers would run out during a slow one
        usable = (self._waiting.get(key, ()) for key in self._wave) if self.plan.shared else self._waiting.values()
        others = sum(map(len, islice(usable, few)))
        if len(task.folds) == 1 or workers == 1 or others >= few:
            return [Piece(number, task)]
        at_worst = self._typical * (_SLOW_TASK if len(self._histories[number].numbers) > 1 else 1)
        if task.mode is not Mode.NATIVE or at_worst > self._cutting.expected:
            return self._cut(number)
        patience = self._cutting.patience
        if others < workers - 1 and patience is not None and (task.time_limit is None or patience < task.time_limit):
            return [Piece(number, task._replace(time_limit=patience), restarts=True)]
        return [Piece(number, task)]

    def _cut(self, number: int) -> list[Piece]:
        task, most = self._tasks[number], _PIECES_A_WORKER * self.plan.workers
        count = len(task.folds) if len(task.folds) <= 2 * most else most
        mode = Mode.FOLDS if task.mode is Mode.NATIVE else task.mode
        return [Piece(number, task._replace(folds=task.folds[piece::count], mode=mode)) for piece in range(count)]
