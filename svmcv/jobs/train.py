"""`train`: one setting, fitted on all rows."""

from typing import NamedTuple

import numpy as np

from svmcv.data.summary import Summary
from svmcv.engine.evaluate import Engine
from svmcv.errors import UsageError
from svmcv.formats.model import Model, format_model
from svmcv.jobs.division import make_splitter
from svmcv.jobs.observer import Observer
from svmcv.jobs.procedure import Context, Procedure, choose, inner_division
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import require_solved
from svmcv.jobs.setting import for_any_rows
from svmcv.jobs.setup import Setup, set_up
from svmcv.learners.learner import failure
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.learners.threshold import Threshold
from svmcv.notes import data as data_notes
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.progress import Progress
from svmcv.recipe.recipe import FittedRecipe, Recipe
from svmcv.settings import Kernel, SvmType

_TOO_FEW_FOR_DENSITY = "for probabilities LIBSVM needs 5 rows on each side of the border. Leave out -b 1"


class TrainRequest(NamedTuple):
    experiment: Experiment
    output: str


class Trained(NamedTuple):
    text: str  # the model file
    support_vectors: int
    recipe: FittedRecipe
    threshold: Threshold | None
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
    for option, given in (
        ("--metric", setup.experiment.scoring.metrics),
        ("--groups", setup.experiment.resampling.groups),
    ):
        if given and not setup.scorer.tunes_threshold:
            raise UsageError(f"in train, {option} applies only to --threshold tune.")
    positive = data_notes.positive_by_default(setup.data, setup.experiment.scoring, setup.scorer)
    early = observer.announce(
        [*setup.notes(), *positive, *data_notes.quantities_as_classes(setup.data, setup.svm.svm_type)]
    )
    with setup.engine(observer) as engine:
        threshold = setup.scorer.threshold and setup.scorer.threshold.value
        if setup.scorer.tunes_threshold:
            threshold = _tune_threshold(setup, engine, observer.progress)
        observer.progress.stage = "training"
        model = fit_model(setup, engine, setup.svm, threshold)
    notes = (*early, *model.notes, *score_notes.about_engine(engine))
    return TrainResult(request, setup.summary, setup.svm, setup.recipe, model, notes)


def _tune_threshold(setup: Setup, engine: Engine, progress: Progress) -> float | None:
    progress.stage, resampling = "tuning the threshold", setup.experiment.resampling
    context = Context(setup.data, make_splitter(setup), resampling, engine, progress)
    procedure = Procedure(Setting(setup.svm, setup.recipe))
    rows = np.arange(len(setup.data))
    return choose(context, procedure, inner_division(context, procedure, setup.scorer, rows, resampling.seed)).threshold


def fit_model(setup: Setup, engine: Engine, svm: Svm, threshold_value: float | None) -> Trained:
    data = setup.data
    threshold = setup.scorer.at(threshold_value).threshold
    rows = np.arange(len(data)) if data.schema.normal is None else np.flatnonzero(data.labels > 0)
    recipe, answer = engine.fit(Setting(svm, for_any_rows(setup.recipe, data)), rows, setup.experiment.resampling.seed)
    require_solved(svm, answer.verdict)
    [(solution, support)] = answer.fits
    if svm.probability and svm.svm_type is SvmType.ONE_CLASS and not len(solution.density_marks):
        require_solved(svm, failure(_TOO_FEW_FOR_DENSITY).verdict)
    vectors = recipe.apply(data.take(support))
    if svm.kernel is Kernel.PRECOMPUTED:  # the model keeps only the serial numbers
        firsts = vectors.starts[:-1]
        vectors = vectors.with_entries(np.ones_like(firsts), vectors.indices[firsts], vectors.values[firsts])
    model = Model(
        svm, solution, vectors, span=data.span, recipe=recipe, schema=data.schema, threshold=threshold, rows=len(rows)
    )
    notes = (score_notes.iteration_limit("for the final model"),) if answer.verdict.capped else ()
    return Trained(format_model(model), len(vectors), recipe, threshold, notes)
