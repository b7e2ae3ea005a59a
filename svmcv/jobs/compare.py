"""`compare`: several models on the same splits, and whether they really differ."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from svmcv.engine.evaluate import Batch
from svmcv.engine.outcome import Trial
from svmcv.errors import UsageError, install_hint, require_extra
from svmcv.jobs.division import divide, division_notes, find_copies, make_splitter
from svmcv.jobs.observer import Observer
from svmcv.jobs.requests import Experiment, ModelOptions
from svmcv.jobs.run import Ending, Run, about_score, conclude
from svmcv.jobs.setting import choose_setting, vet_scaling
from svmcv.jobs.setup import Setup, set_up
from svmcv.learners import scikit
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.notes import data as data_notes
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.scoring.assessment import Assessment, Scores, assess_outcome
from svmcv.scoring.copies import Copies, score_without_copies
from svmcv.scoring.significance import corrected_t_test
from svmcv.settings import Kernel, SvmType
from svmcv.words import counted


class Entrant(NamedTuple):
    """A model that the user named: an SVM with these options over the shared ones, or else scikit-learn's."""

    name: str
    options: ModelOptions | None = None


class CompareRequest(NamedTuple):
    experiment: Experiment
    entrants: Sequence[Entrant] = ()  # by default, all that apply
    holdout: float = 0.25


class Contender(NamedTuple):
    name: str
    setting: Setting
    holdout: Scores
    assessment: Assessment
    copies: Copies
    p_value: float | None = None  # against the best

    @property
    def scores(self) -> Scores:
        return self.assessment.scores()


class CompareResult(NamedTuple):
    run: Run
    holdout: float
    ranking: Sequence[Contender]


def compare_models(request: CompareRequest, observer: Observer) -> CompareResult:
    setup = set_up(request.experiment)
    data, splitter, resampling = setup.data, make_splitter(setup), setup.experiment.resampling
    settings = {entrant.name: _setting_of(entrant, setup) for entrant in request.entrants or _default_entrants(setup)}
    learners = [setting.learner for setting in settings.values()]
    division = divide(data, splitter, resampling, setup.scorer, learners)
    single = divide(data, splitter, resampling._replace(holdout=request.holdout, repeats=1), setup.scorer, learners)
    early = [*_about_entrants(request, setup, list(settings.values())), *division_notes(setup, splitter, division)]
    notes, masks = list(observer.announce(early)), find_copies(setup, division)

    trials = [Trial(setting, each.partitions) for setting in settings.values() for each in (single, division)]
    observer.progress.total, interrupted = len(trials), False
    assessed: dict[int, Assessment] = {}
    with setup.engine(observer) as engine:
        try:
            for number, outcome in engine.evaluate(Batch(trials, setup.scorer.details)):
                assessed[number] = assess_outcome(outcome, data, (division if number % 2 else single).scorer)
        except KeyboardInterrupt:
            interrupted = True
    finished = [
        Contender(name, setting, once.scores(), folds, score_without_copies(folds, masks))
        for number, (name, setting) in enumerate(settings.items())
        if (once := assessed.get(2 * number)) and (folds := assessed.get(2 * number + 1))
    ]
    ranking = _ranked(finished, int(np.count_nonzero(np.diff(division.partitions[0].bounds))))

    notes += score_notes.about_models({each.name: (each.holdout.verdict, each.scores.verdict) for each in ranking})
    ending = Ending(f"{len(ranking):,} of {counted(len(settings), 'model')}" if interrupted else None)
    if ranking:
        notes += about_score(setup, division, ranking[0].scores.score, [each.assessment.pooled for each in ranking])
        notes += score_notes.flattering_copies(ranking[0].copies)
        ending = ending._replace(failure="no model has a score." if ranking[0].scores.score is None else None)
    return CompareResult(conclude(setup, division, engine, notes, ending), request.holdout, ranking)


def _ranked(contenders: Sequence[Contender], folds: int) -> list[Contender]:
    """Best first, and each of the others with its p-value against the best."""
    ranking = sorted(contenders, key=lambda each: each.assessment.scorer.metric.loss(each.scores.score))
    test_share = 1 / max(folds - 1, 1)
    return ranking[:1] + [
        each._replace(p_value=corrected_t_test(ranking[0].scores.folds, each.scores.folds, test_share))
        for each in ranking[1:]
    ]


def _scikit_names(svm: Svm) -> list[str]:
    """The scikit-learn models that answer the same question as this SVM."""
    if svm.svm_type is SvmType.ONE_CLASS or svm.kernel is Kernel.PRECOMPUTED:
        return []
    return scikit.names_for(classifies=svm.classifies)


def _default_entrants(setup: Setup) -> list[Entrant]:
    kernels = [Kernel.RBF, Kernel.LINEAR] if setup.experiment.model.kernel is None else [setup.svm.kernel]
    svms = [Entrant(f"svm-{kernel.word}", ModelOptions(kernel=kernel)) for kernel in kernels]
    return svms + [Entrant(name) for name in _scikit_names(setup.svm) if find_spec("sklearn")]


def _setting_of(entrant: Entrant, setup: Setup) -> Setting:
    base = setup.svm
    if entrant.options is None:
        require_extra("compare", "sklearn", f"--model {entrant.name}")
        if entrant.name not in _scikit_names(base):
            raise UsageError(f"--model {entrant.name} does not apply to -s {base.svm_type.word} -t {base.kernel.word}.")
        return Setting(scikit.ScikitModel(entrant.name, base.classifies, base.weights, base.balanced), setup.recipe)
    options = entrant.options.over(setup.experiment.model._replace(svm_type=base.svm_type))
    if _question(options.svm_type, options.kernel) != _question(base.svm_type, base.kernel):
        raise UsageError(
            f"--model {entrant.name} answers another question than the rest. Give its -s or -t 4 to compare itself."
        )
    return Setting(*choose_setting(options, setup.data))


def _question(svm_type: SvmType | None, kernel: Kernel | None) -> tuple[bool, ...]:
    svm_type = svm_type or SvmType.C_SVC
    return svm_type.classifies, svm_type.regresses, kernel is Kernel.PRECOMPUTED


def _about_entrants(request: CompareRequest, setup: Setup, settings: Sequence[Setting]) -> Iterator[Note]:
    """An option that one model ignores gets no note, because another may use it."""
    data = setup.data
    yield from data_notes.about_reading(data)
    for recipe in dict.fromkeys(setting.recipe for setting in settings):
        yield from vet_scaling(setup.svm, recipe, data, setup.machine.memory)
    if not (request.entrants or find_spec("sklearn")):
        yield score_notes.missing_extra(install_hint("compare"))
