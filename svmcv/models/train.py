"""A setting, trained on a study's rows, as a model that can be applied and written out."""

from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.errors import RunError
from svmcv.formats.model import Model, format_model
from svmcv.formats.origin import Origin, versions
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.settings import Kernel, SvmType
from svmcv.study.setting import for_any_rows
from svmcv.study.study import Study

_TOO_FEW_FOR_DENSITY = "for probabilities LIBSVM needs 5 rows on each side of the border. Leave out -b 1"


class Trained(NamedTuple):
    model: Model
    notes: tuple[Note, ...]

    @property
    def text(self) -> str:
        """The model file."""
        return format_model(self.model)

    def scored(self, metric: str, score: float | None, interval: tuple[float, float] | None) -> "Trained":
        """The same model, with the score that it is to remember."""
        origin = self.model.origin and self.model.origin._replace(score=score, metric=metric, interval=interval)
        return self._replace(model=self.model._replace(origin=origin))


def train_on_all_rows(study: Study, setting: Setting, threshold_value: float | None) -> Trained:
    """The model that a command keeps."""
    data, experiment = study.data, study.experiment
    rows = np.arange(len(data)) if data.schema.normal is None else np.flatnonzero(data.labels > 0)
    svm = setting.learner
    assert isinstance(svm, Svm)
    estimates = svm.probability or bool(experiment.model.store_probabilities)
    setting = Setting(svm._replace(probability=estimates), for_any_rows(setting.recipe, data))
    model, notes = train_on(study, setting, rows, threshold_value)
    origin = Origin(experiment.command, data.sha256, experiment.resampling.seed, versions())
    return Trained(model._replace(svm=svm, origin=origin), notes)


def train_on(study: Study, setting: Setting, rows: Ints, threshold_value: float | None) -> Trained:
    """The `rows` ascend."""
    data, svm = study.data, setting.learner
    assert isinstance(svm, Svm)
    recipe, answer = study.engine.fit(setting, rows, study.experiment.resampling.seed)
    if not answer.verdict.ok:
        raise RunError(f"the setting {svm.describe()} failed: {answer.verdict.reason}.")
    [(solution, support)] = answer.fits
    if svm.probability and svm.svm_type is SvmType.ONE_CLASS and not len(solution.density_marks):
        raise RunError(f"the setting {svm.describe()} failed: {_TOO_FEW_FOR_DENSITY}.")
    vectors = recipe.apply(data.take(support))
    if svm.kernel is Kernel.PRECOMPUTED:  # the model keeps only the serial numbers
        firsts = vectors.starts[:-1]
        vectors = vectors.with_entries(np.ones_like(firsts), vectors.indices[firsts], vectors.values[firsts])
    threshold = study.scorer.at(threshold_value).threshold
    model = Model(
        svm, solution, vectors, span=data.span, recipe=recipe, schema=data.schema, threshold=threshold, rows=len(rows)
    )
    return Trained(model, (score_notes.iteration_limit("for the final model"),) if answer.verdict.capped else ())
