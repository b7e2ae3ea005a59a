"""Which task runs next, which is cut into its folds, and which need not run at all.

The order is: the tasks that the caller has made urgent, and then matrix by matrix each ladder from its cheap rungs up.
Where a good score is wanted soon, the dear rungs of all ladders wait until the end. On many cores the dear rungs would
set the time, so there half of the workers start on them.
"""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from svmcv.engine.plan.choice import Cutting
from svmcv.engine.plan.ladder import Answers, Ladder
from svmcv.engine.tasks import Task
from svmcv.learners.learner import Answer, Mode, Status

_ATTEMPTS = 3
_FEWEST_CLIMBERS = 4
_CAUTION = 3  # a task may well take this many times as long as expected
_PIECES_A_WORKER = 4


class Piece(NamedTuple):
    """A task, or some of its folds."""

    number: int
    task: Task
    on_trial: bool = False  # its time limit is only the patience of a native call


class _Run:
    """The ladders on one matrix, as far as their cheap rungs or to their tops."""

    def __init__(self, key: Hashable, ladders: Iterable[Ladder], *, cheap_only: bool) -> None:
        self.key = key
        self._ladders = deque(ladders)
        self._cheap_only = cheap_only

    def peek(self) -> int | None:
        while self._ladders:
            ladder = self._ladders[0]
            if ladder.waiting and not (self._cheap_only and ladder.is_dear(ladder.waiting[0])):
                return ladder.waiting[0]
            self._ladders.popleft()
        return None

    def size(self) -> int:
        """Roughly how many tasks wait."""
        if self.peek() is None:
            return 0
        first = self._ladders[0]
        return len(self._ladders) * sum(not (self._cheap_only and first.is_dear(number)) for number in first.waiting)


