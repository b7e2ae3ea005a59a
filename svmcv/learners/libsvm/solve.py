"""One job in LIBSVM: a native cross-validation, or a training for each split."""

from collections.abc import Callable

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.learners.learner import Answer, Mode, Predictions, TrainedSvm, TrainingJob, Verdict, failure
from svmcv.learners.libsvm.calls import Predictor, Problem
from svmcv.learners.libsvm.leave_one_out import settled_folds
from svmcv.learners.libsvm.log import worker_log
from svmcv.learners.libsvm.rand import draws_before, seed_rand, skip_rand
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.weights import class_weights
from svmcv.settings import Kernel, SvmType


def solve(svm: Svm, job: TrainingJob) -> Answer:
    solver = _Solver(svm, job)
    if svm.svm_type is SvmType.NU_SVC and not solver.nu_is_feasible():
        return failure("ν is infeasible: it exceeds twice the smaller class's share of a training set")
    answer = solver.cross_validate() if job.mode is Mode.NATIVE else solver.train_each_split()
    log = worker_log().take()
    if log.broken or not np.isfinite(answer.predictions.labels).all():
        return failure(_why_not_finite(svm, job))
    return answer._replace(verdict=Verdict(capped=log.capped), path=log.unbounded_trace)


def _why_not_finite(svm: Svm, job: TrainingJob) -> str:
    overflow = "LIBSVM's solution is not finite, as when the kernel overflows (try --scale)"
    if svm.svm_type is not SvmType.NU_SVC:
        return overflow
    if svm.probability and solve(svm._replace(probability=False), job).verdict.ok:
        return (
            "ν is too large for -b 1, which trains again on random four fifths of the rows; in one of them "
            "ν exceeds twice the smaller class's share. Lower ν, or leave out -b 1"
        )
    return f"{overflow}; or ν is too small for these rows"


class _Solver:
    def __init__(self, svm: Svm, job: TrainingJob) -> None:
        self._svm = svm
        self._job = job
        self._partition = job.partition
        self._addresses = job.features().nodes.addresses if job.matrix is None else job.matrix
        self._as_called = svm._replace(
            kernel=svm.kernel if job.matrix is None else Kernel.PRECOMPUTED, probability=svm.estimates(job.mode)
        )

    def nu_is_feasible(self) -> bool:
        trained = (fold for fold in self._job.folds if self._job.mode is Mode.NATIVE or self._is_needed(fold))
        return not any(self._problem(self._partition.train(fold)).objection() for fold in trained)

    def cross_validate(self) -> Answer:
        rows = np.sort(self._partition.order)
        problem = self._problem(rows)
        seed_rand(self._partition.seed)
        labels = problem.cross_validate(self._partition.folds)
        return Answer(predictions=Predictions.of(labels[np.searchsorted(rows, self._partition.order)]))

    def train_each_split(self) -> Answer:
        settled = settled_folds(self._svm, self._job, self._problem, self._addresses)
        move_rand_to = self._rand_mover()
        predictions, fits = [], []
        for fold in filter(self._is_needed, self._job.folds):
            if fold in settled:
                predictions.append(settled[fold])
                continue
            train = self._partition.train(fold)
            move_rand_to(fold)
            with self._problem(train).train() as model:
                predictions.append(self._predict(model, self._partition.test(fold)))
                if self._job.mode is Mode.FIT:
                    fits.append(TrainedSvm(model.solution(), train[model.support()]))
        return Answer(predictions=Predictions.join(predictions), fits=tuple(fits))

    def _is_needed(self, fold: int) -> bool:
        return self._job.mode is Mode.FIT or len(self._partition.test(fold)) > 0

    def _rand_mover(self) -> Callable[[int], None]:
        """A function that, under -b 1, moves rand() to where LIBSVM's own programs would start a fold."""
        seed_rand(self._partition.seed)
        if self._job.first_draw is not None:
            return lambda _: skip_rand(self._job.first_draw or 0)
        if not self._as_called.probability or not len(self._partition.tested):
            return lambda _: None
        draws = draws_before(self._partition, self._job.labels)
        drawn = 0

        def move_to(fold: int) -> None:
            nonlocal drawn
            skip_rand(draws[fold] - drawn)
            drawn = draws[fold + 1]

        return move_to

    def _problem(self, rows: Ints) -> Problem:
        svm, labels = self._as_called, self._job.labels[rows]
        if svm.weights or svm.balanced:
            svm = svm._replace(weights=tuple(class_weights(svm.weights, svm.balanced, labels).items()))
        return Problem(svm, self._job.cache_mb, self._addresses[rows], labels)

    def _predict(self, model: Predictor, rows: Ints) -> Predictions:
        addresses, details = self._addresses[rows], self._job.details
        found = Predictions(*model.decide(addresses, all_pairs=details.needs_all_pairs), np.zeros((len(rows), 0)))
        if self._as_called.probability and self._svm.classifies:
            labels, probabilities = model.estimate(addresses)
            found = found._replace(labels=labels, probabilities=probabilities)
        return details.taken_from(found, model.labels)
