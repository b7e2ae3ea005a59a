"""`fit`: from a file to the best SVM, with the score to expect of it. It only composes what other commands do."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.schema import ColumnType
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import DataError, RunError
from svmcv.formats.model import Model
from svmcv.formats.rows import read_rows
from svmcv.formats.source import Source
from svmcv.jobs.observer import Observer
from svmcv.models.held_out import TestResult, read_test_rows, score_on_test_rows
from svmcv.models.importance import Importance, rank_columns
from svmcv.models.train import Trained, train_on, train_on_all_rows
from svmcv.notes import fit as fit_notes
from svmcv.notes import scores as score_notes
from svmcv.notes.data import about_reading
from svmcv.notes.note import Code, Note
from svmcv.resampling.best_svm import best_svm, suits_the_splits
from svmcv.resampling.evidence import Evidence, gather_evidence
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import Ending, Resampled, inner_division, resample, share_of_time
from svmcv.resampling.rivals import Rival, start_rivals
from svmcv.resampling.run import Run, start_run
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.baseline import Baseline
from svmcv.study.automatic import decide
from svmcv.study.request import Experiment
from svmcv.study.study import Study

_FLATTERY = {Code.TEST_OVERLAP, Code.COPIES, Code.UNUSED_QID, Code.TIME_ORDER}


class FitRequest(NamedTuple):
    experiment: Experiment
    output: str
    test: Source | None = None
    time_limit: float | None = None
    plain_splits: bool = False
    trust_indices: bool = False


class FitResult(NamedTuple):
    run: Run
    output: str
    why_split_so: str | None
    procedure: Procedure
    choice: Resampled  # the search on all rows
    trained: Trained
    nested: Resampled | None  # the score comes from this, or else from the test
    test: TestResult | None
    assessment: Assessment
    evidence: Evidence
    baseline: Baseline
    importance: Sequence[Importance]
    rivals: Sequence[Rival]
    notes_on_score: Sequence[Note]  # with a test file, those on the training rows' splits are not among them

    @property
    def is_flattered(self) -> bool:
        """Whether a note says that the scored rows are related to the training rows."""
        return any(note.code in _FLATTERY for note in self.notes_on_score)

    @property
    def leading_date(self) -> str | None:
        """The column that matters most, if it holds dates that the splits have mixed."""
        study = self.run.study
        if self.test or study.experiment.resampling.time:
            return None
        leading = [each.column for each in self.importance[:1] if each.loss > 0]
        dates = (column.name for column in study.data.schema.columns if column.type is ColumnType.DATE)
        return next((name for name in dates if name in leading), None)


def fit_best_svm(request: FitRequest, observer: Observer) -> FitResult:
    deadline = time.monotonic() + request.time_limit if request.time_limit else None
    study, procedure, why_split_so = _plan(request, observer)
    with study:
        test_rows = request.test and read_test_rows(request.test, study, trusted=request.trust_indices)
        run = start_run(study, [procedure], [*about_reading(study.data), *(test_rows.notes if test_rows else ())])
        wait_for_rivals = start_rivals(
            study, procedure.setting.recipe, run.division, test_rows.data if test_rows else None
        )
        choice = _choose(run, procedure, deadline, searches_left=1 if test_rows else 1 + run.division.folds)
        study.progress.stage = "training"
        trained = train_on_all_rows(study, choice.chosen, choice.scores.threshold)

        nested = test = None
        if test_rows:
            test = score_on_test_rows(trained, test_rows, study)
            assessment, evidence, baseline = test.assessment, test.evidence, test.baseline
        else:
            nested = _whole(*resample(study, [(procedure, run.division)], deadline=deadline))
            assessment, evidence, baseline = nested.assessment, _evidence(study, nested), run.baseline

        is_late = choice.ending.out_of_time or bool(nested and nested.ending.out_of_time)
        importance = [] if is_late else _ranked_columns(run, trained, nested, test)
        study.progress.stage = "trying other models"
        rivals = [] if is_late else wait_for_rivals()
        score, metric = assessment.scores().score, run.scorer.metric
        notes = [
            *trained.notes,
            *(test.notes if test else score_notes.flattering_copies(evidence.copies)),
            *fit_notes.about_score(score, [baseline, *([run.last_label] if nested and run.last_label else [])], metric),
            *([fit_notes.time_limit()] if is_late else []),
        ]
        run = run.ended(Ending(out_of_time=is_late), notes, "")
        run = run._replace(notes=tuple(filter(None, map(fit_notes.without_other_options, run.notes))))
        notes_on_score = [*test_rows.notes, *test.notes] if test_rows and test else run.notes
        found = assessment, evidence, baseline, importance, rivals, notes_on_score
        result = FitResult(run, request.output, why_split_so, procedure, choice, trained, nested, test, *found)
        if result.is_flattered or result.leading_date:
            return result
        return result._replace(trained=trained.scored(metric.name, score, evidence.interval(metric)))


def _plan(request: FitRequest, observer: Observer) -> tuple[Study, Procedure, str | None]:
    """The best way to tune and to score that these rows allow, and why it splits them as it does."""

    def on_note(note: Note) -> None:
        if own := fit_notes.without_other_options(note):
            observer.on_note(own)

    asked, splitter = request.experiment, None
    data = read_rows(asked.source, local_machine(asked.resources.jobs, asked.resources.memory).memory, hashed=True)
    for plan in decide(asked, data, plain_splits=request.plain_splits, has_test=bool(request.test)):
        study = Study(plan.experiment, observer.progress, on_note, plan.data)
        study.splitter = splitter = splitter or study.splitter  # groups from a pipe can be read only once
        procedure = best_svm(study, plan.inner, plan.sample)
        if suits_the_splits(procedure, study, nested=not request.test):
            return study, procedure, plan.why_split_so
    raise DataError(fit_notes.too_little_to_split(data.name, study.experiment.resampling, study.scorer.metric))


def _choose(run: Run, procedure: Procedure, deadline: float | None, searches_left: int) -> Resampled:
    """The search on all rows, just as each outer fold runs it on its own."""
    study, final = run.study, procedure._replace(inner=None)
    division = inner_division(run.division, procedure, run.division.rows, study.experiment.resampling.seed)
    study.progress.stage = "choosing"
    study.progress.total = final.trials(division) * searches_left
    return _whole(*resample(study, [(final, division)], deadline=share_of_time(deadline, searches_left)))


def _whole(result: Resampled) -> Resampled:
    """A model is written only with its score, so a run that stops has nothing to show."""
    _stop_at(result.ending)
    return result.solved()


def _stop_at(ending: Ending) -> None:
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.failure:
        raise RunError(ending.failure)


def _evidence(study: Study, nested: Resampled) -> Evidence:
    evidence, ending = gather_evidence(study, nested)
    _stop_at(ending)
    return evidence


def _ranked_columns(run: Run, trained: Trained, nested: Resampled | None, test: TestResult | None) -> list[Importance]:
    """The columns that matter, on the rows that gave the score."""
    study = run.study
    study.progress.stage = "ranking the columns"
    held_out = iter([(trained.model, test.data)]) if test else _models_of_folds(study, nested)
    return rank_columns(study, study.scorer._replace(folds_can_rank=run.scorer.folds_can_rank), held_out)


def _models_of_folds(study: Study, nested: Resampled | None) -> Iterator[tuple[Model, Dataset]]:
    """Each outer fold's winner, with the fold's test rows."""
    assert nested
    [partition] = nested.division.partitions
    for fold, setting in zip(nested.assessment.tested, nested.choices, strict=True):
        if setting:
            trained = train_on(study, setting, np.sort(partition.train(fold.fold - 1)), fold.threshold)
            yield trained.model, study.data.take(fold.rows)
