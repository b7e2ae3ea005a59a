"""`train`: one setting, fitted on all rows."""

from typing import NamedTuple

import numpy as np

from svmcv.errors import RunError, UsageError
from svmcv.jobs.observer import Observer
from svmcv.models.train import Trained, train_on_all_rows
from svmcv.notes import data as data_notes
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.resampling.division import Division
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import inner_division, resample
from svmcv.study.request import Experiment
from svmcv.study.study import Study


class TrainRequest(NamedTuple):
    experiment: Experiment
    output: str


class TrainResult(NamedTuple):
    study: Study
    output: str
    trained: Trained
    notes: tuple[Note, ...]


def train_model(request: TrainRequest, observer: Observer) -> TrainResult:
    with Study(request.experiment, observer.progress, observer.on_note) as study:
        scoring, scorer = study.experiment.scoring, study.scorer
        for_tuning = [
            *(["--metric"] if scoring.metrics else []),
            *study.experiment.resampling.words(("groups", "time")),
        ]
        if for_tuning and not scorer.tunes_threshold:
            raise UsageError(
                f"in train, {for_tuning[0]} applies only to --threshold tune. To leave a column out, use --drop."
            )
        study.announce(
            [
                *study.setting_notes(),
                *data_notes.positive_by_default(study.data, scoring, scorer),
                *data_notes.quantities_as_classes(study.data, study.svm.svm_type),
                *study.leak_notes(),
            ]
        )
        threshold = _tuned_threshold(study) if scorer.tunes_threshold else scorer.threshold and scorer.threshold.value
        study.progress.stage = "training"
        model = train_on_all_rows(study, study.setting, threshold)
        notes = dict.fromkeys([*study.notes, *model.notes, *score_notes.about_engine(study.engine)])
        return TrainResult(study, request.output, model, tuple(notes))


def _tuned_threshold(study: Study) -> float | None:
    study.progress.stage = "tuning the threshold"
    resampling, procedure = study.experiment.resampling, Procedure(study.setting)
    whole = Division(study.splitter, resampling, study.scorer, [study.svm])
    division = inner_division(whole, procedure, np.arange(len(study.data)), resampling.seed)
    [tuned] = resample(study, [(procedure._replace(inner=None), division)])
    if tuned.ending.interrupted:
        raise KeyboardInterrupt
    if problem := tuned.ending.failure or tuned.problem:
        raise RunError(problem)
    return tuned.scores.threshold
