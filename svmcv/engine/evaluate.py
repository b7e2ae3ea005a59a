"""The one evaluation path: settings and partitions in, predictions out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import Dataset
from svmcv.dataset.splits import Partition, partition
from svmcv.engine.kernels import Kernels
from svmcv.engine.machine import Machine
from svmcv.engine.outcome import Outcome
from svmcv.engine.plan import Load, Plan, build_seconds, make_plan, require_room, solve_seconds
from svmcv.engine.pool import LocalPool, Pool
from svmcv.engine.schedule import Dispatcher
from svmcv.engine.tasks import Answer, Mode, Status, Task
from svmcv.engine.workload import Workload, measured_support, pilot_task
from svmcv.errors import UsageError
from svmcv.native.library import libsvm
from svmcv.progress import Progress
from svmcv.settings import EngineName, Resources, Setting

# A native call keeps one core busy. Beside idle cores it gives way to the folds engine if it is expected
# to take this long, or turns out to.
_SLOW_SECONDS = 0.5
_PATIENCE_SECONDS = 2.0
# The parent's records of a batch's tasks then stay within a few megabytes.
_BATCH_TASKS = 10_000
# On a kernel column that takes fewer nanoseconds, waking OpenMP's threads costs more than they save.
_THREADED_COLUMN = 2e5


class Trial(NamedTuple):
    setting: Setting
    partitions: Sequence[Partition]


class Engine:
    """Close it to end its workers. `searching` says that batch follows batch on the same rows."""

    def __init__(
        self, data: Dataset, resources: Resources, machine: Machine, progress: Progress, *, searching: bool
    ) -> None:
        libsvm()  # if it cannot be loaded, say so here and not in each worker
        self.used = EngineName.NATIVE
        self.deaths: list[tuple[Setting, str]] = []
        self.refused_workers: list[str] = []
        self.unfinished: dict[int, Outcome] = {}
        self._resources, self._progress, self._searching = resources, progress, searching
        kernels = Kernels(data)
        self._workload = Workload(kernels, searching)
        self._pool: Pool = LocalPool(kernels, machine)
        if resources.scheduler:
            from svmcv.engine.cluster import ClusterPool

            self._pool = ClusterPool(data, resources, self.refused_workers.append)
        self._dispatcher = Dispatcher(
            self._pool, progress.advance, lambda task, reason: self.deaths.append((task.setting, reason))
        )

    def close(self) -> None:
        self._pool.close()

    def evaluate(
        self, trials: Sequence[Trial], positive: float | None, *, refit: bool = False
    ) -> Iterator[tuple[int, Outcome]]:
        """Each trial's number and outcome, as it finishes. `positive` asks for decision values.

        A `refit` scores a search's winner: it is no cell, so it has no time limit and no say in the engine.
        """
        if not trials:
            return
        tasks_each = sum(each.folds if trials[0].setting.scale else 1 for each in trials[0].partitions)
        size = max(_BATCH_TASKS // tasks_each, 1) if self._searching else len(trials)
        order = sorted(range(len(trials)), key=lambda number: trials[number].setting.gamma)
        for first in range(0, len(order), size):
            batch = order[first : first + size]
            for number, outcome in self._evaluate([trials[number] for number in batch], positive, refit):
                yield batch[number], outcome

    def _evaluate(self, trials: Sequence[Trial], positive: float | None, refit: bool) -> Iterator[tuple[int, Outcome]]:
        limit = None if refit else self._resources.cell_timeout
        wholes = [
            (number, Task(setting, each, range(each.folds), Mode.FOLDS, positive, limit))
            for number, (setting, partitions) in enumerate(trials)
            for each in partitions
        ]
        engine = EngineName.AUTO if refit else self._resources.engine
        if engine is EngineName.AUTO and len(wholes) < self._pool.cores:
            load = self._workload.load([task for _, task in wholes])
            if solve_seconds(load) / len(wholes) > _SLOW_SECONDS * (20 if self._searching else 1):
                engine = EngineName.FOLDS
            elif len(trials) == 1 and not (self._searching or limit or _obstacle(wholes[0][1], engine)):
                hasty = [(number, task._replace(time_limit=_PATIENCE_SECONDS)) for number, task in wholes]
                done = self._progress.done
                [(number, outcome)] = self._run(trials, hasty, engine, None)
                if outcome.status is not Status.TIMEOUT:
                    yield number, outcome
                    return
                engine, self._progress.done = EngineName.FOLDS, done
        if not refit and (engine is EngineName.FOLDS or any(_obstacle(task, engine) for _, task in wholes)):
            self.used = EngineName.FOLDS
        yield from self._run(trials, wholes, engine, limit)

    def fit(self, setting: Setting, rows: int, seed: int) -> Answer:
        """Train on all rows."""
        task = Task(setting, partition(np.arange(rows), [0], seed), range(1), Mode.FIT)
        column = self._workload.load([task]).own_cost * rows * 2 / self._workload.classes(setting)
        threads = self._pool.machine.cores if not self._resources.scheduler and column > _THREADED_COLUMN else 1
        return self._answer(task._replace(plan=self._plan([task]), threads=threads))

    def _run(
        self, trials: Sequence[Trial], wholes: list[tuple[int, Task]], engine: EngineName, limit: float | None
    ) -> Iterator[tuple[int, Outcome]]:
        # A search has cells enough to balance the cores; other trials differ too much in cost.
        pieces = -(-4 * self._pool.cores // (len(wholes) if self._searching else 1))
        owners, tasks = zip(*((n, piece) for n, task in wholes for piece in _cut(task, engine, pieces)), strict=True)
        plan, counts = self._plan(tasks), np.bincount(owners).tolist()
        self.unfinished = {n: Outcome(trial.partitions, counts[n]) for n, trial in enumerate(trials)}
        planned = [task._replace(plan=plan) for task in tasks]
        for index, answer in self._dispatcher.run(planned, lambda index: owners[index] in self.unfinished):
            number = owners[index]
            if outcome := self.unfinished.get(number):
                before = outcome.tasks_left
                outcome.add(tasks[index], answer, limit)
                self._progress.advance((before - outcome.tasks_left) / counts[number])
                if not outcome.tasks_left:
                    yield number, self.unfinished.pop(number)

    def _answer(self, task: Task) -> Answer:
        [(_, answer)] = self._dispatcher.run([task], lambda _: True)
        return answer

    def _plan(self, tasks: Sequence[Task]) -> Plan:
        load, machine = self._workload.load(tasks), self._pool.machine
        require_room(load, machine)
        if not self._searching and build_seconds(load) > 0.3 and _hangs_on_support(load, machine):
            pilot = pilot_task(tasks[0])
            if solution := self._answer(pilot._replace(plan=self._plan([pilot]))).solution:
                load = load._replace(support=measured_support(pilot, solution))
        plan, wish = make_plan(load, machine), self._resources.cache_mb
        return plan._replace(cache_mb=min(plan.cache_mb, wish)) if wish else plan


def _hangs_on_support(load: Load, machine: Machine) -> bool:
    """Whether the choice of a matrix depends on how much of it the solver reads."""
    sparse, full = (make_plan(load._replace(support=share), machine) for share in (0.01, 1.0))
    return sparse.precompute != full.precompute


def _obstacle(task: Task, engine: EngineName) -> str | None:
    """What keeps svm_cross_validation from running this task."""
    setting = task.setting
    obstacles = {
        "--scale": setting.scale,
        "--balanced": setting.balanced,
        "--metric auc": task.positive is not None,
        f"the model {setting.rival}": setting.rival,
        "--holdout, --groups, --no-shuffle or so many folds": not task.partition.by_libsvm,
        "leave-one-out": task.partition.leaves_one_out and engine is not EngineName.NATIVE,
    }
    return next((name for name, applies in obstacles.items() if applies), None)


def _cut(task: Task, engine: EngineName, pieces: int) -> list[Task]:
    obstacle = _obstacle(task, engine)
    if obstacle and engine is EngineName.NATIVE:
        raise UsageError(f"--engine native cannot be combined with {obstacle}. Leave out --engine.")
    if not obstacle and engine is not EngineName.FOLDS:
        return [task._replace(mode=Mode.NATIVE)]
    folds = len(task.folds)
    pieces = folds if task.setting.scale or folds <= 2 * pieces else pieces
    return [task._replace(folds=task.folds[piece::pieces]) for piece in range(pieces)]
