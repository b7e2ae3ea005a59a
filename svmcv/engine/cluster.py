"""The same worker processes, on the machines of a Dask cluster.

Each Dask thread minds one child process. So no two tasks share rand(), a cell can be stopped, and a crash in
LIBSVM spares the Dask worker. A Dask task returns within a second, with an answer or with "ask again";
when the client goes away nobody asks, Dask drops the Host, and its processes end.
"""

import logging
import multiprocessing
import time
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import distributed

from svmcv import __version__
from svmcv.dataset.rows import Dataset
from svmcv.engine.kernels import Kernels
from svmcv.engine.machine import Machine, default_memory
from svmcv.engine.plan import Plan
from svmcv.engine.pool import TICK_SECONDS
from svmcv.engine.tasks import Answer, Task, failure
from svmcv.engine.worker import Worker
from svmcv.errors import RunError
from svmcv.native.library import libsvm_version
from svmcv.native.shuffle import rand_signature
from svmcv.settings import Resources

_CONNECT_SECONDS = 3
_WORKERLESS_SECONDS = 20
_ROLL_CALL_SECONDS = 0.5


def describe_host() -> tuple[object, int]:
    """What decides a machine's answers, and its default memory budget."""
    return (__version__, libsvm_version(), rand_signature()), default_memory()


class Host:
    """Lives on a Dask worker, with its one copy of the data."""

    def __init__(self, data: Dataset) -> None:
        self._kernels = Kernels(data)
        self._workers: dict[int, Worker] = {}
        weakref.finalize(self, _kill_all, self._workers)
        multiprocessing.current_process().daemon = False  # a daemon may not start processes

    def step(self, thread: int, task: list[Task]) -> Answer | None:
        """Start the task, if there is one, and wait a moment for this thread's answer."""
        if task:
            if thread not in self._workers or not self._workers[thread].alive:
                self._workers[thread] = Worker(self._kernels, fork=False)
            self._workers[thread].send(task[0])
        worker = self._workers[thread]
        return worker.receive() if worker.connection.poll(0.4) else None


def _kill_all(workers: dict[int, Worker]) -> None:
    for worker in workers.values():
        worker.kill()


class ClusterPool:
    def __init__(self, data: Dataset, resources: Resources, on_refusal: Callable[[str], None]) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._data, self._resources, self._on_refusal = data, resources, on_refusal
        self._signature = describe_host()[0]
        self._threads: dict[str, int] = {}
        self._budgets: dict[str, int] = {}
        self._hosts: dict[str, Any] = {}
        self._refused: set[str] = set()
        self._running: dict[Any, Any] = {}
        self._called = self._staffed = time.monotonic()
        with self._talking("cannot be reached"):
            self._client = distributed.Client(resources.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        self._roll_call()
        while not self._threads:
            time.sleep(_ROLL_CALL_SECONDS)
            self._roll_call()

    @property
    def cores(self) -> int:
        return max(1, len(self._slots()))

    @property
    def machine(self) -> Machine:
        """One slot's share, since slots come and go."""
        memory = self._resources.memory
        return Machine(1, memory // self.cores if memory else min(self._budgets.values()), can_share=False)

    def prepare(self, tasks: Sequence[Task], tick: Callable[[], None]) -> None:
        """Workers on other machines can share nothing."""

    def slots(self, plan: Plan) -> Sequence[Hashable]:
        return self._slots()

    def start(self, slot: Any, task: Task) -> None:
        self._step(slot, [task])

    def collect(self) -> list[tuple[Hashable, Answer]]:
        futures = list(self._running.values())
        if futures:
            with suppress(TimeoutError, distributed.client.FutureCancelledError, distributed.CancelledError):
                distributed.wait(futures, TICK_SECONDS, return_when="FIRST_COMPLETED")
        else:
            time.sleep(TICK_SECONDS)
        if time.monotonic() - self._called > _ROLL_CALL_SECONDS:
            self._roll_call()
        answers = []
        for slot, future in list(self._running.items()):
            if future.done() or slot[0] not in self._threads:
                del self._running[slot]
                if answer := self._answer(slot[0], future):
                    answers.append((slot, answer))
                else:
                    self._step(slot, [])
        return answers

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=0.3)

    def _slots(self) -> list[tuple[str, int]]:
        slots = [(address, thread) for address, threads in self._threads.items() for thread in range(threads)]
        return slots[: self._resources.jobs]

    def _step(self, slot: tuple[str, int], task: list[Task]) -> None:
        address, thread = slot
        with self._talking("was lost"):
            self._running[slot] = self._submit(address, Host.step, self._hosts[address], thread, task)

    def _submit(self, address: str, function: Callable[..., Any], *arguments: object) -> Any:
        return self._client.submit(function, *arguments, workers=[address], pure=False)

    def _answer(self, address: str, future: Any) -> Answer | None:
        with suppress(Exception):
            if address in self._threads:
                answer: Answer | None = future.result(timeout=_CONNECT_SECONDS)
                return answer
        self._threads.pop(address, None)
        return failure(f"the Dask worker {address} was lost", died=True)

    def _roll_call(self) -> None:
        """Drop the workers that are gone, and take on new ones."""
        with self._talking("was lost"):
            present = self._client.sync(self._client.scheduler.identity, n_workers=-1, callback_timeout=10)["workers"]
        self._threads = {address: count for address, count in self._threads.items() if address in present}
        for address in present.keys() - self._hosts.keys() - self._refused:
            if refusal := self._enlist(address, present):
                self._refused.add(address)
                self._on_refusal(f"{address} ({refusal})")
        self._called = time.monotonic()
        if self._threads:
            self._staffed = self._called
        elif present and present.keys() <= self._refused:
            raise RunError(
                f"no worker of {self._resources.scheduler} would give this machine's answers. "
                "Install the same svmcv and LIBSVM on the workers, on the same kind of system."
            )
        elif self._called - self._staffed > _WORKERLESS_SECONDS:
            raise RunError(
                f"the Dask scheduler at {self._resources.scheduler} has had no workers for "
                f"{_WORKERLESS_SECONDS} seconds. Start some with `dask worker`."
            )

    def _enlist(self, address: str, present: dict[str, Any]) -> str | None:
        """The reason, if the worker cannot be used."""
        worker = present[address]
        try:
            signature, memory = self._client.run(describe_host, workers=[address])[address]
            if signature != self._signature:
                return "it would draw other folds, or has another version of svmcv or LIBSVM"
            [data] = self._client.scatter([self._data], workers=[address], hash=False, timeout=_CONNECT_SECONDS)
            self._hosts[address] = self._submit(address, Host, data)
        except Exception as error:
            return f"svmcv does not run there: {error}"
        neighbours = sum(other["nthreads"] for other in present.values() if other["host"] == worker["host"])
        own_limit = (worker["memory_limit"] or 2 * memory) // 2 // worker["nthreads"]
        self._threads[address], self._budgets[address] = (
            worker["nthreads"],
            min(own_limit, memory // neighbours),
        )
        return None

    @contextmanager
    def _talking(self, trouble: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask raises a dozen kinds, some of them bare
            raise RunError(
                f"the Dask scheduler at {self._resources.scheduler} {trouble}. "
                "Check the address (tcp://HOST:8786), and that `dask scheduler` runs there."
            ) from error
