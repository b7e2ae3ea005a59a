"""The plan for the fast solver: each ladder of C goes to one worker, and spare cores become its threads."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from svmcv.engine.plan.ladder import ladders_of
from svmcv.engine.plan.memory import MB, Load, require_room, room_and_need
from svmcv.engine.plan.order import Piece
from svmcv.engine.tasks import Plan, Task
from svmcv.learners.fast import scope
from svmcv.learners.learner import Answer, Ladder
from svmcv.settings import Machine

_KEYS = count()
_SOLUTION_BYTES = 16 * MB
_CHEAP_SHARE = 2 / 3  # of a ladder's rungs


class LadderQueue:
    """Hands out the tasks of one plan. A solution depends on where it started, so a ladder is never split or reordered.

    The ladders with `urgent` tasks go first. With `cheap_first`, the high rungs of all ladders wait until the end.
    """

    def __init__(
        self, tasks: Sequence[Task], load: Load, machine: Machine, urgent: Iterable[int], *, cheap_first: bool
    ) -> None:
        urgency = {number: place for place, number in reversed(list(enumerate(urgent)))}
        ladders = sorted(ladders_of(tasks), key=lambda ladder: min(urgency.get(number, math.inf) for number in ladder))
        # Ladders on the same prepared rows follow each other, and so share their distances.
        views = {view: place for place, view in enumerate(dict.fromkeys(task.view for task in tasks))}
        if cheap_first:
            cuts = [(ladder, max(round(_CHEAP_SHARE * len(ladder)), 1)) for ladder in ladders]
            ladders = [*(ladder[:cut] for ladder, cut in cuts), *(ladder[cut:] for ladder, cut in cuts if ladder[cut:])]
        else:
            ladders.sort(key=lambda ladder: views[tasks[ladder[0]].view])
        self.plan, threads = _plan(load, machine, len(ladders))
        self._waiting = deque[deque[Piece]]()
        for numbers in ladders:
            ladder = Ladder(next(_KEYS), len(numbers))
            rungs = (tasks[number]._replace(ladder=ladder, plan=self.plan, threads=threads) for number in numbers)
            self._waiting.append(deque(map(Piece, numbers, rungs)))
        self._by_worker: dict[int, deque[Piece]] = {}  # the rest of the ladder that each has begun

    def __bool__(self) -> bool:
        return bool(self._waiting) or any(self._by_worker.values())

    def next_wave(self) -> list[Task]:
        """The next task. A ladder whose worker is gone goes back among those that wait."""
        self._waiting.extendleft(filter(None, self._by_worker.values()))
        self._by_worker.clear()
        return [self._waiting[0][0].task]

    def next(self, worker: int) -> Piece | None:
        while not self._by_worker.get(worker) and self._waiting:
            self._by_worker[worker] = self._waiting.popleft()
        return self._by_worker[worker].popleft() if self._by_worker.get(worker) else None

    def retry(self, piece: Piece) -> None:
        self._waiting.appendleft(deque([piece]))

    def record(self, piece: Piece, answer: Answer) -> Iterator[tuple[Piece, Answer]]:
        yield piece, answer


def _plan(load: Load, machine: Machine, ladders: int) -> tuple[Plan, int]:
    """The plan, and each worker's threads. The room for kernel values is the same however many cores there are."""
    load = load._replace(library_bytes=scope.LIBRARY_BYTES, task_bytes=load.task_bytes + load.sparse_bytes)
    require_room(load, machine)
    room, each = room_and_need(load, machine)
    # A matrix of distances, one of kernel values, and solutions.
    store = max(min(room - each, 12 * load.rows**2 + _SOLUTION_BYTES), MB)
    workers = max(min(machine.cores, ladders, room // (each + store)), 1)
    return Plan(workers, cache_mb=store / MB), machine.cores // workers if machine.is_local else 1
