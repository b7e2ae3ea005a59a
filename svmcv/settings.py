"""What the user asked for, as plain records."""

from enum import IntEnum, StrEnum
from typing import NamedTuple


class Numbered(IntEnum):
    """A choice that LIBSVM knows by number, and users also by name."""

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", "-")


class SvmType(Numbered):
    C_SVC = 0
    NU_SVC = 1
    ONE_CLASS = 2
    EPSILON_SVR = 3
    NU_SVR = 4

    @property
    def classifies(self) -> bool:
        return self in (SvmType.C_SVC, SvmType.NU_SVC)

    @property
    def regresses(self) -> bool:
        return self in (SvmType.EPSILON_SVR, SvmType.NU_SVR)


class Kernel(Numbered):
    LINEAR = 0
    POLYNOMIAL = 1
    RBF = 2
    SIGMOID = 3
    PRECOMPUTED = 4


# svm-train's option for each number of a Setting.
LETTERS = {"degree": "-d", "c": "-c", "nu": "-n", "gamma": "-g", "coef0": "-r", "p": "-p", "tolerance": "-e"}


class Setting(NamedTuple):
    """Everything that decides what is learned from a training set. The defaults are svm-train's."""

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
    scale: tuple[float, float] | None = None
    rival: str | None = None  # a scikit-learn model that takes LIBSVM's place, in `compare`

    def uses(self, field: str) -> bool:
        """Whether LIBSVM reads this field for this type and kernel."""
        svm_type, kernel = self.svm_type, self.kernel
        return {
            "degree": kernel is Kernel.POLYNOMIAL,
            "gamma": kernel in (Kernel.POLYNOMIAL, Kernel.RBF, Kernel.SIGMOID),
            "coef0": kernel in (Kernel.POLYNOMIAL, Kernel.SIGMOID),
            "c": svm_type is SvmType.C_SVC or svm_type.regresses,
            "nu": svm_type in (SvmType.NU_SVC, SvmType.ONE_CLASS, SvmType.NU_SVR),
            "p": svm_type is SvmType.EPSILON_SVR,
        }.get(field, True)


class Resampling(NamedTuple):
    """How rows are divided into training and test rows."""

    folds: int = 5
    loo: bool = False
    holdout: float | None = None
    repeats: int = 1
    shuffle: bool = True
    groups: str | None = None
    seed: int = 1


class EngineName(StrEnum):
    AUTO = "auto"
    NATIVE = "native"
    FOLDS = "folds"


class Resources(NamedTuple):
    """Where and how the work runs. None leaves the choice to svmcv."""

    jobs: int | None = None
    memory: int | None = None
    cache_mb: float | None = None
    engine: EngineName = EngineName.AUTO
    scheduler: str | None = None
    cell_timeout: float | None = None


def plain_values(setting: Setting) -> dict[str, object]:
    """The setting as JSON spells it."""
    values = setting._asdict() | {"svm_type": setting.svm_type.word, "kernel": setting.kernel.word}
    values["weights"] = {str(label): weight for label, weight in setting.weights}
    del values["rival"]
    return values
