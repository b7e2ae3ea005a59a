"""Two classes in little memory: LIBSVM solves only the rows near the margin, and BLAS checks all the others.

A row beyond the margin has no coefficient, so leaving it out changes nothing. Rows that turn out to lie inside are
added and the fold is solved again, until none is left. The solution then passes LIBSVM's stopping test on all rows,
but it was reached by another path, so a test row on the boundary can flip.
"""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from svmcv.data.dataset import Floats, Mask
from svmcv.data.partition import Partition
from svmcv.engine.outcome import Account
from svmcv.engine.parts import svm_of, with_own_weights
from svmcv.engine.runner import Runner
from svmcv.engine.tasks import Task
from svmcv.errors import RunError
from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.kernels.sums import weighted_sums
from svmcv.learners.learner import Answer, Details, Fit, Mode, Predictions

_SAMPLE_SHARE, _SAMPLE_ROWS = 8, 3000  # the first guess comes from an eighth of the rows, or from this many
# A row whose margin is below the first is solved. Up to the second, where memory allows, spares most second rounds.
_NEAR, _FAIRLY_NEAR = 1.2, 1.4
_SCOUTS = 2  # folds that go first, since their margins choose the others' rows better than the sample's do


def solve_screened(tasks: Sequence[Task], runner: Runner) -> Iterator[Answer]:
    for task in tasks:
        yield _Screening(task, runner).answer()


class _Screening:
    """Its arrays follow the places of the partition's order."""

    def __init__(self, task: Task, runner: Runner) -> None:
        self._task = task
        self._runner = runner
        self._account = Account(task.time_limit)
        self._all_labels = task.labels
        self._labels = self._all_labels[task.partition.order]
        self._features = runner.kernels.features(task.view)
        self._function = svm_of(task).kernel_function or KernelFunction(svm_of(task).kernel)
        if self._function.loses_digits(self._features.squares.max(), self._features.routes.whole):
            raise RunError("--engine screened cannot check rows that lie so far from zero. Add --scale.")
        self._larger = float(max(runner.kernels.data.classes))
        self._signs = np.where(self._labels == self._larger, 1, -1)

    def answer(self) -> Answer:
        task = self._task
        folds = [fold for fold in task.folds if task.mode is Mode.FIT or len(task.partition.test(fold))]
        solved: dict[int, tuple[Fit, Floats]] = {}
        progress, rounds = self._runner.progress, count(1)
        progress.step = "screening a sample"
        near, is_first = self._first_guess(), True
        while (open_folds := [fold for fold in folds if fold not in solved]) and self._account.verdict.ok:
            progress.step = f"screening round {next(rounds)}, {len(solved):,} of {len(folds):,} solved"
            fits = self._solve(task, near, open_folds[:_SCOUTS] if is_first else open_folds)
            margins = np.where(near & (not is_first), 0, np.inf)
            for (fold, fit), values in zip(fits.items(), self._decision_values(list(fits.values())), strict=True):
                trains = np.isin(task.partition.order, task.partition.untrained(fold), invert=True)
                if not ((self._signs * values < 1) & trains & ~near).any():
                    solved[fold] = fit, values
                if is_first or fold not in solved:
                    margins = np.minimum(margins, self._signs * values)
            has_room = 8 * np.count_nonzero(margins < _FAIRLY_NEAR) ** 2 < 0.75 * self._runner.pool.machine.memory
            near = margins < (_FAIRLY_NEAR if has_room else _NEAR)
            is_first = False
        progress.step = ""
        if not self._account.verdict.ok:
            return Answer(self._account.verdict)
        predictions = Predictions.join([self._predictions(fold, solved[fold][1]) for fold in folds])
        fits_wanted = tuple(solved[fold][0] for fold in folds if task.mode is Mode.FIT)
        return Answer(self._account.verdict, predictions, fits_wanted, seconds=self._account.seconds)

    def _first_guess(self) -> Mask:
        """The rows that a training on a sample puts near the margin."""
        order = self._task.partition.order
        sample = np.zeros(len(self._labels), bool)
        step = max(min(_SAMPLE_SHARE, len(order) // _SAMPLE_ROWS), 1) if len(order) > 2 * _SAMPLE_ROWS else 2
        for sign in (1, -1):
            sample[np.flatnonzero(self._signs == sign)[::step]] = True
        untested = self._task._replace(partition=Partition.untested(order, self._task.partition.seed))
        values = self._decision_values(list(self._solve(untested, sample, [0]).values()))
        return np.asarray(self._signs * values[0] < _NEAR) if len(values) else sample

    def _solve(self, task: Task, chosen: Mask, folds: Sequence[int]) -> dict[int, Fit]:
        """Each fold's model from the chosen rows alone. There are none if LIBSVM fails."""
        places = np.flatnonzero(chosen)
        part = task.within(places)._replace(mode=Mode.FIT, details=Details())
        svms = {fold: with_own_weights(task, self._all_labels, fold) for fold in folds}
        parts = [
            part._replace(learner=svm, folds=tuple(f for f in folds if svms[f] == svm))
            for svm in dict.fromkeys(svms.values())
        ]
        fits = {}
        for piece, answer in self._runner.run(self._runner.line_up(parts)):
            self._account.add(answer)
            for fold, fit in zip(piece.task.folds, answer.fits, strict=False):
                fits[fold] = fit._replace(support=task.partition.order[places[fit.support]])
        return dict(sorted(fits.items())) if self._account.verdict.ok else {}

    def _decision_values(self, fits: Sequence[Fit]) -> Floats:
        """A line for each model, high for the larger label. One pass over the kernel serves them all."""
        if not fits:
            return np.zeros((0, len(self._labels)))
        support = np.flatnonzero(np.bincount(np.concatenate([fit.support for fit in fits]), minlength=1))
        weights = np.zeros((len(support), len(fits)))
        offsets = np.zeros(len(fits))
        for column, (solution, vectors) in enumerate(fits):
            sign = 1 if solution.labels[0] == self._larger else -1
            if len(solution.labels) == 1:  # it saw one class, and says so everywhere
                offsets[column] = sign
            else:
                weights[np.searchsorted(support, vectors), column] = sign * solution.coefficients[0]
                offsets[column] = -sign * solution.rho[0]
        data, runner = self._features.data, self._runner
        sums = weighted_sums(
            self._function, data, Features(data.take(support)), weights, runner.local.cores, runner.tick
        )
        return np.asarray((sums + offsets)[self._task.partition.order].T)

    def _predictions(self, fold: int, values: Floats) -> Predictions:
        bounds, positive = self._task.partition.bounds, next(iter(self._task.details.decisions), None)
        tested = values[bounds[fold] : bounds[fold + 1]]
        labels = np.where(tested > 0, self._larger, min(self._runner.kernels.data.classes))
        return Predictions.of(labels, None if positive is None else tested if positive == self._larger else -tested)
