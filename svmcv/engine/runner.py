"""Runs tasks on the workers, under a memory plan and within a deadline."""

import time
from collections.abc import Iterator, Sequence

from svmcv.data.dataset import Dataset
from svmcv.engine.plan.choice import Cutting
from svmcv.engine.plan.memory import Load, make_plan, require_room, solve_seconds
from svmcv.engine.plan.order import CuttingQueue, Piece
from svmcv.engine.plan.pilot import measured_support, needs_pilot, pilot_task
from svmcv.engine.plan.workload import TYPICAL_SUPPORT, measure_load
from svmcv.engine.tasks import Task
from svmcv.engine.workers.dispatch import TaskQueue, run_queue
from svmcv.engine.workers.pool import LocalPool, Pool
from svmcv.kernels.cache import KernelCache
from svmcv.learners.learner import Answer, Mode
from svmcv.learners.solvers import load_solver
from svmcv.progress import Progress
from svmcv.settings import Machine, Resources


class OutOfTime(Exception):
    """The deadline has passed."""


class Runner:
    def __init__(self, data: Dataset, resources: Resources, machine: Machine, progress: Progress) -> None:
        self.kernels = KernelCache(data)
        self.local = machine
        self.progress = progress
        self.deadline: float | None = None  # by time.monotonic
        self.deaths: list[tuple[str, str]] = []  # the learner, and how its worker was lost
        self.refused_workers: list[str] = []
        self._cache_cap = resources.cache_mb
        self.pool: Pool = LocalPool(self.kernels, machine)
        if resources.scheduler:
            from svmcv.engine.workers.cluster import ClusterPool

            self.pool = ClusterPool(data, resources, self.refused_workers.append)

    def tick(self) -> None:
        """Update the progress and watch the deadline. Call it often during any long work."""
        self.progress.advance()
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise OutOfTime

    def measure(self, tasks: Sequence[Task], cutting: Cutting, *, in_search: bool = False, pilot: bool = False) -> Load:
        """What the tasks ask for. With `pilot`, a training on a sample may show how much of the matrix is read."""
        cuttable = cutting != Cutting() or tasks[0].mode is not Mode.NATIVE
        load = measure_load(tasks, self.kernels, cuttable=cuttable, in_search=in_search)
        if not (pilot and needs_pilot(load, self.pool.machine)):
            return load
        require_room(load, self.pool.machine)
        trial = pilot_task(next(task for task in tasks if task.matrix_key))
        [(_, answer)] = self.run(self.line_up([trial]))
        return load._replace(support=measured_support(trial, answer.fits[0].solution)) if answer.fits else load

    def line_up(self, tasks: Sequence[Task], load: Load | None = None, cutting: Cutting | None = None) -> CuttingQueue:
        """Plan these tasks' memory, and put them in order."""
        cutting = cutting or Cutting()
        load = load or self.measure(tasks, cutting)
        require_room(load, self.pool.machine)
        for learner in {type(task.learner): task.learner for task in tasks}.values():
            load_solver(learner)  # only now, since a library takes memory that a refused run may lack
        plan = make_plan(load, self.pool.machine)
        plan = plan._replace(cache_mb=min(plan.cache_mb, self._cache_cap)) if self._cache_cap else plan
        typical = solve_seconds(load._replace(support=max(load.support, TYPICAL_SUPPORT))) / len(tasks)
        return CuttingQueue([task._replace(plan=plan) for task in tasks], cutting, typical)

    def run(self, queue: TaskQueue) -> Iterator[tuple[Piece, Answer]]:
        def on_death(task: Task, reason: str) -> None:
            self.deaths.append((task.learner.describe(), reason))

        return run_queue(self.pool, queue, self.tick, self.progress, on_death)
