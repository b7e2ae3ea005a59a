"""The parts that the requests of several commands share. Each command's own request is beside its job."""

from typing import NamedTuple

from svmcv.formats.source import Source
from svmcv.recipe.scaler import Scaler
from svmcv.scoring.scorer import ScoringOptions
from svmcv.settings import Kernel, Resources, SvmType
from svmcv.splits.options import SplitOptions


class ModelOptions(NamedTuple):
    """The options that describe a setting, as they were given. The rest is settled once the data is known."""

    svm_type: SvmType | None = None
    kernel: Kernel | None = None
    degree: int | None = None
    gamma: float | None = None
    coef0: float | None = None
    c: float | None = None
    nu: float | None = None
    p: float | None = None
    tolerance: float | None = None
    shrinking: bool | None = None
    probability: bool | None = None
    weights: tuple[tuple[str, float], ...] | None = None  # by the class as the user named it
    balanced: bool | None = None
    scale: Scaler | None = None
    no_scale: bool | None = None
    scale_target: bool | None = None
    select: int | None = None
    relevance: bool | None = None
    store_probabilities: bool | None = None

    @property
    def given(self) -> list[str]:
        return [field for field, value in self._asdict().items() if value is not None]

    def over(self, base: "ModelOptions") -> "ModelOptions":
        """These options, and for the rest those of `base`."""
        weights = tuple((dict(base.weights or ()) | dict(self.weights or ())).items())
        return base._replace(**{field: getattr(self, field) for field in self.given})._replace(weights=weights or None)


class Experiment(NamedTuple):
    """What every command that trains is asked: which rows, which model, and how it is split, scored and run."""

    source: Source
    model: ModelOptions = ModelOptions()
    resampling: SplitOptions = SplitOptions()
    scoring: ScoringOptions = ScoringOptions()
    resources: Resources = Resources()
    command: str = ""  # for a model to remember; empty where none is written
