"""One worker process. LIBSVM trains only here, so that it can be stopped at once and can crash alone."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

import numpy as np

from svmcv.engine.tasks import Task
from svmcv.errors import RunError, SvmcvError
from svmcv.kernels.cache import KernelCache
from svmcv.learners.learner import TIMED_OUT, Answer, TrainingJob, failure
from svmcv.learners.libsvm.library import keep_freed_memory
from svmcv.learners.libsvm.log import worker_log
from svmcv.learners.solvers import learn, load_fast_solver

_TIMED_OUT = 124
_REPORT_SECONDS = 1.0


class Worker:
    def __init__(self, kernels: KernelCache, method: str) -> None:
        """`method` is one of multiprocessing's ways to start a process."""
        inherited: dict[str, Any] = {"kernels": kernels} if method == "fork" else {}
        context: Any = multiprocessing.get_context(method)
        with starting_a_process():
            self.connection, far_end = context.Pipe()
            self._process = context.Process(target=_serve, args=(far_end, inherited), daemon=True)
            self._process.start()
        far_end.close()
        self._has = inherited

    def start(self, task: Task, kernels: KernelCache) -> None:
        """Give the worker a task on these rows. It is sent only what it lacks, since most tasks share nearly all."""
        had, self._has = self._has, task._asdict() | {"kernels": kernels}
        news = {name: value for name, value in self._has.items() if name not in had or value is not had[name]}
        with suppress(OSError):  # a dead worker shows in receive()
            self.connection.send(news)

    def receive(self) -> Answer | str:
        """The answer to the worker's task or, while that goes on, a few words of progress."""
        try:
            answer: Answer | str = self.connection.recv()
        except (EOFError, OSError):
            self._process.join(1)
            code = self._process.exitcode or 0
            self.kill()
            if code == _TIMED_OUT:
                return Answer(TIMED_OUT)
            how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
            # The system kills a process that takes too much memory, and LIBSVM crashes when it gets none.
            hint = "; if memory ran out, lower --memory" if code < 0 else ""
            return failure(f"its worker died ({how}{hint})", died=True)
        return answer

    @property
    def alive(self) -> bool:
        return not self.connection.closed

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


class WorkerSlots:
    """A worker for each slot, started when the slot first needs one and again after it has ended."""

    def __init__(self, kernels: KernelCache, method: str) -> None:
        self._kernels, self._method = kernels, method
        self._workers: dict[Hashable, Worker] = {}

    def __getitem__(self, slot: Hashable) -> Worker:
        return self._workers[slot]

    def start(self, slot: Hashable, task: Task) -> None:
        if slot not in self._workers or not self._workers[slot].alive:
            self._workers[slot] = Worker(self._kernels, self._method)
        self._workers[slot].start(task, self._kernels)

    def kill(self) -> None:
        while self._workers:
            self._workers.popitem()[1].kill()


@contextmanager
def starting_a_process() -> Iterator[None]:
    try:
        with _signals_held():
            yield
    except OSError as error:
        raise RunError(f"a worker cannot be started: {error.strerror}. Lower -j.") from error


@contextmanager
def _signals_held() -> Iterator[None]:
    """A new worker must not meet Ctrl-C before it has chosen to ignore it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def serve_the_parent() -> None:
    """Leave Ctrl-C to the parent process, and end when it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _serve(connection: Connection, inherited: dict[str, Any]) -> None:
    try:
        serve_the_parent()
        worker_log()
        if not inherited:  # it was started by Dask, say, and not with svmcv's own limit on threads
            _use_threads(1)
        keep_freed_memory()
        np.seterr(all="ignore")
    except Exception as error:
        connection.recv()
        connection.send(Answer(error=RunError(f"a worker cannot start: {type(error).__name__}: {error}")))
        return
    given = dict(inherited)
    while True:
        given |= connection.recv()
        try:
            task = Task._make(given[name] for name in Task._fields)
            answer = run_task(task, given["kernels"], _reporter(connection))
        except MemoryError:
            answer = failure("its worker ran out of memory; lower --memory", died=True)
        except SvmcvError as error:
            answer = Answer(error=error)
        except Exception as error:
            answer = Answer(error=RunError(f"a worker failed: {type(error).__name__}: {error}"))
        connection.send(answer)


def _reporter(connection: Connection) -> Callable[[Callable[[], str]], None]:
    """What a task calls, from any of its threads, to send words of progress now and then."""
    lock, due = threading.Lock(), time.monotonic() + _REPORT_SECONDS

    def report(words: Callable[[], str]) -> None:
        nonlocal due
        if time.monotonic() > due:
            with lock:
                due = time.monotonic() + _REPORT_SECONDS
                connection.send(words())

    return report


def run_task(task: Task, kernels: KernelCache, report: Callable[[Callable[[], str]], None]) -> Answer:
    """Solve a task in this process, which ends if the task passes its time limit."""
    key = task.matrix_key if task.plan.precompute else None
    matrix = kernels.addresses(key, task.plan.keep_distances) if key else None
    labels = task.recipe.targets(task.labels)
    features = partial(kernels.features, task.view)
    job = TrainingJob(
        task.partition,
        task.folds,
        task.mode,
        task.details,
        labels,
        features,
        matrix,
        task.plan.cache_mb,
        task.first_draw,
        task.ladder,
        task.threads,
        report,
    )
    # Over a matrix, OpenMP's threads cost more than the look-ups that they would share.
    threaded = task.threads > 1 and matrix is None and not task.ladder
    if task.ladder:
        load_fast_solver(lambda: None)  # a worker that was not forked has yet to load it, or even to compile it
    # The clock starts here, because the matrix and the solver's code serve other cells too.
    started = time.process_time()
    with _use_threads(task.threads, "openmp") if threaded else nullcontext(), _ending_after(task.time_limit):
        answer = learn(task.learner, job)
    predictions = answer.predictions._replace(labels=task.recipe.restore(answer.predictions.labels))
    return answer._replace(predictions=predictions, seconds=time.process_time() - started)


def _use_threads(count: int, pools: str | None = None) -> AbstractContextManager[object]:
    """Set the number of threads from now on or, as a context, until it ends."""
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(count, pools)
    return limit


@contextmanager
def _ending_after(seconds: float | None) -> Iterator[None]:
    """End the process if the block computes for so long. Time spent suspended or waiting for a core is free."""
    deadline = time.process_time() + (seconds or 0)
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(max(deadline - time.process_time(), 0.001)):
            if time.process_time() >= deadline:
                os._exit(_TIMED_OUT)

    if seconds is not None:
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
