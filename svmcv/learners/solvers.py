"""Hands a learner's job to the code that solves it. The fast solver and numba are loaded only here, on demand."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from svmcv.learners.learner import Answer, Learner, TrainingJob
from svmcv.learners.libsvm.library import libsvm
from svmcv.learners.libsvm.solve import solve
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.scikit import ScikitModel

if TYPE_CHECKING:
    from svmcv.learners.fast.solve import FastSolver


def load_solver(learner: Learner) -> None:
    """Load its library before the workers start, so that they inherit it."""
    if isinstance(learner, ScikitModel):
        learner.load()
    else:
        libsvm()


def load_fast_solver(on_compiling: Callable[[], None]) -> None:
    """The same for the fast solver. `on_compiling` is called if its machine code is not in the cache."""
    from svmcv.learners.fast.compiler import watching_the_compiler

    with watching_the_compiler(on_compiling):
        _fast_solver()


def learn(learner: Learner, job: TrainingJob) -> Answer:
    """Train and predict. It runs in a worker process."""
    if isinstance(learner, ScikitModel):
        return learner.learn(job)
    assert isinstance(learner, Svm)
    return (job.ladder and _fast_solver().solve(learner, job, job.ladder)) or solve(learner, job)


@cache
def _fast_solver() -> "FastSolver":
    from svmcv.learners.fast.solve import FastSolver

    return FastSolver()
