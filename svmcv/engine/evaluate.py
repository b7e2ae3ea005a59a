"""The one evaluation path: settings and partitions in, predictions out."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.partition import Partition
from svmcv.engine.outcome import Outcome, Trial
from svmcv.engine.plan.choice import Cutting, choose_cutting, choose_engine, native_obstacle
from svmcv.engine.plan.memory import make_plan, require_room, solve_seconds
from svmcv.engine.plan.order import Piece, Queue
from svmcv.engine.plan.pilot import measured_support, needs_pilot, pilot_task
from svmcv.engine.plan.workload import measure_load
from svmcv.engine.preparation import Preparation
from svmcv.engine.tasks import Task
from svmcv.engine.workers.dispatch import run_queue
from svmcv.engine.workers.pool import LocalPool, Pool
from svmcv.kernels.cache import KernelCache, Layout
from svmcv.learners.learner import Answer, Details, Mode
from svmcv.learners.setting import Setting
from svmcv.progress import Progress
from svmcv.recipe.recipe import FittedRecipe
from svmcv.settings import EngineName, Machine, Resources

# The parent's records of a batch's tasks then stay within a few megabytes.
_BATCH_TASKS = 10_000
# On a kernel column that takes fewer nanoseconds, waking OpenMP's threads costs more than they save.
_THREADED_COLUMN = 2e5


class Batch(NamedTuple):
    """Trials to evaluate together."""

    trials: Sequence[Trial]
    details: Details = Details()
    in_search: bool = False  # they are cells, and more may follow on the same rows
    is_refit: bool = False  # they score a winner again, so --cell-timeout and --engine native are not for them


class Engine:
    """Runs trials on its workers. Close it to end them."""

    def __init__(self, data: Dataset, resources: Resources, machine: Machine, progress: Progress) -> None:
        self.used = EngineName.NATIVE
        self.deaths: list[tuple[str, str]] = []  # the learner, and how its worker was lost
        self.refused_workers: list[str] = []
        self.unfinished: dict[int, Outcome] = {}  # by trial, after an interrupt
        self._resources, self._progress = resources, progress
        self._kernels, self._preparation = KernelCache(data), Preparation(data)
        self._pool: Pool = LocalPool(self._kernels, machine)
        if resources.scheduler:
            from svmcv.engine.workers.cluster import ClusterPool

            self._pool = ClusterPool(data, resources, self.refused_workers.append)

    def close(self) -> None:
        self._pool.close()

    def evaluate(self, batch: Batch, urgent: deque[int] | None = None) -> Iterator[tuple[int, Outcome]]:
        """Each trial's number and outcome, as it finishes.

        The caller may add trials' numbers to `urgent` at any time, to have them run before the others.
        """
        for learner in {type(trial.setting.learner): trial.setting.learner for trial in batch.trials}.values():
            learner.load()
        self._preparation.forget()
        tasks: dict[int, list[Task]] = {}
        count = 0
        # Trials with one kernel are kept together, so that no part of a large batch builds another part's matrix.
        for number, trial in sorted(enumerate(batch.trials), key=lambda item: _kernel_of(item[1])):
            tasks[number] = self._tasks(trial, batch)
            count += len(tasks[number])
            if count >= _BATCH_TASKS:
                yield from self._run(batch, tasks, urgent)
                tasks, count = {}, 0
        if tasks:
            yield from self._run(batch, tasks, urgent)

    def fit(self, setting: Setting, seed: int) -> tuple[FittedRecipe, Answer]:
        """Train on all rows."""
        setting.learner.load()
        data = self._kernels.data
        partition = Partition.untested(np.arange(len(data)), seed)
        [recipe] = self._preparation.folds_by_recipe(setting.recipe, partition)
        layout = Layout(partition.key, partition.order, setting.learner.classifies)
        task = Task(setting.learner, recipe, partition, range(1), layout, Mode.FIT)
        load = measure_load([task], self._kernels.features(FittedRecipe()), cuttable=False, in_search=False)
        column = load.own_cost * len(data) * (2 / len(data.classes) if setting.learner.classifies else 1)
        threads = self._pool.cores if not self._resources.scheduler and column > _THREADED_COLUMN else 1
        return recipe, self._answer(task._replace(threads=threads))

    def _requested(self, batch: Batch) -> EngineName:
        return EngineName.AUTO if batch.is_refit else self._resources.engine

    def _tasks(self, trial: Trial, batch: Batch) -> list[Task]:
        learner, tasks = trial.setting.learner, []
        limit = None if batch.is_refit else self._resources.cell_timeout
        for partition in trial.partitions:
            layout = Layout(partition.key, partition.order, learner.classifies)
            for recipe, folds in self._preparation.folds_by_recipe(trial.setting.recipe, partition).items():
                task = Task(learner, recipe, partition, folds, layout, Mode.FOLDS, batch.details, limit)
                engine = choose_engine(self._requested(batch), native_obstacle(task, self._requested(batch)))
                if engine is not EngineName.NATIVE and not batch.is_refit:
                    self.used = engine
                tasks.append(task._replace(mode=Mode.NATIVE) if engine is EngineName.NATIVE else task)
        return tasks

    def _run(
        self, batch: Batch, by_trial: dict[int, list[Task]], urgent: deque[int] | None
    ) -> Iterator[tuple[int, Outcome]]:
        tasks, owners, places = list[Task](), list[int](), dict[int, range]()
        for number, own in by_trial.items():
            places[number] = range(len(tasks), len(tasks) + len(own))
            tasks += own
            owners += [number] * len(own)
        cutting = choose_cutting(self._requested(batch), self._pool.cores, in_search=batch.in_search)
        queue = self._queue(tasks, cutting, in_search=batch.in_search)
        self.unfinished = {n: Outcome(batch.trials[n].partitions, own[0].time_limit) for n, own in by_trial.items()}

        def hurry() -> None:
            if urgent:
                queue.hurry([place for number in urgent for place in places.get(number, ())])
                urgent.clear()

        hurry()
        for piece, answer in self._answers(queue):
            number = owners[piece.number]
            if not (outcome := self.unfinished.get(number)):
                continue
            if piece.task.mode is Mode.FOLDS and not (batch.in_search or batch.is_refit):
                self.used = EngineName.FOLDS
            before = outcome.share_done
            outcome.add(piece.task, answer)
            self._progress.advance(outcome.share_done - before)
            if not outcome.verdict.ok:
                queue.drop(places[number])
            if outcome.share_done == 1:
                yield number, self.unfinished.pop(number)
                hurry()

    def _answer(self, task: Task) -> Answer:
        [(_, answer)] = self._answers(self._queue([task], Cutting(), in_search=False))
        return answer

    def _answers(self, queue: Queue) -> Iterator[tuple[Piece, Answer]]:
        def on_death(task: Task, reason: str) -> None:
            self.deaths.append((task.learner.describe(), reason))

        return run_queue(self._pool, queue, self._progress, on_death)

    def _queue(self, tasks: Sequence[Task], cutting: Cutting, *, in_search: bool) -> Queue:
        """Plan these tasks' memory, and line them up."""
        cuttable = cutting != Cutting() or tasks[0].mode is not Mode.NATIVE
        load = measure_load(tasks, self._kernels.features(FittedRecipe()), cuttable=cuttable, in_search=in_search)
        machine = self._pool.machine
        require_room(load, machine)
        typical = solve_seconds(load) / len(tasks)
        if not in_search and needs_pilot(load, machine):
            pilot = pilot_task(next(task for task in tasks if task.matrix_key))
            for fit in self._answer(pilot).fits:
                load = load._replace(support=measured_support(pilot, fit.solution))
        plan, cap = make_plan(load, machine), self._resources.cache_mb
        plan = plan._replace(cache_mb=min(plan.cache_mb, cap)) if cap else plan
        return Queue([task._replace(plan=plan) for task in tasks], cutting, typical)


def _kernel_of(trial: Trial) -> tuple[float, ...]:
    return trial.setting.learner.kernel_function or ()
