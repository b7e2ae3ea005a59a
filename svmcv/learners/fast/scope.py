"""What the fast solver can solve. This module does not load numba."""

from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType

LIBRARY_BYTES = 110 << 20  # numba's, which forked workers share
_MANY_CLASSES, _SMALL_CLASS = 150, 50


def obstacle(svm: Svm) -> str | None:
    """What keeps it from solving this SVM, as the user would name it."""
    if svm.svm_type not in (SvmType.C_SVC, SvmType.EPSILON_SVR):
        return f"-s {svm.svm_type.word}"
    if svm.kernel in (Kernel.SIGMOID, Kernel.PRECOMPUTED) or (svm.kernel is Kernel.POLYNOMIAL and svm.coef0 < 0):
        # With such a kernel there are several local optima, and another path finds another one.
        return f"this {svm.kernel.word} kernel, which may be indefinite"
    return None


def is_slower(rows: int, classes: int) -> bool:
    """Whether there are so many tiny pairs of classes that LIBSVM has solved one before Python has set it up."""
    return classes > _MANY_CLASSES and rows < _SMALL_CLASS * classes
