"""The models that `compare` sets side by side, each as the procedure that its name and the options mean."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple

from svmcv.errors import UsageError, install_hint, require_extra
from svmcv.jobs.procedure import Procedure
from svmcv.jobs.requests import ModelOptions
from svmcv.jobs.setting import choose_setting, vet_scaling
from svmcv.jobs.setup import Setup
from svmcv.learners import scikit
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.notes import data as data_notes
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.recipe.recipe import recipe_of
from svmcv.recipe.target import ScaleTarget
from svmcv.search.space import SearchOptions, choose_space
from svmcv.settings import Kernel, SvmType


class Entrant(NamedTuple):
    """A model that the user named: an SVM with these options over the shared ones, or else scikit-learn's."""

    name: str
    options: ModelOptions | None = None


class Tuning(NamedTuple):
    search: SearchOptions
    inner: int


def with_scaled_target(setup: Setup) -> Setup:
    """The other models work in any units, so a fair comparison must let the SVMs do so too."""
    experiment = setup.experiment
    if not setup.svm.svm_type.regresses or experiment.model.no_scale:
        return setup
    experiment = experiment._replace(model=experiment.model._replace(scale_target=True))
    return setup._replace(experiment=experiment, recipe=recipe_of(*{*setup.recipe, ScaleTarget()}))


def procedures_of(entrants: Sequence[Entrant], setup: Setup, tuning: Tuning | None) -> dict[str, Procedure]:
    """By name. Without `entrants`, all models that apply take part."""
    return {entrant.name: _procedure_of(entrant, setup, tuning) for entrant in entrants or _default_entrants(setup)}


def about_entrants(entrants: Sequence[Entrant], setup: Setup, procedures: Sequence[Procedure]) -> Iterator[Note]:
    """An option that one model ignores gets no note, because another may use it."""
    yield from data_notes.about_reading(setup.data)
    for recipe in dict.fromkeys(procedure.setting.recipe for procedure in procedures):
        yield from vet_scaling(setup.svm, recipe, setup.data, setup.machine.memory)
    for learner, _ in (procedure.setting for procedure in procedures):
        if isinstance(learner, Svm) and not setup.scorer.threshold:
            yield from data_notes.undone_weights(learner)
    threshold = setup.scorer.threshold
    others = [each.setting.learner.describe() for each in procedures if not isinstance(each.setting.learner, Svm)]
    if others and threshold and threshold.value is not None and not threshold.of_probability:
        yield score_notes.threshold_only_for_svms(others)
    if not (entrants or find_spec("sklearn")):
        yield score_notes.missing_extra(install_hint("compare"))


def _scikit_names(svm: Svm) -> list[str]:
    """The scikit-learn models that answer the same question as this SVM."""
    if svm.svm_type is SvmType.ONE_CLASS or svm.kernel is Kernel.PRECOMPUTED:
        return []
    return scikit.names_for(classifies=svm.classifies)


def _default_entrants(setup: Setup) -> list[Entrant]:
    kernels = [Kernel.RBF, Kernel.LINEAR] if setup.experiment.model.kernel is None else [setup.svm.kernel]
    svms = [Entrant(f"svm-{kernel.word}", ModelOptions(kernel=kernel)) for kernel in kernels]
    return svms + [Entrant(name) for name in _scikit_names(setup.svm) if find_spec("sklearn")]


def _procedure_of(entrant: Entrant, setup: Setup, tuning: Tuning | None) -> Procedure:
    base = setup.svm
    if entrant.options is None:
        require_extra("compare", "sklearn", f"--model {entrant.name}")
        if entrant.name not in _scikit_names(base):
            raise UsageError(f"--model {entrant.name} does not apply to -s {base.svm_type.word} -t {base.kernel.word}.")
        model = scikit.ScikitModel(entrant.name, base.classifies, base.weights, base.balanced)
        return Procedure(Setting(model, setup.recipe))
    options = entrant.options.over(setup.experiment.model._replace(svm_type=base.svm_type))
    if _question(options.svm_type, options.kernel) != _question(base.svm_type, base.kernel):
        raise UsageError(
            f"--model {entrant.name} answers another question than the rest. Give its -s or -t 4 to compare itself."
        )
    svm, recipe = choose_setting(options, setup.data)
    if svm.probability != base.probability and (setup.scorer.threshold or setup.scorer.details.classes):
        raise UsageError(f"--model {entrant.name}: for a threshold or a calibration, give -b to compare itself.")
    if tuning is None:
        return Procedure(Setting(svm, recipe))
    space = choose_space(tuning.search, svm, options.given, may_be_empty=True)
    return Procedure(Setting(svm, recipe), space if space.axes else None, tuning.inner, tuning.search.sample)


def _question(svm_type: SvmType | None, kernel: Kernel | None) -> tuple[bool, ...]:
    svm_type = svm_type or SvmType.C_SVC
    return svm_type.classifies, svm_type.regresses, kernel is Kernel.PRECOMPUTED
