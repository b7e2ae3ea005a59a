"""The one evaluation path: settings and partitions in, predictions out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from svmcv.data.dataset import Dataset, Ints
from svmcv.data.partition import Partition
from svmcv.engine.outcome import Outcome, Trial
from svmcv.engine.plan.choice import (
    Cutting,
    choose_cutting,
    choose_engine,
    fast_obstacle,
    native_obstacle,
    pairs_pay,
    reported_engine,
)
from svmcv.engine.plan.memory import Load, memory_for_matrix, own_seconds, require_room, solve_seconds
from svmcv.engine.preparation import Preparation
from svmcv.engine.runner import OutOfTime, Runner
from svmcv.engine.tasks import Task
from svmcv.errors import UsageError
from svmcv.learners.fast.scope import is_slower
from svmcv.learners.learner import Answer, Details, Mode
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.learners.solvers import load_fast_solver, load_solver
from svmcv.progress import Progress
from svmcv.recipe.recipe import FittedRecipe
from svmcv.settings import EngineName, Machine, Resources

# The parent's records of a batch's tasks then stay within a few megabytes.
_BATCH_TASKS = 10_000
# On a kernel column that takes fewer nanoseconds, waking OpenMP's threads costs more than they save.
_THREADED_COLUMN = 2e5
_LONG_SECONDS, _LONG_GRID_SECONDS = 5.0, 0.5

Tasks = dict[int, list[Task]]  # by trial
Answers = Iterator[tuple[int, Task, Answer]]  # each with its trial, and the task or the part of one that it answers


class Batch(NamedTuple):
    """Trials to evaluate together."""

    trials: Sequence[Trial]
    details: Details = Details()
    in_search: bool = False  # they are cells, and more may follow on the same rows
    is_auxiliary: bool = False  # they are refits or shuffles, which neither obey --engine native nor name the engine
    urgent: Sequence[int] = ()  # the trials that are likely to win, which run first; `Engine.hurry` names others
    deadline: float | None = None  # by time.monotonic; then OutOfTime is raised


class Shortfall(NamedTuple):
    """A long run that lacks the memory for its kernel matrix."""

    rows: int
    needed: int  # the limit that would do
    can_screen: bool


class Engine:
    """Runs trials on its workers. Close it to end them."""

    def __init__(
        self,
        data: Dataset,
        resources: Resources,
        machine: Machine,
        progress: Progress,
        on_shortfall: Callable[[Shortfall], None] = lambda _: None,
        on_compiling: Callable[[], None] = lambda: None,
    ) -> None:
        self.used = EngineName.NATIVE
        self.shortfall: Shortfall | None = None  # the first
        self.runner = Runner(data, resources, machine, progress)
        self._data = data
        self._resources = resources
        self._progress = progress
        self._on_shortfall = on_shortfall
        self._on_compiling = on_compiling
        self._preparation = Preparation(data)
        self._urgent: Sequence[int] = ()
        self._open = set[int]()  # the trials that still need answers

    def close(self) -> None:
        self.runner.pool.close()

    def evaluate(self, batch: Batch) -> Iterator[tuple[int, Outcome]]:
        """A trial's number and its outcome, each time that some of its folds have finished."""
        for learner in {type(trial.setting.learner): trial.setting.learner for trial in batch.trials}.values():
            load_solver(learner)
        self.runner.deadline, self._urgent = batch.deadline, batch.urgent
        try:
            for tasks in self._portions(batch):
                yield from self._outcomes(batch, tasks)
        except OutOfTime:
            self.runner.pool.rest()
            raise
        finally:
            self.runner.deadline, self._progress.weighed = None, None

    def hurry(self, numbers: Sequence[int]) -> None:
        """From now on, run these trials of the current batch first."""
        self._urgent = numbers

    def fit(self, setting: Setting, rows: Ints, seed: int) -> tuple[FittedRecipe, Answer]:
        """Train on these rows, which ascend."""
        load_solver(setting.learner)
        batch = Batch([Trial(setting, [Partition.untested(rows, seed)], self._data.labels)], is_auxiliary=True)
        task = self._tasks(batch.trials[0], batch)[0]._replace(mode=Mode.FIT)
        column = self.runner.measure([task], Cutting()).own_cost * len(self._data)
        column *= 2 / len(self._data.classes) if setting.learner.classifies else 1
        threads = self.runner.pool.cores if not self._resources.scheduler and column > _THREADED_COLUMN else 1
        [(_, _, answer)] = self._answers(batch, {0: [task._replace(threads=threads)]})
        fits = tuple(fit._replace(support=rows[fit.support]) if task.subset else fit for fit in answer.fits)
        return task.recipe, answer._replace(fits=fits)

    def _requested(self, batch: Batch) -> EngineName:
        return EngineName.AUTO if batch.is_auxiliary else self._resources.engine

    def _portions(self, batch: Batch) -> Iterator[Tasks]:
        """The batch's tasks, a limited number at a time. Trials with one kernel stay together, to share its matrix."""
        self._preparation.forget()
        tasks, count = dict[int, list[Task]](), 0
        for number, trial in sorted(
            enumerate(batch.trials), key=lambda item: item[1].setting.learner.kernel_function or ()
        ):
            tasks[number] = self._tasks(trial, batch)
            count += len(tasks[number])
            if count >= _BATCH_TASKS:
                yield tasks
                tasks, count = {}, 0
        if tasks:
            yield tasks

    def _tasks(self, trial: Trial, batch: Batch) -> list[Task]:
        learner = trial.setting.learner
        requested = self._requested(batch)
        tasks = []
        limit = None if batch.is_auxiliary and not batch.in_search else self._resources.cell_timeout
        for repeat, partition in enumerate(trial.partitions):
            own, layout, subset = self._preparation.rows_of(partition, by_class=learner.classifies)
            labels = trial.labels[subset.rows] if subset else trial.labels
            for recipe, folds in self._preparation.folds_by_recipe(
                trial.setting.recipe, partition, trial.labels
            ).items():
                task = Task(
                    learner,
                    recipe,
                    own,
                    folds,
                    layout,
                    labels,
                    Mode.FOLDS,
                    batch.details,
                    limit,
                    subset=subset,
                    repeat=repeat,
                )
                engine = choose_engine(requested, native_obstacle(task, requested))
                tasks.append(task._replace(mode=Mode.NATIVE) if engine is EngineName.NATIVE else task)
        return tasks

    def _outcomes(self, batch: Batch, tasks: Tasks) -> Iterator[tuple[int, Outcome]]:
        outcomes = {number: Outcome(batch.trials[number], own[0].time_limit) for number, own in tasks.items()}
        self._open = set(outcomes)
        for number, task, answer in self._answers(batch, tasks):
            if outcome := outcomes.get(number):
                before = outcome.share_done
                outcome.add(task, answer)
                self._progress.advance(outcome.share_done - before)
                if outcome.is_finished:
                    del outcomes[number]
                    self._open.remove(number)
                yield number, outcome

    def _answers(self, batch: Batch, by_trial: Tasks) -> Answers:
        """From whichever engine suits these tasks and the memory."""
        if fast := {number: own for number, own in by_trial.items() if self._goes_fast(own[0])}:
            others = {number: own for number, own in by_trial.items() if number not in fast}
            return chain(self._by_fast_solver(batch, fast), self._later(batch, others))
        requested = self._requested(batch)
        tasks = [task for own in by_trial.values() for task in own]
        cutting = choose_cutting(requested, self.runner.pool.cores, in_search=batch.in_search)
        load = self.runner.measure(tasks, cutting, in_search=batch.in_search, pilot=not batch.in_search)
        # A short grid is over sooner in the plain order, which builds each matrix once.
        if batch.urgent and (batch.deadline or solve_seconds(load) > _LONG_GRID_SECONDS):
            load = load._replace(winner_first=True)
        needed = memory_for_matrix(load, self.runner.pool.machine)
        if needed is not None:
            users = {n: own for n, own in by_trial.items() if own[0].matrix_key}
            if pairs_pay([task for own in users.values() for task in own], load, requested):
                return self._pair_by_pair(batch, users, {n: own for n, own in by_trial.items() if n not in users})
            self._note_shortfall(tasks[0], load, needed)
        return self._queued(batch, by_trial, load, cutting)

    def _queued(self, batch: Batch, by_trial: Tasks, load: Load, cutting: Cutting) -> Answers:
        owners = [number for number, own in by_trial.items() for _ in own]
        places: dict[int, list[int]] = {}
        for place, number in enumerate(owners):
            places.setdefault(number, []).append(place)
        queue = self.runner.line_up([task for own in by_trial.values() for task in own], load, cutting)
        if batch.in_search:
            before = self._progress.done
            self._progress.weighed = lambda: before + len(by_trial) * queue.share_done()

        def hurry() -> None:
            if load.winner_first:
                queue.hurry(place for number in self._urgent for place in places.get(number, ()))

        hurry()
        for piece, answer in self.runner.run(queue):
            number = owners[piece.number]
            # A search that cuts a slow cell into its folds still counts as native, so that -j does not show.
            if (by_trial[number][0] if batch.in_search else piece.task).mode is Mode.FOLDS:
                self._note_engine(batch, EngineName.FOLDS)
            yield number, piece.task, answer
            if number not in self._open:
                queue.drop(places[number])
                hurry()

    def _pair_by_pair(self, batch: Batch, svms: Tasks, others: Tasks) -> Answers:
        from svmcv.engine.pairs import solve_in_pairs

        self._note_engine(batch, EngineName.PAIRS)
        yield from self._kernel_by_kernel(batch, svms, solve_in_pairs, together=True)
        yield from self._later(batch, others)

    def _later(self, batch: Batch, by_trial: Tasks) -> Answers:
        """They are planned only when their turn has come."""
        if by_trial:
            yield from self._answers(batch, by_trial)

    def _goes_fast(self, task: Task) -> bool:
        obstacle = fast_obstacle(task)
        if self._resources.engine is not EngineName.SCREENED:
            classes = len(self._data.classes) if task.learner.classifies else 2
            return self._resources.fast and not obstacle and not is_slower(len(task.partition.order), classes)
        if obstacle and isinstance(task.learner, Svm):
            raise UsageError(f"--engine screened cannot solve {obstacle}. With --fast, LIBSVM solves what it cannot.")
        return not obstacle

    def _by_fast_solver(self, batch: Batch, by_trial: Tasks) -> Answers:
        from svmcv.engine.plan.fast import LadderQueue

        load_fast_solver(self._on_compiling)
        self._note_engine(batch, EngineName.SCREENED)
        owners = [number for number, own in by_trial.items() for _ in own]
        tasks = [
            task if task.mode is Mode.FIT else task._replace(mode=Mode.FOLDS)
            for own in by_trial.values()
            for task in own
        ]
        load, machine = self.runner.measure(tasks, Cutting()), self.runner.pool.machine
        require_room(load, machine)
        urgent = (place for number in self._urgent for place, owner in enumerate(owners) if owner == number)
        queue = LadderQueue(tasks, load, machine, urgent, cheap_first=batch.deadline is not None)
        for piece, answer in self.runner.run(queue):
            yield owners[piece.number], piece.task, answer

    def _kernel_by_kernel(
        self,
        batch: Batch,
        by_trial: Tasks,
        solve: Callable[[Sequence[Task], Runner], Iterator[Answer]],
        *,
        together: bool,
    ) -> Answers:
        """The urgent trials first. `solve` takes those of one kernel `together`, or else each alone."""
        waiting = dict(by_trial)
        while waiting:
            candidates = [number for number in self._urgent if number in waiting] or list(waiting)
            kernel = waiting[candidates[0]][0].learner.kernel_function
            group = (
                [n for n in candidates if waiting[n][0].learner.kernel_function == kernel]
                if together
                else candidates[:1]
            )
            owners, tasks = zip(
                *((number, task) for number in dict.fromkeys(group) for task in waiting.pop(number)), strict=True
            )
            yield from zip(owners, tasks, solve(tasks, self.runner), strict=True)

    def _note_engine(self, batch: Batch, engine: EngineName) -> None:
        if not batch.is_auxiliary:
            self.used = reported_engine(self.used, engine)

    def _note_shortfall(self, task: Task, load: Load, needed: int) -> None:
        if self.shortfall is None and own_seconds(load) > _LONG_SECONDS:
            self.shortfall = Shortfall(load.rows, needed, not fast_obstacle(task))
            self._on_shortfall(self.shortfall)
