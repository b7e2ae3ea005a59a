"""The final model: one setting, fitted on all rows."""

from typing import NamedTuple

import numpy as np

from svmcv.dataset.scaling import Scaling, measure_ranges
from svmcv.native.model_file import Model, format_model
from svmcv.settings import Kernel, Setting, SvmType
from svmcv.study import notes
from svmcv.study.study import Run, Study, unsolved


class Fitted(NamedTuple):
    text: str  # the model file
    support_vectors: int


class TrainResult(NamedTuple):
    run: Run
    path: str
    model: Fitted


def fit_model(study: Study, setting: Setting) -> Fitted:
    data = study.data
    answer = study.engine.fit(setting, len(data), study.request.resampling.seed)
    if answer.solution is None or answer.support is None:
        raise unsolved(setting, answer.reason)
    if setting.probability and setting.svm_type is SvmType.ONE_CLASS and not len(answer.solution.density_marks):
        raise unsolved(setting, "for probabilities LIBSVM needs 5 rows on each side of the border. Leave out -b 1")
    if answer.log.capped:
        study.notes.append(notes.iteration_limit("for the final model"))
    vectors = data.take(answer.support)
    scaling = Scaling(measure_ranges(data), setting.scale) if setting.scale else None
    if scaling:
        vectors = scaling.apply(vectors)
    if setting.kernel is Kernel.PRECOMPUTED:
        firsts = vectors.starts[:-1]
        vectors = vectors.with_entries(np.ones_like(firsts), vectors.indices[firsts], vectors.values[firsts])
    return Fitted(format_model(Model(setting, answer.solution, vectors, scaling, data.span)), len(vectors))


def train_model(study: Study, path: str) -> TrainResult:
    study.progress.stage = "training"
    with study.running():
        model = fit_model(study, study.setting)
    if study.interrupted:
        raise KeyboardInterrupt
    return TrainResult(study.conclude(()), path, model)
