"""Where tasks run: the interface, and worker processes on this machine."""

from collections.abc import Callable, Hashable, Sequence
from multiprocessing.connection import wait
from typing import Protocol

from svmcv.engine.kernels import Kernels
from svmcv.engine.machine import Machine
from svmcv.engine.plan import Plan
from svmcv.engine.tasks import Answer, Task
from svmcv.engine.worker import Crew

TICK_SECONDS = 0.1


class Pool(Protocol):
    @property
    def cores(self) -> int: ...

    @property
    def machine(self) -> Machine:
        """What a plan may use."""

    def prepare(self, tasks: Sequence[Task], tick: Callable[[], None]) -> None:
        """Get ready for tasks that have one plan. No task is running."""

    def slots(self, plan: Plan) -> Sequence[Hashable]:
        """The places that each run one task at a time. They may change during a run."""

    def start(self, slot: Hashable, task: Task) -> None: ...

    def collect(self) -> list[tuple[Hashable, Answer]]:
        """The answers that arrive within a tick."""

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, kernels: Kernels, machine: Machine) -> None:
        self.machine, self.cores = machine, machine.cores
        self._kernels = kernels
        self._crew = Crew(kernels, fork=machine.can_share)
        self._busy: set[Hashable] = set()
        self._plan = Plan(0)

    def prepare(self, tasks: Sequence[Task], tick: Callable[[], None]) -> None:
        # Workers hold memory by the plan that they served, and pin the parent's pages as they were.
        plan = tasks[0].plan._replace(workers=0)
        if plan != self._plan or plan.shared or (plan.keep_distances and tasks[0].setting.scale):
            self.close()
        self._plan = plan
        if self.machine.can_share and self._kernels.prepare(tasks, self.cores, tick):
            self.close()

    def slots(self, plan: Plan) -> Sequence[Hashable]:
        return range(plan.workers)

    def start(self, slot: Hashable, task: Task) -> None:
        self._crew.start(slot, task)
        self._busy.add(slot)

    def collect(self) -> list[tuple[Hashable, Answer]]:
        ready = wait([self._crew[slot].connection for slot in self._busy], TICK_SECONDS)
        finished = [slot for slot in self._busy if self._crew[slot].connection in ready]
        self._busy.difference_update(finished)
        return [(slot, self._crew[slot].receive()) for slot in finished]

    def close(self) -> None:
        self._busy.clear()
        self._crew.kill()
