"""Keeps a pool's workers supplied from a queue."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Protocol

from svmcv.engine.plan.order import Piece
from svmcv.engine.tasks import Plan, Task
from svmcv.engine.workers.pool import Pool
from svmcv.learners.learner import Answer
from svmcv.progress import Progress

_ATTEMPTS = 3


class TaskQueue(Protocol):
    @property
    def plan(self) -> Plan: ...

    def __bool__(self) -> bool:
        """Whether any task waits."""

    def next_wave(self) -> list[Task]:
        """A task for each matrix that the workers need from now on. It is called when no task is running."""

    def next(self, worker: int) -> Piece | None:
        """What this worker does next. None if that needs another wave, or nothing is left."""

    def retry(self, piece: Piece) -> None: ...

    def record(self, piece: Piece, answer: Answer) -> Iterator[tuple[Piece, Answer]]:
        """Take an answer, and give all pieces that are answered by it."""


def run_queue(
    pool: Pool, queue: TaskQueue, tick: Callable[[], None], progress: Progress, on_death: Callable[[Task, str], None]
) -> Iterator[tuple[Piece, Answer]]:
    """Each piece with its answer, as they come. `tick` is called several times a second."""
    running: dict[Hashable, Piece] = {}
    finished: list[tuple[Piece, Answer]] = []
    deaths = Counter[object]()

    def supply() -> None:
        for worker, slot in enumerate(pool.slots(queue.plan)):
            if slot not in running and (piece := queue.next(worker)):
                running[slot] = piece
                pool.start(slot, piece.task)

    while queue or running:
        if not running:
            pool.prepare(queue.next_wave(), tick)
        supply()
        progress.when_waiting()
        while running:
            tick()
            for slot, answer in pool.collect():
                if isinstance(answer, str):
                    progress.step = answer
                    continue
                if answer.error:
                    raise answer.error
                piece = running.pop(slot)
                progress.step = "" if piece.task.ladder else progress.step
                if answer.verdict.died:
                    on_death(piece.task, answer.verdict.reason)
                    deaths[piece.number, piece.task.folds] += 1
                    if deaths[piece.number, piece.task.folds] < _ATTEMPTS:
                        queue.retry(piece)
                        continue
                finished += queue.record(piece, answer)
            # In this order, the workers are busy while the caller scores.
            supply()
            yield from finished
            finished.clear()
