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
from typing import Any, NamedTuple

import dask.config
import distributed

from svmcv import __version__
from svmcv.data.dataset import Dataset
from svmcv.engine.tasks import Plan, Task
from svmcv.engine.workers.limits import default_memory
from svmcv.engine.workers.pool import TICK_SECONDS
from svmcv.engine.workers.process import WorkerSlots
from svmcv.errors import RunError
from svmcv.kernels.cache import KernelCache
from svmcv.learners.learner import Answer, failure
from svmcv.learners.libsvm.library import libsvm_version
from svmcv.learners.libsvm.rand import rand_signature
from svmcv.settings import Machine, Resources

_CONNECT_SECONDS = 3
_REPLY_SECONDS = 20
_WORKERLESS_SECONDS = 20
_SILENT_SECONDS = 12  # Dask's workers send a heartbeat at least every five
_UNREACHABLE = "cannot be reached. Check the address (tcp://HOST:8786), and that `dask scheduler` runs there."
_LOST = "was lost. Start it again; with --resume, a search keeps its finished cells."
_ROLL_CALL_SECONDS = 0.5
_SLOWEST_BYTES_A_SECOND = 1e6


def describe_host() -> tuple[object, int]:
    """What decides a machine's answers, and its default memory budget."""
    return (__version__, libsvm_version(), rand_signature()), default_memory()


class Host:
    """Lives on a Dask worker, with its one copy of the data."""

    def __init__(self, data: Dataset) -> None:
        self._workers = WorkerSlots(KernelCache(data), "spawn")
        weakref.finalize(self, self._workers.kill)
        multiprocessing.current_process().daemon = False  # a daemon may not start processes

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A retiring worker hands all that it holds to the others. Processes cannot move, so they get a blank."""
        return object, ()

    def step(self, thread: int, task: list[Task]) -> Answer | None:
        """Start the task, if there is one, and wait a moment for this thread's answer."""
        if task:
            self._workers.start(thread, task[0])
        worker = self._workers[thread]
        message = worker.receive() if worker.connection.poll(0.4) else None
        return message if isinstance(message, Answer) else None


class _Member(NamedTuple):
    """A Dask worker in use. One that restarts at the same address becomes a new member."""

    host: Any  # the future of its Host
    threads: int
    memory: int  # for each thread


