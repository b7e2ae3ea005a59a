"""Batches made in threads, while the main thread reads on."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice

from svmcv.formats.tables.table import RowBatch

_THREADS = 2  # with more, they would only wait for the thread that reads


def in_threads(jobs: Iterator[Callable[[], RowBatch]], *, is_worthwhile: bool = True) -> Iterator[RowBatch]:
    """The jobs' results in order. The threads have ended with the last one, so it is safe to fork."""
    first = list(islice(jobs, 2 if is_worthwhile else 0))
    if len(first) < 2:
        yield from (job() for job in chain(first, jobs))
        return
    from concurrent.futures import ThreadPoolExecutor  # it is slow to load, and a small table has one job

    with ThreadPoolExecutor(_THREADS) as threads:
        running = deque(map(threads.submit, first))
        first.clear()
        for job in jobs:
            running.append(threads.submit(job))
            yield running.popleft().result()
        while running:
            yield running.popleft().result()
