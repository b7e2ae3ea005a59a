"""The models that `compare` sets side by side, each as the procedure that its name and the options mean."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple

from svmcv.errors import UsageError, install_hint, require_extra
from svmcv.learners import scikit
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.notes import data as data_notes
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.recipe.recipe import recipe_of
from svmcv.recipe.target import ScaleTarget
from svmcv.resampling.procedure import Procedure
from svmcv.search.space import SearchOptions, choose_space
from svmcv.settings import Kernel, SvmType
from svmcv.study.request import ModelOptions
from svmcv.study.setting import choose_setting, vet_scaling
from svmcv.study.study import Study


class Candidate(NamedTuple):
    """A model that the user named: an SVM with these options over the shared ones, or else scikit-learn's."""

    name: str
    options: ModelOptions | None = None


class InnerSearch(NamedTuple):
    search: SearchOptions
    inner: int


def standardise_target(study: Study) -> None:
    """Let the SVMs work in any units, as the other models do, so that the comparison is fair."""
    experiment = study.experiment
    if study.svm.svm_type.regresses and not experiment.model.no_scale:
        study.experiment = experiment._replace(model=experiment.model._replace(scale_target=True))
        study.recipe = recipe_of(*{*study.recipe, ScaleTarget()})


def has_default_parameters(candidate: Candidate, study: Study) -> bool:
    """Whether it is an SVM with the default C, ν and γ."""
    if candidate.options is None:
        return False
    options, default = candidate.options.over(study.experiment.model), Svm()
    return options.c in (None, default.c) and options.nu in (None, default.nu) and options.gamma is None


def about_candidates(named: Sequence[Candidate], study: Study, procedures: Sequence[Procedure]) -> Iterator[Note]:
    """The notes on the data and the models. An option that one model ignores gets none, as another may use it."""
    yield from data_notes.about_reading(study.data)
    for recipe in dict.fromkeys(procedure.setting.recipe for procedure in procedures):
        yield from vet_scaling(study.svm, recipe, study.data, study.machine.memory)
    for learner, _ in (procedure.setting for procedure in procedures):
        if isinstance(learner, Svm) and not study.scorer.threshold:
            yield from data_notes.undone_weights(learner)
    threshold = study.scorer.threshold
    others = [each.setting.learner.describe() for each in procedures if not isinstance(each.setting.learner, Svm)]
    if others and threshold and threshold.value is not None and not threshold.of_probability:
        yield score_notes.threshold_only_for_svms(others)
    if not (named or find_spec("sklearn")):
        yield score_notes.missing_extra(install_hint("compare"))


def _scikit_names(svm: Svm) -> list[str]:
    """The scikit-learn models that answer the same question as this SVM."""
    if svm.svm_type is SvmType.ONE_CLASS or svm.kernel is Kernel.PRECOMPUTED:
        return []
    return scikit.names_for(classifies=svm.classifies)


def default_candidates(study: Study) -> list[Candidate]:
    kernels = [Kernel.RBF, Kernel.LINEAR] if study.experiment.model.kernel is None else [study.svm.kernel]
    svms = [Candidate(f"svm-{kernel.word}", ModelOptions(kernel=kernel)) for kernel in kernels]
    others = [name for name in _scikit_names(study.svm) if name != scikit.BOOSTING and find_spec("sklearn")]
    return svms + list(map(Candidate, others))


def procedure_of(candidate: Candidate, study: Study, tuning: InnerSearch | None) -> Procedure:
    base = study.svm
    if candidate.options is None:
        require_extra("compare", "sklearn", f"--model {candidate.name}")
        if candidate.name not in _scikit_names(base):
            raise UsageError(
                f"--model {candidate.name} does not apply to -s {base.svm_type.word} -t {base.kernel.word}."
            )
        model = scikit.ScikitModel(candidate.name, base.classifies, base.weights, base.balanced)
        return Procedure(Setting(model, study.recipe))
    options = candidate.options.over(study.experiment.model._replace(svm_type=base.svm_type))
    if _question(options.svm_type, options.kernel) != _question(base.svm_type, base.kernel):
        raise UsageError(
            f"--model {candidate.name} answers another question than the rest. Give its -s or -t 4 to compare itself."
        )
    svm, recipe = choose_setting(options, study.data)
    if svm.probability != base.probability and (study.scorer.threshold or study.scorer.details.probabilities):
        raise UsageError(f"--model {candidate.name}: for a threshold or probabilities, give -b to compare itself.")
    if tuning is None:
        return Procedure(Setting(svm, recipe))
    space = choose_space(tuning.search, svm, options.given, may_be_empty=True)
    return Procedure(Setting(svm, recipe), space if space.axes else None, tuning.inner, tuning.search.sample)


def _question(svm_type: SvmType | None, kernel: Kernel | None) -> tuple[bool, ...]:
    svm_type = svm_type or SvmType.C_SVC
    return svm_type.classifies, svm_type.regresses, kernel is Kernel.PRECOMPUTED
