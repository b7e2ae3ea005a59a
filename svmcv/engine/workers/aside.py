"""Work on the side: a forked process does it while this one goes on, and so fills the time that cores would idle."""

import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from svmcv.engine.workers.pool import TICK_SECONDS
from svmcv.engine.workers.process import serve_the_parent, starting_a_process

Result = TypeVar("Result")


@contextmanager
def aside(work: Callable[[], Result], tick: Callable[[], None]) -> Iterator[Callable[[], Result]]:
    """Start the work, and give a function that waits for its result. Leaving the block stops the work.

    If it fails there, the function does it again here, where its error can be told.
    """
    context = multiprocessing.get_context("fork")
    with starting_a_process():
        connection, far_end = context.Pipe(duplex=False)
        process = context.Process(target=_work_aside, args=(work, far_end))
        process.start()
    far_end.close()

    def result() -> Result:
        while not connection.poll(TICK_SECONDS):
            tick()
        with suppress(EOFError):
            found: Result = connection.recv()
            return found
        return work()

    try:
        yield result
    finally:
        process.kill()
        process.join()
        connection.close()


def _work_aside(work: Callable[[], object], connection: Connection) -> None:
    with suppress(Exception):
        serve_the_parent()
        connection.send(work())
