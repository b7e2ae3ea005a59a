"""The leave-one-out predictions that one training on all rows already decides.

Without a row that is no support vector the optimum stays, provided that a free vector pins rho. And removing a row
never lowers its loss, so with two classes a row on the wrong side stays there.
"""

from collections.abc import Callable

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.kernels.nodes import Addresses
from svmcv.learners.learner import Mode, Predictions, TrainingJob
from svmcv.learners.libsvm.calls import Problem
from svmcv.learners.libsvm.log import worker_log
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType

_FLOAT32_ERROR = 2.0**-24
_LOOSEST_TOLERANCE = 0.01
_CLEAR_MARGIN = 20  # in stopping tolerances
_FEWEST_FOLDS = 3  # with fewer, the extra training cannot pay


def settled_folds(
    svm: Svm, job: TrainingJob, problem_of: Callable[[Ints], Problem], addresses: Addresses
) -> dict[int, Predictions]:
    """The prediction of each of the job's folds that needs no training of its own."""
    if not _proofs_hold(svm, job):
        return {}
    folds = np.array(job.folds)
    rows = job.partition.order
    with problem_of(rows).train() as model:
        labels, values = model.decide(addresses[rows[folds]], all_pairs=job.details.needs_all_pairs)
        found = job.details.taken_from(Predictions.of(labels)._replace(decisions=values), model.labels)
        idle = ~np.isin(folds, model.support())
        weight = float(np.abs(model.solution().coefficients).sum(axis=1).max())
    log = worker_log().take()
    # The proofs are about the exact kernel, but the solver reads it rounded to float32.
    rounding = _FLOAT32_ERROR * _largest_kernel_value(svm, job.features().squares.max()) * weight
    if log.broken or log.capped or rounding > svm.tolerance:
        return {}
    right = labels == job.labels[rows[folds]]
    settled = idle & right & log.all_have_free
    if model.classes == 2 and not job.details:  # it stays wrong, but by another margin
        settled |= ~right & (np.abs(values[:, 0]) > _CLEAR_MARGIN * svm.tolerance)
    return {int(folds[place]): found.take(slice(place, place + 1)) for place in np.flatnonzero(settled)}


def _proofs_hold(svm: Svm, job: TrainingJob) -> bool:
    """Whether rows may be skipped, which needs a convex problem that is the same but for one row."""
    convex = svm.kernel in (Kernel.LINEAR, Kernel.RBF) or (svm.kernel is Kernel.POLYNOMIAL and svm.coef0 >= 0)
    same = svm.svm_type is SvmType.C_SVC and not (svm.balanced or svm.probability) and job.partition.leaves_one_out
    needs_no_models = job.mode is Mode.FOLDS and svm.tolerance <= _LOOSEST_TOLERANCE
    return convex and same and needs_no_models and len(job.folds) >= _FEWEST_FOLDS


def _largest_kernel_value(svm: Svm, largest_square: float) -> float:
    if svm.kernel is Kernel.POLYNOMIAL:
        return float(np.float64(svm.gamma * largest_square + svm.coef0) ** svm.degree)
    return largest_square if svm.kernel is Kernel.LINEAR else 1.0
