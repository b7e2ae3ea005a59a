"""The one evaluation path: settings and partitions in, predictions out."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from svmcv.data.dataset import Dataset, Ints
from svmcv.data.partition import Partition
from svmcv.engine.outcome import Outcome, Trial
from svmcv.engine.plan import choice
from svmcv.engine.plan.choice import Cutting
from svmcv.engine.plan.memory import Load, expected_seconds, memory_for_matrix, require_room, solve_seconds
from svmcv.engine.preparation import Preparation
from svmcv.engine.runner import OutOfTime, Runner
from svmcv.engine.tasks import Task
from svmcv.learners.learner import Answer, Details, Learner, Mode
from svmcv.learners.setting import Setting
from svmcv.learners.solvers import load_fast_solver
from svmcv.progress import Progress
from svmcv.recipe.recipe import FittedRecipe
from svmcv.settings import EngineName, Machine, Resources

# The parent's records of a batch's tasks then stay within a few megabytes.
_BATCH_TASKS = 10_000
# On a kernel column that takes fewer nanoseconds, waking OpenMP's threads costs more than they save.
_THREADED_COLUMN = 2e5
_LONG_SECONDS, _LONG_GRID_SECONDS = 10.0, 2.0  # of one core, as the plan expects them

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


class LongRun(NamedTuple):
    """What would shorten a run that LIBSVM will take long over."""

    rows: int
    memory: int | None  # the limit at which its kernel matrix would fit, if it does not now
    can_go_fast: bool


class Engine:
    """Runs trials on its workers. Close it to end them."""

    def __init__(
        self,
        data: Dataset,
        resources: Resources,
        machine: Machine,
        progress: Progress,
        on_long_run: Callable[[LongRun], None] = lambda _: None,
        on_compiling: Callable[[], None] = lambda: None,
    ) -> None:
        self.used = EngineName.NATIVE
        self.runner = Runner(data, resources, machine, progress)
        self._data = data
        self._resources = resources
        self._progress = progress
        self._on_long_run: Callable[[LongRun], None] | None = on_long_run  # it is called once
        self._on_compiling = on_compiling
        self._preparation = Preparation(data, machine)
        self._urgent: Sequence[int] = ()
        self._open: dict[int, Outcome] = {}  # the trials that still need answers

    def expect(self, learner: Learner) -> None:
        """Name the engine before any work, for a run's heading and for one whose journal has all its cells."""
        if self._resources.wants_fast and self._suits_fast(learner):
            self.used = EngineName.SCREENED

    def close(self) -> None:
        self.runner.pool.close()

    def evaluate(self, batch: Batch) -> Iterator[tuple[int, Outcome]]:
        """A trial's number and its outcome, each time that some of its folds have finished."""
        self.runner.deadline, self._urgent = batch.deadline, batch.urgent
        try:
            for tasks in self._portions(batch):
                yield from self._outcomes(batch, tasks)
        except OutOfTime:
            self.runner.pool.rest()
            raise
        finally:
            self.runner.deadline, self._urgent, self._progress.step = None, (), ""

    def hurry(self, numbers: Sequence[int]) -> None:
        """From now on, run these trials of the current batch first."""
        self._urgent = numbers

    def fit(self, setting: Setting, rows: Ints, seed: int) -> tuple[FittedRecipe, Answer]:
        """Train on these rows, which ascend."""
        batch = Batch([Trial(setting, [Partition.untested(rows, seed)], self._data.labels)])
        [task] = self._tasks(batch.trials[0], batch._replace(is_auxiliary=True))
        task = task._replace(mode=Mode.FIT)
        if self.runner.pool.machine.is_local and not self._goes_fast(task):
            column = self.runner.measure([task], Cutting()).own_cost * len(self._data)
            column *= 2 / len(self._data.classes) if setting.learner.classifies else 1
            task = task._replace(threads=self.runner.pool.cores if column > _THREADED_COLUMN else 1)
        [(_, _, answer)] = self._answers(batch._replace(is_auxiliary=True), {0: [task]})
        fits = tuple(fit._replace(support=rows[fit.support]) if task.subset else fit for fit in answer.fits)
        return task.recipe, answer._replace(fits=fits)

    def _requested(self, batch: Batch) -> EngineName:
        return EngineName.AUTO if batch.is_auxiliary else self._resources.engine

    def _portions(self, batch: Batch) -> Iterator[Tasks]:
        """The batch's tasks, a limited number at a time. Trials with one kernel stay together, to share its matrix."""
        self._preparation.keep_for(batch.trials)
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
        """One for each repeat, and within that for each distinct fitted recipe."""
        (learner, recipe), tasks = trial.setting, []
        limit = None if batch.is_auxiliary and not batch.in_search else self._resources.cell_timeout
        for repeat, partition in enumerate(trial.partitions):
            own, layout, subset = self._preparation.rows_of(partition, by_class=learner.classifies)
            labels = trial.labels[subset.rows] if subset else trial.labels
            by_recipe = self._preparation.folds_by_recipe(recipe, partition, trial.labels, len(trial.partitions))
            for fitted, folds in by_recipe.items():
                task = Task(
                    learner,
                    fitted,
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
                is_native = not self._goes_fast(task) and choice.goes_native(task, self._requested(batch))
                tasks.append(task._replace(mode=Mode.NATIVE) if is_native else task)
        return tasks

    def _goes_fast(self, task: Task) -> bool:
        return self._resources.wants_fast and self._suits_fast(task.learner)

    def _suits_fast(self, learner: Learner) -> bool:
        return choice.goes_fast(learner, self._resources.engine, len(self._data), len(self._data.classes))

    def _outcomes(self, batch: Batch, tasks: Tasks) -> Iterator[tuple[int, Outcome]]:
        self._open = {number: Outcome(batch.trials[number], own[0].time_limit) for number, own in tasks.items()}
        for number, task, answer in self._answers(batch, tasks):
            if outcome := self._open.get(number):
                before = outcome.share_done
                outcome.add(task, answer)
                self._progress.advance(outcome.share_done - before)
                if outcome.is_finished:
                    del self._open[number]
                yield number, outcome

    def _answers(self, batch: Batch, by_trial: Tasks) -> Answers:
        """Solve the tasks by the fast solver, by LIBSVM pair by pair or by LIBSVM, as suits each and the memory."""
        if fast := {number: own for number, own in by_trial.items() if self._goes_fast(own[0])}:
            yield from self._by_fast_solver(batch, fast)
        if not (rest := {number: own for number, own in by_trial.items() if number not in fast}):
            return
        requested, tasks = self._requested(batch), [task for own in rest.values() for task in own]
        cutting = choice.choose_cutting(requested, self.runner.pool.cores, in_search=batch.in_search)
        load = self.runner.measure(tasks, cutting, in_search=batch.in_search, pilot=not batch.in_search)
        needed = memory_for_matrix(load, self.runner.pool.machine)
        svms = {number: own for number, own in rest.items() if own[0].matrix_key}
        in_pairs = needed is not None and choice.pairs_pay(
            [task for own in svms.values() for task in own], load, requested
        )
        if not in_pairs:
            require_room(load, self.runner.pool.machine)  # before any note on how the run will go
        self._tell_if_long(tasks[0], load, None if in_pairs else needed, max(self._progress.total / len(rest), 1))
        if in_pairs:
            yield from self._pair_by_pair(batch, svms)
            yield from self._answers(batch, {number: own for number, own in rest.items() if number not in svms})
        else:
            yield from self._queued(batch, rest, load, cutting)

    def _queued(self, batch: Batch, by_trial: Tasks, load: Load, cutting: Cutting) -> Answers:
        owners, places = _numbered(by_trial)
        queue = self.runner.line_up([task for own in by_trial.values() for task in own], load, cutting)
        # A short grid is over sooner in the plain order, which builds each matrix once.
        hurries = batch.deadline is not None or solve_seconds(load) > _LONG_GRID_SECONDS
        queue.hurry(place for number in self._urgent if hurries for place in places.get(number, ()))
        for piece, answer in self.runner.run(queue):
            number = owners[piece.number]
            # A search that cuts a slow cell into its folds still counts as native, so that -j does not show.
            if (by_trial[number][0] if batch.in_search else piece.task).mode is Mode.FOLDS:
                self._note_engine(batch, EngineName.FOLDS)
            yield number, piece.task, answer
            if number not in self._open:
                queue.drop(places[number])
                queue.hurry(place for number in self._urgent if hurries for place in places.get(number, ()))

    def _by_fast_solver(self, batch: Batch, by_trial: Tasks) -> Answers:
        from svmcv.engine.plan.fast import LadderQueue

        self.used = EngineName.SCREENED
        (owners, places), tasks = _numbered(by_trial), [task for own in by_trial.values() for task in own]
        load, machine = self.runner.measure(tasks, Cutting()), self.runner.pool.machine
        urgent = (place for number in self._urgent for place in places.get(number, ()))
        queue = LadderQueue(tasks, load, machine, urgent, cheap_first=batch.deadline is not None)
        load_fast_solver(self._on_compiling)
        for piece, answer in self.runner.run(queue):
            yield owners[piece.number], piece.task, answer

    def _pair_by_pair(self, batch: Batch, by_trial: Tasks) -> Answers:
        """The trials of one kernel go together, the urgent ones first."""
        from svmcv.engine.pairs import solve_in_pairs

        self._note_engine(batch, EngineName.PAIRS)
        waiting = dict(by_trial)
        while waiting:
            candidates = dict.fromkeys([number for number in self._urgent if number in waiting] or waiting)
            kernel = waiting[next(iter(candidates))][0].learner.kernel_function
            group = {n: waiting.pop(n) for n in candidates if waiting[n][0].learner.kernel_function == kernel}
            tasks = [task for own in group.values() for task in own]
            yield from zip(_numbered(group)[0], tasks, solve_in_pairs(tasks, self.runner), strict=True)

    def _note_engine(self, batch: Batch, engine: EngineName) -> None:
        if not batch.is_auxiliary:
            self.used = choice.reported_engine(self.used, engine)

    def _tell_if_long(self, task: Task, load: Load, memory: int | None, batches: float) -> None:
        """`batches` is about how many like this one the run has."""
        can_go_fast = not self._resources.wants_fast and self._suits_fast(task.learner)
        is_long = batches * expected_seconds(load, self.runner.pool.machine) > _LONG_SECONDS
        if self._on_long_run and is_long and (memory or can_go_fast):
            self._on_long_run(LongRun(load.rows, memory, can_go_fast))
            self._on_long_run = None


def _numbered(by_trial: Tasks) -> tuple[list[int], dict[int, list[int]]]:
    """Number all tasks in one list, and give the trial of each and each trial's places in it."""
    owners = [number for number, own in by_trial.items() for _ in own]
    places: dict[int, list[int]] = {}
    for place, number in enumerate(owners):
        places.setdefault(number, []).append(place)
    return owners, places
