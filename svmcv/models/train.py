"""A setting, trained on all of a study's rows and written out as a model."""

from typing import NamedTuple

import numpy as np

from svmcv.errors import RunError
from svmcv.formats.model import Model, format_model
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.learners.threshold import Threshold
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.recipe.recipe import FittedRecipe
from svmcv.settings import Kernel, SvmType
from svmcv.study.setting import for_any_rows
from svmcv.study.study import Study

_TOO_FEW_FOR_DENSITY = "for probabilities LIBSVM needs 5 rows on each side of the border. Leave out -b 1"


class Trained(NamedTuple):
    text: str  # the model file
    support_vectors: int
    recipe: FittedRecipe
    threshold: Threshold | None
    notes: tuple[Note, ...]


def fit_model(study: Study, svm: Svm, threshold_value: float | None) -> Trained:
    data = study.data
    threshold = study.scorer.at(threshold_value).threshold
    rows = np.arange(len(data)) if data.schema.normal is None else np.flatnonzero(data.labels > 0)
    recipe, answer = study.engine.fit(
        Setting(svm, for_any_rows(study.recipe, data)), rows, study.experiment.resampling.seed
    )
    if not answer.verdict.ok:
        raise RunError(f"the setting {svm.describe()} failed: {answer.verdict.reason}.")
    [(solution, support)] = answer.fits
    if svm.probability and svm.svm_type is SvmType.ONE_CLASS and not len(solution.density_marks):
        raise RunError(f"the setting {svm.describe()} failed: {_TOO_FEW_FOR_DENSITY}.")
    vectors = recipe.apply(data.take(support))
    if svm.kernel is Kernel.PRECOMPUTED:  # the model keeps only the serial numbers
        firsts = vectors.starts[:-1]
        vectors = vectors.with_entries(np.ones_like(firsts), vectors.indices[firsts], vectors.values[firsts])
    model = Model(
        svm, solution, vectors, span=data.span, recipe=recipe, schema=data.schema, threshold=threshold, rows=len(rows)
    )
    notes = (score_notes.iteration_limit("for the final model"),) if answer.verdict.capped else ()
    return Trained(format_model(model), len(vectors), recipe, threshold, notes)
