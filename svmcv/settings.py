"""The plain records and choices that every layer shares."""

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


class EngineName(StrEnum):
    """What solves a task: LIBSVM, called in one of three ways, or the fast solver."""

    AUTO = "auto"
    NATIVE = "native"
    FOLDS = "folds"
    SCREENED = "screened"  # the solver of --fast
    PAIRS = "pairs"  # never requested: svmcv chooses it when the matrix does not fit


class PlotKind(StrEnum):
    SCORES = "scores"
    ROC = "roc"
    PR = "pr"
    CONFUSION = "confusion"
    CALIBRATION = "calibration"
    RESIDUALS = "residuals"


class Resources(NamedTuple):
    """Where and how the work runs. None leaves the choice to svmcv."""

    jobs: int | None = None
    memory: int | None = None
    cache_mb: float | None = None
    engine: EngineName = EngineName.AUTO
    scheduler: str | None = None
    cell_timeout: float | None = None
    fast: bool = False

    @property
    def wants_fast(self) -> bool:
        return self.fast or self.engine is EngineName.SCREENED


class Machine(NamedTuple):
    """What the work may use."""

    cores: int
    memory: int
    can_share: bool  # workers are forked, so they inherit what the parent has computed
    is_local: bool = True  # its cores can be threads of one process, which those of a cluster cannot
