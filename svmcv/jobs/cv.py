"""`cv`: cross-validate one setting."""

from typing import NamedTuple

from svmcv.engine.evaluate import Batch
from svmcv.engine.outcome import Outcome, Trial
from svmcv.jobs.division import divide, division_notes, find_copies, make_splitter
from svmcv.jobs.observer import Observer
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Ending, Run, about_score, conclude, evaluate_one
from svmcv.jobs.setup import set_up
from svmcv.learners.setting import Setting
from svmcv.notes import scores as score_notes
from svmcv.scoring.assessment import Assessment, assess_outcome
from svmcv.scoring.copies import Copies, score_without_copies
from svmcv.words import counted


class CvRequest(NamedTuple):
    experiment: Experiment


class CvResult(NamedTuple):
    run: Run
    assessment: Assessment
    copies: Copies


def cross_validate(request: CvRequest, observer: Observer) -> CvResult:
    setup = set_up(request.experiment)
    splitter = make_splitter(setup)
    division = divide(setup.data, splitter, setup.experiment.resampling, setup.scorer, [setup.svm])
    notes = list(observer.announce([*setup.notes(), *division_notes(setup, splitter, division)]))
    trial, masks = Trial(Setting(setup.svm, setup.recipe), division.partitions), find_copies(setup, division)
    observer.progress.total, ending = 1, Ending()
    with setup.engine(observer) as engine:
        try:
            outcome = evaluate_one(engine, Batch([trial], division.scorer.details))
        except KeyboardInterrupt:
            outcome = engine.unfinished.get(0) or Outcome(division.partitions, None)
            ending = Ending(f"{len(list(outcome.folds())):,} of {counted(len(masks), 'fold')}")
    assessment = assess_outcome(outcome, setup.data, division.scorer)
    copies = score_without_copies(assessment, masks)
    notes += about_score(setup, division, assessment.scores().score, [assessment.pooled])
    notes += score_notes.flattering_copies(copies)
    if assessment.verdict.capped:
        notes.append(score_notes.iteration_limit("in at least one fold"))
    return CvResult(conclude(setup, division, engine, notes, ending), assessment, copies)
