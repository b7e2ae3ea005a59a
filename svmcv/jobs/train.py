"""`train`: one setting, fitted on all rows."""

from typing import NamedTuple

import numpy as np

from svmcv.engine.evaluate import Engine
from svmcv.formats.model import Model, format_model
from svmcv.jobs.observer import Observer
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Summary, require_solved
from svmcv.jobs.setting import for_any_rows
from svmcv.jobs.setup import Setup, set_up
from svmcv.learners.learner import failure
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.notes import data as data_notes
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.recipe.recipe import Recipe
from svmcv.settings import Kernel, SvmType

_TOO_FEW_FOR_DENSITY = "for probabilities LIBSVM needs 5 rows on each side of the border. Leave out -b 1"


class TrainRequest(NamedTuple):
    experiment: Experiment
    output: str


class Trained(NamedTuple):
    text: str  # the model file
    support_vectors: int
    notes: tuple[Note, ...]


class TrainResult(NamedTuple):
    request: TrainRequest
    data: Summary
    svm: Svm
    recipe: Recipe
    model: Trained
    notes: tuple[Note, ...]


def train_model(request: TrainRequest, observer: Observer) -> TrainResult:
    setup = set_up(request.experiment)
    early = observer.announce([*setup.notes(), *data_notes.quantities_as_classes(setup.data, setup.svm.svm_type)])
    observer.progress.stage = "training"
    with setup.engine(observer) as engine:
        model = fit_model(setup, engine, setup.svm)
    notes = (*early, *model.notes, *score_notes.about_engine(engine))
    summary = Summary.of(setup.data, has_classes=not setup.svm.svm_type.regresses)
    return TrainResult(request, summary, setup.svm, setup.recipe, model, notes)


def fit_model(setup: Setup, engine: Engine, svm: Svm) -> Trained:
    data = setup.data
    recipe, answer = engine.fit(Setting(svm, for_any_rows(setup.recipe, data)), setup.experiment.resampling.seed)
    require_solved(svm, answer.verdict)
    [(solution, support)] = answer.fits
    if svm.probability and svm.svm_type is SvmType.ONE_CLASS and not len(solution.density_marks):
        require_solved(svm, failure(_TOO_FEW_FOR_DENSITY).verdict)
    vectors = recipe.apply(data.take(support))
    if svm.kernel is Kernel.PRECOMPUTED:  # the model keeps only the serial numbers
        firsts = vectors.starts[:-1]
        vectors = vectors.with_entries(np.ones_like(firsts), vectors.indices[firsts], vectors.values[firsts])
    model = Model(svm, solution, vectors, span=data.span, recipe=recipe, schema=data.schema, rows=len(data))
    notes = (score_notes.iteration_limit("for the final model"),) if answer.verdict.capped else ()
    return Trained(format_model(model), len(vectors), notes)
