"""Which task runs next, and which need not run at all."""

import zlib
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from svmcv.engine.pool import Pool
from svmcv.engine.tasks import Answer, Status, Task
from svmcv.settings import SvmType

_ATTEMPTS = 3


class Ladder:
    """Tasks that differ only in C, which LIBSVM reads only when a coefficient reaches it.

    The largest C runs first, being the slowest. If it leaves no vector at its bound, the rest run upward
    until one takes the very same path through the solver: that one never met its bound, so neither does any
    larger C. (A smaller C that merely ends off its bound has the same optimum, but not the same rounding.)
    """

    def __init__(self, numbers: list[int]) -> None:
        """`numbers` are the tasks', by ascending C."""
        self.rank = {number: rank for rank, number in enumerate(numbers)}
        self.top, self.waiting = numbers[-1], deque(numbers)
        self.upward = True
        self._top_answer: Answer | None = None
        self._lowest: dict[object, int] = {}  # the lowest rank that took each path

    def next(self) -> int:
        return self.waiting.popleft() if self.upward and self.waiting[-1] != self.top else self.waiting.pop()

    def record(self, number: int, answer: Answer) -> Iterator[tuple[int, Answer]]:
        """The waiting tasks that are now known to have the top's answer, and that answer."""
        if answer.status is Status.OK and answer.log.unbounded_trace is not None:
            path, rank = _path(answer), self.rank[number]
            self._lowest[path] = min(rank, self._lowest.get(path, rank))
            self._top_answer = answer if number == self.top else self._top_answer
        elif number == self.top:
            self.upward = False
        if top := self._top_answer:
            lowest = self._lowest[_path(top)]
            while self.waiting and self.rank[self.waiting[-1]] > lowest:
                yield self.waiting.pop(), top


def _path(answer: Answer) -> object:
    return answer.log, zlib.crc32(answer.predictions.tobytes())


class Queue:
    """A worker stays with one kernel matrix, then takes a fresh one, and at the end helps where most is left."""

    def __init__(self, tasks: dict[int, Task]) -> None:
        rungs: dict[object, dict[object, list[int]]] = {}
        for number, task in sorted(tasks.items(), key=lambda item: item[1].setting.c):
            # In the other types C also sets the solver's starting point.
            climbs = task.setting.svm_type in (SvmType.C_SVC, SvmType.EPSILON_SVR)
            key = (task.setting._replace(c=0), task.folds) if climbs else number
            rungs.setdefault(task.matrix_key, {}).setdefault(key, []).append(number)
        matrices = dict.fromkeys(task.matrix_key for task in tasks.values())
        self._fresh = deque(deque(map(Ladder, rungs[key].values())) for key in matrices)
        self.ladders = {number: ladder for group in self._fresh for ladder in group for number in ladder.rank}
        self._current: dict[Hashable, deque[Ladder]] = {}
        self.retries: deque[int] = deque()

    def next(self, slot: Hashable) -> int | None:
        if self.retries:
            return self.retries.popleft()
        if not _left(self._current.get(slot, deque())):
            busiest = max(self._current.values(), key=_left, default=deque())
            self._current[slot] = self._fresh.popleft() if self._fresh else busiest
        group = self._current[slot]
        return group[0].next() if group else None


def _left(group: deque[Ladder]) -> int:
    """Drop finished ladders, and count roughly the tasks that wait."""
    while group and not group[0].waiting:
        group.popleft()
    return len(group) and len(group) * len(group[0].waiting)


class Dispatcher:
    def __init__(self, pool: Pool, tick: Callable[[], None], on_death: Callable[[Task, str], None]) -> None:
        self._pool, self._tick, self._on_death = pool, tick, on_death

    def run(self, tasks: Sequence[Task], wanted: Callable[[int], bool]) -> Iterator[tuple[int, Answer]]:
        """Answers by task number, as they come. The tasks have one plan."""
        groups: dict[object, dict[int, Task]] = {}
        # The middle values of γ give a good best score soon. The small ones are quick, and fill the end evenly.
        gammas = sorted({task.setting.gamma for task in tasks})
        middle = len(gammas) // 2
        turn = {gamma: place for place, gamma in enumerate(gammas[middle:] + gammas[:middle][::-1])}
        for number, task in sorted(enumerate(tasks), key=lambda item: turn[item[1].setting.gamma]):
            groups.setdefault(task.matrix_key, {})[number] = task
        ordered, size = list(groups.values()), tasks[0].plan.shared or len(groups)
        for first in range(0, len(ordered), size):
            wave = {n: task for group in ordered[first : first + size] for n, task in group.items() if wanted(n)}
            if wave:
                self._pool.prepare(list(wave.values()), self._tick)
                yield from self._run_wave(wave, wanted)

    def _run_wave(self, tasks: dict[int, Task], wanted: Callable[[int], bool]) -> Iterator[tuple[int, Answer]]:
        queue, attempts, plan = Queue(tasks), Counter[int](), next(iter(tasks.values())).plan
        running: dict[Hashable, int] = {}
        finished: list[tuple[int, Answer]] = []
        left = len(tasks)
        while left or finished:
            for slot in self._pool.slots(plan):
                while slot not in running and (number := queue.next(slot)) is not None:
                    if wanted(number):
                        running[slot] = number
                        self._pool.start(slot, tasks[number])
                    else:
                        left -= 1
            # Only now, so that the workers are busy while the caller scores.
            yield from finished
            finished.clear()
            self._tick()
            for slot, answer in self._pool.collect() if left else ():
                if answer.error:
                    raise answer.error
                number = running.pop(slot)
                attempts[number] += 1
                if answer.died:
                    self._on_death(tasks[number], answer.reason)
                    if attempts[number] < _ATTEMPTS:
                        queue.retries.append(number)
                        continue
                answered = [(number, answer), *queue.ladders[number].record(number, answer)]
                finished += answered
                left -= len(answered)
