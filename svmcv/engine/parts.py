"""What the engines that solve a task in parts share."""

from svmcv.data.dataset import Floats
from svmcv.engine.tasks import Task
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.weights import class_weights


def svm_of(task: Task) -> Svm:
    if not isinstance(task.learner, Svm):
        raise TypeError("only LIBSVM's tasks are solved in parts")
    return task.learner


def with_own_weights(task: Task, labels: Floats, fold: int) -> Svm:
    """Its SVM, with the weights that --balanced gives on this fold's whole training set, of which a part sees less."""
    svm = svm_of(task)
    if not svm.balanced:
        return svm
    weights = class_weights(svm.weights, svm.balanced, labels[task.partition.train(fold)])
    return svm._replace(weights=tuple(weights.items()), balanced=False)
