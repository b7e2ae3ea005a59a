"""Hands a learner's lesson to the code that solves it."""

from svmcv.learners.learner import Answer, Learner, Lesson
from svmcv.learners.libsvm.library import libsvm
from svmcv.learners.libsvm.solve import solve
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.scikit import ScikitModel


def load_solver(learner: Learner) -> None:
    """Load its library before the workers start, so that they inherit it."""
    if isinstance(learner, ScikitModel):
        learner.load()
    else:
        libsvm()


def learn(learner: Learner, lesson: Lesson) -> Answer:
    """Train and predict. It runs in a worker process."""
    if isinstance(learner, ScikitModel):
        return learner.learn(lesson)
    assert isinstance(learner, Svm)
    return solve(learner, lesson)
