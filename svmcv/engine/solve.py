"""The two engines. A worker runs them, on the rows that kernels.py provides."""

import numpy as np

from svmcv.dataset.rows import Floats, Ints, count_labels
from svmcv.engine.kernels import Rows
from svmcv.engine.tasks import Answer, Mode, Status, Task, failure
from svmcv.native.library import use_threads
from svmcv.native.log import LogCapture
from svmcv.native.shuffle import draws_before, seed_rand, skip_rand
from svmcv.native.solver import Problem
from svmcv.settings import Kernel, Setting, SvmType

_FLOAT32_ERROR = 2.0**-24


def class_weights(setting: Setting, labels: Floats) -> dict[int, float]:
    """The factor on C for each class of one training set."""
    counts, given = count_labels(labels), dict(setting.weights)
    return {
        int(label): given.get(int(label), 1) * (len(labels) / (len(counts) * count) if setting.balanced else 1)
        for label, count in counts.items()
    }


class Solver:
    def __init__(self, task: Task, rows: Rows, labels: Floats, largest_square: float, log: LogCapture) -> None:
        self.task, self.partition, self.addresses, self.labels = task, task.partition, rows.addresses, labels
        self.log, self.largest_square = log, largest_square
        self.setting = task.setting._replace(
            kernel=Kernel.PRECOMPUTED if rows.matrix else task.setting.kernel, probability=task.estimates
        )
        # Over a matrix, OpenMP's threads cost more than the look-ups that they would share.
        use_threads(1 if rows.matrix else task.threads)

    def solve(self) -> Answer:
        if self.setting.svm_type is SvmType.NU_SVC:
            for fold in self.task.folds:
                used = self.task.mode is not Mode.FOLDS or len(self.partition.test(fold))
                if used and self._problem(self.partition.train(fold)).objection():
                    return failure("ν is infeasible: it exceeds twice the smaller class's share of a training set")
        answer = {Mode.NATIVE: self._native, Mode.FOLDS: self._folds, Mode.FIT: self._fit}[self.task.mode]()
        log = self.log.take()
        if log.broken or not np.isfinite(answer.predictions).all():
            return failure(self._why_not_finite())
        return answer._replace(log=log)

    def _why_not_finite(self) -> str:
        overflow = "LIBSVM's solution is not finite, as when the kernel overflows (try --scale)"
        if self.setting.svm_type is not SvmType.NU_SVC:
            return overflow
        if self.setting.probability:
            self.setting = self.setting._replace(probability=False)
            if self.solve().status is Status.OK:
                return (
                    "ν is too large for -b 1, which trains again on random four fifths of the rows; in one of them "
                    "ν exceeds twice the smaller class's share. Lower ν, or leave out -b 1"
                )
        return f"{overflow}; or ν is too small for these rows"

    def _problem(self, rows: Ints) -> Problem:
        setting, labels = self.setting, self.labels[rows]
        if setting.weights or setting.balanced:
            setting = setting._replace(weights=tuple(class_weights(setting, labels).items()))
        return Problem(setting, self.task.plan.cache_mb, self.addresses[rows], labels)

    def _native(self) -> Answer:
        rows = np.sort(self.partition.order)
        problem = self._problem(rows)
        seed_rand(self.partition.seed)
        predictions = problem.cross_validate(self.partition.folds)
        return Answer(predictions=predictions[np.searchsorted(rows, self.partition.order)])

    def _fit(self) -> Answer:
        rows = self.partition.train(0)
        seed_rand(self.partition.seed)
        with self._problem(rows).train() as model:
            return Answer(support=rows[model.support()], solution=model.solution())

    def _folds(self) -> Answer:
        settled = self._settled() if self._can_settle() else {}
        predictions, decisions = [np.zeros(0)], [np.zeros(0)]
        # With -b 1 each fold starts where the native call would be in rand()'s sequence.
        draws, drawn = draws_before(self.partition, self.labels) if self.setting.probability else [], 0
        seed_rand(self.partition.seed)
        for fold in self.task.folds:
            test = self.addresses[self.partition.test(fold)]
            if fold in settled:
                predictions.append(np.array([settled[fold]]))
            elif len(test):
                if draws:
                    skip_rand(draws[fold] - drawn)
                    drawn = draws[fold + 1]
                with self._problem(self.partition.train(fold)).train() as model:
                    labels, values = model.decide(test)
                    predictions.append(model.estimate(test)[0] if self.setting.probability else labels)
                    if self.task.positive is not None:
                        decisions.append(towards(self.task.positive, model.labels, values))
        return Answer.of(self.task, predictions, decisions)

    def _can_settle(self) -> bool:
        """The proofs need a convex problem that is the same but for one row, and only hold for labels."""
        setting = self.task.setting
        convex = setting.kernel in (Kernel.LINEAR, Kernel.RBF) or (
            setting.kernel is Kernel.POLYNOMIAL and setting.coef0 >= 0
        )
        same = setting.svm_type is SvmType.C_SVC and not (setting.balanced or setting.probability or setting.scale)
        labels_only = self.task.positive is None and setting.tolerance <= 0.01
        return self.partition.leaves_one_out and convex and same and labels_only

    def _largest_kernel_value(self) -> float:
        setting, square = self.task.setting, self.largest_square
        if setting.kernel is Kernel.POLYNOMIAL:
            return float(np.float64(setting.gamma * square + setting.coef0) ** setting.degree)
        return square if setting.kernel is Kernel.LINEAR else 1.0

    def _settled(self) -> dict[int, float]:
        """The leave-one-out predictions, by fold, that one training on all rows decides.

        Without a row that is no support vector the optimum stays, provided that a free vector pins rho. And
        removing a row never lowers its loss, so with two classes a row on the wrong side stays there.
        """
        folds, rows = np.array(self.task.folds), self.partition.order
        with self._problem(rows).train() as model:
            labels, values = model.decide(self.addresses[rows[folds]])
            idle = ~np.isin(folds, model.support())
            weight = float(np.abs(model.solution().coefficients).sum(axis=1).max())
        log = self.log.take()
        # The proofs are about the exact kernel, but the solver reads it rounded to float32.
        rounding = _FLOAT32_ERROR * self._largest_kernel_value() * weight
        if log.broken or log.capped or rounding > self.setting.tolerance:
            return {}
        right = labels == self.labels[rows[folds]]
        settled = idle & right & log.all_have_free
        if model.classes == 2:
            settled |= ~right & (np.abs(values[:, 0]) > 20 * self.setting.tolerance)
        return dict(zip(folds[settled].tolist(), labels[settled].tolist(), strict=True))


def towards(positive: float, labels: Ints, values: Floats) -> Floats:
    """Two-class decision values, which favour the model's first label, turned to favour `positive`."""
    if values.shape[1] != 1:
        return np.full(len(values), np.nan)
    return values[:, 0] if positive == (labels[0] if len(labels) else 1) else -values[:, 0]