class ClusterPool:
    def __init__(self, data: Dataset, resources: Resources, on_refusal: Callable[[str], None]) -> None:
        logging.disable()  # Dask, Tornado and asyncio each log tracebacks for what is reported here in a sentence
        self._data = data
        self._resources = resources
        self._on_refusal = on_refusal
        self._silent_seconds: float = dask.config.get("svmcv.silent-seconds", _SILENT_SECONDS)
        self._connect_seconds: float = dask.config.get("svmcv.connect-seconds", _CONNECT_SECONDS)
        self._signature = describe_host()[0]
        self._members: dict[str, _Member] = {}
        self._refused: dict[str, str] = {}
        self._heard: dict[str, tuple[float, float]] = {}  # each worker's latest heartbeat, and when it was first seen
        self._running: dict[Any, tuple[_Member, Any]] = {}
        self._planned_cores = 0
        self._last_roll_call = self._last_had_workers = time.monotonic()
        with self._talking(_UNREACHABLE):
            self._client = distributed.Client(resources.scheduler, timeout=self._connect_seconds)
        self._roll_call()
        self._await_members()

    @property
    def cores(self) -> int:
        return max(1, len(self._slots()))

    @property
    def machine(self) -> Machine:
        self._await_members()
        self._planned_cores, smallest = self.cores, min(member.memory for member in self._members.values())
        return Machine(self.cores, self._resources.memory or smallest * self.cores, can_share=False, is_local=False)

    def prepare(self, tasks: Sequence[Task], tick: Callable[[], None]) -> None:
        """Workers on other machines can share nothing, so it only waits for one."""
        self._await_members()

    def slots(self, plan: Plan) -> Sequence[Hashable]:
        # A worker that joins later brings its own memory, unless --memory is for the whole run.
        bounded = self._resources.memory or plan.workers < self._planned_cores
        return self._slots()[: plan.workers if bounded else None]

    def start(self, slot: Any, task: Task) -> None:
        self._step(slot, [task])

    def collect(self) -> Sequence[tuple[Hashable, Answer]]:
        futures = [future for _, future in self._running.values()]
        if futures:
            with suppress(TimeoutError, distributed.client.FutureCancelledError, distributed.CancelledError):
                distributed.wait(futures, TICK_SECONDS, return_when="FIRST_COMPLETED")
        else:
            time.sleep(TICK_SECONDS)
        if time.monotonic() - self._last_roll_call > _ROLL_CALL_SECONDS:
            self._roll_call()
        answers = []
        for slot, (member, future) in list(self._running.items()):
            if future.done() or self._members.get(slot[0]) is not member:
                del self._running[slot]
                if answer := self._answer(slot[0], member, future):
                    answers.append((slot, answer))
                else:
                    self._step(slot, [])
        return answers

    def rest(self) -> None:
        """Dask drops each Host with its processes, and the next roll call starts new ones."""
        self._running.clear()
        self._members.clear()
        self._last_had_workers = time.monotonic()

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=0.3)

    def _slots(self) -> list[tuple[str, int]]:
        slots = [(address, thread) for address, member in self._members.items() for thread in range(member.threads)]
        return sorted(slots, key=lambda slot: slot[1])[: self._resources.jobs]

    def _step(self, slot: tuple[str, int], task: list[Task]) -> None:
        address, thread = slot
        member = self._members[address]
        with self._talking(_LOST):
            self._running[slot] = member, self._submit(address, Host.step, member.host, thread, task)

    def _submit(self, address: str, function: Callable[..., Any], *arguments: object) -> Any:
        return self._client.submit(function, *arguments, workers=[address], pure=False)

    def _answer(self, address: str, member: _Member, future: Any) -> Answer | None:
        cause = ""
        if self._members.get(address) is member:
            try:
                answer: Answer | None = future.result(timeout=_REPLY_SECONDS)
                return answer
            except Exception as error:
                cause = f" ({error!r})" if future.status == "error" else ""
                del self._members[address]
        return failure(f"the Dask worker {address} was lost{cause}", died=True)

    def _await_members(self) -> None:
        while not self._members:
            time.sleep(_ROLL_CALL_SECONDS)
            self._roll_call()

    def _roll_call(self) -> None:
        """Drop the workers that are gone, and take on new ones."""
        scheduler = self._resources.scheduler
        with self._talking(_LOST):
            roll = self._client.sync(self._client.scheduler.identity, n_workers=-1, callback_timeout=_REPLY_SECONDS)
        present = self._responsive(roll["workers"])
        self._members = {address: member for address, member in self._members.items() if address in present}
        self._refused = {address: reason for address, reason in self._refused.items() if address in present}
        for address in sorted(present.keys() - self._members.keys() - self._refused.keys()):
            if reason := self._enlist(address, present):
                self._refused[address] = f"{address} ({reason})"
                self._on_refusal(self._refused[address])
        self._last_roll_call = time.monotonic()
        if self._members:
            self._last_had_workers = self._last_roll_call
        elif self._refused:
            raise RunError(
                f"no worker of {scheduler} would give this machine's answers. One is {min(self._refused.values())}. "
                "Install the same svmcv and LIBSVM on the workers, on the same kind of system."
            )
        elif self._last_roll_call - self._last_had_workers > _WORKERLESS_SECONDS:
            state = "only paused, closing or frozen workers" if roll["workers"] else "no workers"
            raise RunError(
                f"the Dask scheduler at {scheduler} has had {state} for {_WORKERLESS_SECONDS} seconds. "
                "Start some with `dask worker`."
            )

    def _responsive(self, workers: dict[str, Any]) -> dict[str, Any]:
        """The workers that would start a task. A retiring, paused or frozen one would keep it waiting for ever."""
        now = time.monotonic()
        before = self._heard
        self._heard = {}
        for address, worker in workers.items():
            beat, since = before.get(address, (None, now))
            self._heard[address] = worker["last_seen"], since if beat == worker["last_seen"] else now
        return {
            address: worker
            for address, worker in workers.items()
            if worker["status"] == "running" and now - self._heard[address][1] < self._silent_seconds
        }

    def _enlist(self, address: str, present: dict[str, Any]) -> str | None:
        """The reason, if the worker is refused."""
        worker = present[address]
        try:
            signature, memory = self._ask(self._client.run, describe_host, workers=[address])[address]
            if signature != self._signature:
                return "it would draw other folds, or has another version of svmcv or LIBSVM"
            [data] = self._ask(
                self._client.scatter, [self._data], workers=[address], hash=False, timeout=self._connect_seconds
            )
            host = self._submit(address, Host, data)
        except OSError:  # it is leaving or still starting, and the next roll call tells which
            return None
        except Exception as error:
            return f"svmcv does not run there: {error}"
        neighbours = sum(other["nthreads"] for other in present.values() if other["host"] == worker["host"])
        own_limit = (worker["memory_limit"] or 2 * memory) // 2 // worker["nthreads"]
        self._members[address] = _Member(host, worker["nthreads"], min(own_limit, memory // neighbours))
        return None

    def _ask(self, method: Callable[..., Any], *arguments: object, **options: object) -> Any:
        """Call a method of the client that waits for a worker, and give up if the worker is frozen."""
        patience = self._silent_seconds + self._data.nbytes / _SLOWEST_BYTES_A_SECOND
        return self._client.sync(lambda: method(*arguments, **options), callback_timeout=patience)

    @contextmanager
    def _talking(self, trouble: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask raises a dozen kinds, some of them bare
            raise RunError(f"the Dask scheduler at {self._resources.scheduler} {trouble}") from error
