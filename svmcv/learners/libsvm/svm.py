"""LIBSVM as a learner, with the parameters of svm-train."""

from typing import NamedTuple

from svmcv.kernels.function import KernelFunction
from svmcv.learners.learner import Mode
from svmcv.settings import Kernel, SvmType

# svm-train's option for each number.
LETTERS = {"degree": "-d", "c": "-c", "nu": "-n", "gamma": "-g", "coef0": "-r", "p": "-p", "tolerance": "-e"}
# The numbers that a search can vary, in the order in which they break ties.
SYMBOLS = {"c": "C", "nu": "ν", "gamma": "γ", "p": "ε"}


class Svm(NamedTuple):
    """The defaults are svm-train's."""

    svm_type: SvmType = SvmType.C_SVC
    kernel: Kernel = Kernel.RBF
    degree: int = 3
    gamma: float = 0.0  # 0 stands for 1 / features until the data is read
    coef0: float = 0.0
    c: float = 1.0
    nu: float = 0.5
    p: float = 0.1
    tolerance: float = 0.001
    shrinking: bool = True
    probability: bool = False
    weights: tuple[tuple[int, float], ...] = ()
    balanced: bool = False

    def uses(self, field: str) -> bool:
        """Whether LIBSVM reads this field for this type and kernel."""
        match field:
            case "degree":
                return self.kernel is Kernel.POLYNOMIAL
            case "gamma":
                return self.kernel in (Kernel.POLYNOMIAL, Kernel.RBF, Kernel.SIGMOID)
            case "coef0":
                return self.kernel in (Kernel.POLYNOMIAL, Kernel.SIGMOID)
            case "c":
                return self.svm_type is SvmType.C_SVC or self.svm_type.regresses
            case "nu":
                return self.svm_type in (SvmType.NU_SVC, SvmType.ONE_CLASS, SvmType.NU_SVR)
            case "p":
                return self.svm_type is SvmType.EPSILON_SVR
        return True

    def estimates(self, mode: Mode) -> bool:
        """Whether it fits probabilities. In cross-validation they change only a classifier's predictions."""
        return self.probability and (mode is Mode.FIT or self.classifies)

    @property
    def kernel_function(self) -> KernelFunction | None:
        if self.kernel is Kernel.PRECOMPUTED:
            return None
        used = {field: getattr(self, field) for field in ("gamma", "degree", "coef0") if self.uses(field)}
        return KernelFunction(self.kernel, **used)

    @property
    def classifies(self) -> bool:
        return self.svm_type.classifies

    @property
    def reads_class_counts(self) -> str | None:
        if self.balanced:
            return "--balanced"
        return "-b 1" if self.probability and self.classifies else None

    def describe(self) -> str:
        return ", ".join(f"{name} = {getattr(self, field):.6g}" for field, name in SYMBOLS.items() if self.uses(field))

    def native_obstacle(self) -> str | None:
        return "--balanced" if self.balanced else None

    def rung(self) -> "tuple[Svm, float] | None":
        # In the other types C also sets the solver's starting point.
        return (self._replace(c=0), self.c) if self.svm_type in (SvmType.C_SVC, SvmType.EPSILON_SVR) else None

    def trainings(self, mode: Mode) -> int:
        return 5 if self.estimates(mode) else 1

    def working_bytes(self, rows: int, entries: int, classes: int, features: int) -> int:
        nodes = 18 * entries
        solver_arrays = 200 * rows
        coefficients = 16 * classes * rows
        return nodes + solver_arrays + coefficients
