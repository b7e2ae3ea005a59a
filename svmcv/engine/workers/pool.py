"""Where tasks run: the interface, and worker processes on this machine."""

from collections.abc import Callable, Hashable, Sequence
from multiprocessing.connection import wait
from typing import Protocol

from svmcv.engine.tasks import Plan, Task
from svmcv.engine.workers.process import WorkerSlots
from svmcv.kernels.cache import KernelCache
from svmcv.learners.learner import Answer
from svmcv.settings import Machine

TICK_SECONDS = 0.1


class Pool(Protocol):
    @property
    def cores(self) -> int: ...

    @property
    def machine(self) -> Machine:
        """What a plan may use."""

    def prepare(self, tasks: Sequence[Task], tick: Callable[[], None]) -> None:
        """Get ready for these tasks' matrices, and wait until there is a slot. No task is running."""

    def slots(self, plan: Plan) -> Sequence[Hashable]:
        """The places that each run one task at a time. They may change during a run."""

    def start(self, slot: Hashable, task: Task) -> None: ...

    def collect(self) -> Sequence[tuple[Hashable, Answer | str]]:
        """The answers that arrive within a tick, and words of progress from tasks that go on."""

    def rest(self) -> None:
        """Stop whatever is running, and free the workers' memory. The pool can be used again."""

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, kernels: KernelCache, machine: Machine) -> None:
        self.machine, self.cores = machine, machine.cores
        self._kernels = kernels
        self._workers = WorkerSlots(kernels, "fork" if machine.can_share else "spawn")
        self._busy: set[Hashable] = set()
        self._plan = Plan(0)

    def prepare(self, tasks: Sequence[Task], tick: Callable[[], None]) -> None:
        plan = tasks[0].plan._replace(workers=0)
        keys = [key for task in tasks if (key := task.matrix_key)]
        ready = not self.machine.can_share or self._kernels.holds(keys, plan.keep_distances, shared=plan.shared > 0)
        # Workers hold memory by the plan that they served, and pin the parent's pages as they were.
        if plan != self._plan or not ready:
            self.close()
        self._plan = plan
        if not ready:
            self._kernels.prepare(keys, plan.keep_distances, self.cores, tick, shared=plan.shared > 0)

    def slots(self, plan: Plan) -> Sequence[Hashable]:
        return range(plan.workers)

    def start(self, slot: Hashable, task: Task) -> None:
        self._workers.start(slot, task)
        self._busy.add(slot)

    def collect(self) -> Sequence[tuple[Hashable, Answer | str]]:
        ready = wait([self._workers[slot].connection for slot in self._busy], TICK_SECONDS)
        messages = [
            (slot, self._workers[slot].receive()) for slot in self._busy if self._workers[slot].connection in ready
        ]
        self._busy.difference_update(slot for slot, message in messages if isinstance(message, Answer))
        return messages

    def rest(self) -> None:
        self.close()
        self._kernels.clear()

    def close(self) -> None:
        self._busy.clear()
        self._workers.kill()
