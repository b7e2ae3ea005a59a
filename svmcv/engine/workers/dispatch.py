"""Keeps a pool's workers supplied from a queue."""

from collections.abc import Callable, Hashable, Iterator

from svmcv.engine.plan.order import Piece, Queue
from svmcv.engine.tasks import Task
from svmcv.engine.workers.pool import Pool
from svmcv.learners.learner import Answer


def run_queue(
    pool: Pool,
    queue: Queue,
    tick: Callable[[], None],
    when_waiting: Callable[[], None],
    on_death: Callable[[Task, str], None],
) -> Iterator[tuple[Piece, Answer]]:
    """Each piece with its answer, as they come. `tick` is called several times a second."""
    running: dict[Hashable, Piece] = {}
    finished: list[tuple[Piece, Answer]] = []

    def supply() -> None:
        for worker, slot in enumerate(pool.slots(queue.plan)):
            if slot not in running and (piece := queue.next(worker)):
                running[slot] = piece
                pool.start(slot, piece.task)

    while queue or running:
        if not running:
            pool.prepare(queue.next_wave(), tick)
        supply()
        when_waiting()
        while running:
            tick()
            for slot, answer in pool.collect():
                if answer.error:
                    raise answer.error
                piece = running.pop(slot)
                if answer.verdict.died:
                    on_death(piece.task, answer.verdict.reason)
                finished += queue.record(piece, answer)
            # In this order, the workers are busy while the caller scores.
            supply()
            yield from finished
            finished.clear()
