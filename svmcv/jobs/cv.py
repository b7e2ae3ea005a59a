"""`cv`: cross-validate one setting."""

from typing import NamedTuple

from svmcv.jobs.observer import Observer
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Code, Note
from svmcv.resampling.evidence import Evidence, gather_evidence
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import resample
from svmcv.resampling.run import Run, start_run
from svmcv.scoring.assessment import Assessment
from svmcv.study.request import Experiment
from svmcv.study.study import Study
from svmcv.words import counted

_UNTUNED = Note(Code.UNTUNED, "The score is untuned. To search for a better setting, use `svmcv fit`.")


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
        if result.assessment.tested and _is_untuned_table(study):
            notes.append(_UNTUNED)
        finished = f"{len(result.assessment.tested):,} of {counted(run.division.folds, 'fold')}"
        return CvResult(run.ended(ending, notes, finished), result.assessment, evidence)


def _is_untuned_table(study: Study) -> bool:
    """LIBSVM's defaults suit few tables. With an svmlight file they are what a user of svm-train expects."""
    return bool(study.data.schema.columns) and {"c", "gamma", "nu"}.isdisjoint(study.experiment.model.given)
