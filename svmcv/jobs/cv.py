"""`cv`: cross-validate one setting."""

from typing import NamedTuple

from svmcv.jobs.observer import Observer
from svmcv.notes import scores as score_notes
from svmcv.resampling.evidence import Evidence, gather_evidence
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import resample
from svmcv.resampling.run import Run, start_run
from svmcv.scoring.assessment import Assessment
from svmcv.study.request import Experiment
from svmcv.study.study import Study
from svmcv.words import counted


class CvResult(NamedTuple):
    run: Run
    assessment: Assessment
    evidence: Evidence


def cross_validate(experiment: Experiment, observer: Observer) -> CvResult:
    with Study(experiment, observer.progress, observer.on_note) as study:
        procedure = Procedure(study.setting)
        run = start_run(study, [procedure], study.setting_notes())
        [result] = resample(study, [(procedure, run.division)])
        evidence, ending = gather_evidence(study, result.solved())
        notes = list(run.about_score(result, evidence))
        if result.assessment.verdict.capped:
            notes.append(score_notes.iteration_limit("in at least one fold"))
        finished = f"{len(result.assessment.tested):,} of {counted(run.division.folds, 'fold')}"
        return CvResult(run.ended(ending, notes, finished), result.assessment, evidence)