class Queue:
    """Hands out the tasks of one plan. `typical` is a guess at one task's seconds, until some have finished."""

    def __init__(self, tasks: Sequence[Task], cutting: Cutting, typical: float, *, dear_last: bool) -> None:
        self._tasks = tasks
        self._cutting = cutting
        self._typical = typical
        self.plan = tasks[0].plan
        self._keys = [task.rows_key for task in tasks]
        self._ladders: dict[int, Ladder] = {}
        by_matrix: dict[Hashable, list[Ladder]] = {}
        for costs in _ladder_costs(tasks):
            ladder = Ladder(costs)
            self._ladders |= dict.fromkeys(costs, ladder)
            by_matrix.setdefault(self._keys[ladder.waiting[0]], []).append(ladder)
        passes = (True, False) if dear_last else (False,)
        self._runs = deque(_Run(key, own, cheap_only=cheap) for cheap in passes for key, own in by_matrix.items())
        self._dear = deque(ladder for ladders in by_matrix.values() for ladder in ladders)
        self._waiting = set(range(len(tasks)))
        self._urgent: list[int] = []
        self._urgent_pieces = deque[Piece]()
        self._pieces = deque[Piece]()
        self._current: dict[int, _Run] = {}  # by worker
        self._latest: dict[int, Hashable] = {}  # the matrix that each worker used last
        self._held: set[Hashable] | None = None  # the shared matrices, where they cannot all be held at once
        self._answers: dict[int, Answers] = {}  # of the tasks that are partly done
        self._attempts = Counter[object]()
        self._finished, self._seconds = 0, 0.0
        self._unfinished = set(self._waiting)
        self._seconds_by_cost: dict[float, list[float]] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting or self._pieces or self._urgent_pieces)

    def hurry(self, numbers: Iterable[int]) -> None:
        """Run these tasks before all others, in place of those that were urgent until now."""
        self._urgent = [number for number in dict.fromkeys(numbers) if number in self._waiting]

    def share_done(self) -> float:
        """Of the solver's time, as far as the finished rungs let it be foreseen."""
        typical = {cost: sum(times) / len(times) for cost, times in self._seconds_by_cost.items()}
        left = sum(self._ladders[number].foreseen_seconds(number, typical) for number in self._unfinished)
        return self._seconds / (self._seconds + left) if self._seconds else 0.0

    def drop(self, numbers: Iterable[int]) -> None:
        """These tasks are no longer wanted."""
        dropped = set(numbers)
        self._unfinished -= dropped
        for number in dropped & self._waiting:
            self._take(number)
        for pieces in filter(None, (self._urgent_pieces, self._pieces)):
            kept = [piece for piece in pieces if piece.number not in dropped]
            pieces.clear()
            pieces += kept

    def next_wave(self) -> list[Task]:
        """A task for each matrix that the workers need from now on. Call it when no task is running."""
        started = (piece.number for piece in (*self._urgent_pieces, *self._pieces))
        coming = (number for run in self._runs if (number := run.peek()) is not None)
        wave: dict[Hashable, Task] = {}
        for numbers in (started, self._urgent, coming):
            for number in takewhile(lambda _: not self.plan.shared or len(wave) < self.plan.shared, numbers):
                wave.setdefault(self._keys[number], self._tasks[number])
        self._held = set(wave) if any(self._keys[number] not in wave for number in self._waiting) else None
        self._current.clear()
        return list(wave.values())

    def next(self, worker: int) -> Piece | None:
        """What this worker does next. None if that needs another wave, or nothing is left."""
        if piece := self._choose(worker):
            self._latest[worker] = self._keys[piece.number]
        return piece

    def retry(self, piece: Piece) -> None:
        self._pieces.appendleft(piece)

    def record(self, piece: Piece, answer: Answer) -> Iterator[tuple[Piece, Answer]]:
        """Take an answer. Yields it, unless the piece must run again, and then those of the tasks that it spares."""
        number, task, on_trial = piece
        if on_trial and answer.verdict.status is Status.TIMEOUT:
            self._pieces += self._cut(number)
            return
        yield piece, answer
        answers = self._answers.setdefault(number, [])
        answers.append((task.folds, answer))
        if answer.verdict.ok and sum(len(folds) for folds, _ in answers) == len(self._tasks[number].folds):
            del self._answers[number]
            self._finished += 1
            self._seconds += (seconds := sum(each.seconds for _, each in answers))
            self._seconds_by_cost.setdefault(self._ladders[number].costs[number], []).append(seconds)
            self._unfinished.discard(number)
            for spared in self._ladders[number].record(number, answers):
                self._waiting.remove(spared)
                self._unfinished.discard(spared)
                yield from ((Piece(spared, self._tasks[spared]._replace(folds=folds)), each) for folds, each in answers)
            self.hurry(self._urgent)

    def _is_held(self, key: Hashable) -> bool:
        return self._held is None or key in self._held

    def _choose(self, worker: int) -> Piece | None:
        climbs = worker < max(_FEWEST_CLIMBERS, self.plan.workers // 2)
        if climbs and (piece := self._next_urgent(worker)):
            return piece
        if self._pieces:
            return self._pieces.popleft()
        if not climbs and (number := self._dearest()) is not None:
            return self._start(number, self._pieces)
        if (piece := self._next_urgent(worker)) or self._urgent:
            return piece
        run = self._run_for(worker)
        return None if run is None or (number := run.peek()) is None else self._start(number, self._pieces)

    def _next_urgent(self, worker: int) -> Piece | None:
        """One on the matrix that the worker has, if there is any."""
        if self._urgent_pieces:
            return self._urgent_pieces.popleft()
        startable = [number for number in self._urgent if self._is_held(self._keys[number])]
        number = min(startable, key=lambda number: self._keys[number] != self._latest.get(worker), default=None)
        return None if number is None else self._start(number, self._urgent_pieces)

    def _dearest(self) -> int | None:
        """The top waiting rung of each ladder in turn."""
        for _ in range(len(self._dear)):
            ladder = self._dear.popleft()
            if ladder.waiting and ladder.is_dear(top := ladder.waiting[-1]) and not ladder.levels_off:
                self._dear.append(ladder)
                if self._is_held(self._keys[top]):
                    return top
        return None

    def _open_runs(self) -> Iterator[_Run]:
        while self._runs and self._runs[0].peek() is None:
            self._runs.popleft()
        return takewhile(lambda run: self._is_held(run.key), (run for run in self._runs if run.peek() is not None))

    def _run_for(self, worker: int) -> _Run | None:
        """A worker stays with its matrix, then takes a fresh one, and at the end helps where most is left."""
        run = self._current.pop(worker, None)
        if run is None or run.peek() is None:
            busy = {other.key for other in self._current.values()}
            runs = list(islice(self._open_runs(), 2 * len(busy) + 1))
            run = next((run for run in runs if run.key not in busy), None) or max(runs, key=_Run.size, default=None)
        if run:
            self._current[worker] = run
        return run

    def _take(self, number: int) -> None:
        self._waiting.remove(number)
        self._ladders[number].waiting.remove(number)
        if number in self._urgent:
            self._urgent.remove(number)

    def _start(self, number: int, rest: deque[Piece]) -> Piece:
        """The task whole or, if other cores would wait for it, its first piece. The others go to `rest`."""
        self._take(number)
        task, others = self._tasks[number], self._startable()
        if len(task.folds) == 1 or self.plan.workers == 1:
            return Piece(number, task)
        seconds = self._ladders[number].expected_seconds(number, self._typical)
        mean = self._seconds / self._finished if self._finished else self._typical
        cores_would_wait = _CAUTION * seconds * (self.plan.workers - 1) > others * mean
        # A dear rung's time is hard to foresee, and with many cores a wrong guess keeps them all waiting.
        is_risky = self.plan.workers > _FEWEST_CLIMBERS and self._ladders[number].is_dear(number)
        is_worth_cutting = task.mode is not Mode.NATIVE or seconds > self._cutting.expected
        if (cores_would_wait or is_risky) and is_worth_cutting:
            first, *pieces = self._cut(number)
            rest += pieces
            return first
        patience = self._cutting.patience if task.mode is Mode.NATIVE and others < self.plan.workers - 1 else None
        if patience is not None and (task.time_limit is None or patience < task.time_limit):
            return Piece(number, task._replace(time_limit=patience), on_trial=True)
        return Piece(number, task)

    def _startable(self) -> int:
        """How many tasks could start before the workers must change to other matrices."""
        if self._held is None:
            return len(self._waiting)
        if self._urgent:
            return sum(self._keys[number] in self._held for number in self._urgent)
        return sum(run.size() for run in self._open_runs())

    def _cut(self, number: int) -> list[Piece]:
        task, most = self._tasks[number], _PIECES_A_WORKER * self.plan.workers
        count = len(task.folds) if len(task.folds) <= 2 * most else most
        mode = Mode.FOLDS if task.mode is Mode.NATIVE else task.mode
        return [Piece(number, task._replace(folds=task.folds[piece::count], mode=mode)) for piece in range(count)]


def _ladder_costs(tasks: Sequence[Task]) -> Iterable[dict[int, float]]:
    """The C of each task, by its number, for each ladder.

    The middle values of γ come first, because they give a good score soon. The small ones are quick, and fill the
    end evenly.
    """
    gammas = [kernel.gamma if (kernel := task.learner.kernel_function) else 0 for task in tasks]
    ascending = sorted(set(gammas))
    middle = len(ascending) // 2
    turn = {gamma: place for place, gamma in enumerate(ascending[middle:] + ascending[:middle][::-1])}
    ladders: dict[object, dict[int, float]] = {}
    for number in sorted(range(len(tasks)), key=lambda number: turn[gammas[number]]):
        task = tasks[number]
        if rung := task.learner.rung():
            labels = hash(task.labels.tobytes())
            ladders.setdefault((rung[0], task.recipe, task.view, task.partition.key, task.folds, labels), {})[
                number
            ] = rung[1]
        else:
            ladders[number] = {number: 1.0}
    return ladders.values()
