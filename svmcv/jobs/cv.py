"""`cv`: cross-validate one setting."""

from typing import NamedTuple

from svmcv.engine.evaluate import Batch
from svmcv.engine.outcome import Outcome
from svmcv.jobs.division import divide, division_notes, find_copies, make_splitter
from svmcv.jobs.evidence import Evidence, gather_evidence, rescoring
from svmcv.jobs.observer import Observer
from svmcv.jobs.procedure import Context, OuterFold, Procedure, assess_outer_folds, outer_folds
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Ending, Run, about_score, describe_run, evaluate_one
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
    evidence: Evidence


def cross_validate(request: CvRequest, observer: Observer) -> CvResult:
    setup = set_up(request.experiment)
    splitter = make_splitter(setup)
    resampling = setup.experiment.resampling
    scoring = setup.experiment.scoring
    division = divide(setup.data, splitter, resampling, setup.scorer, [setup.svm])
    notes = list(observer.announce([*setup.notes(), *division_notes(setup, splitter, division)]))
    procedure = Procedure(Setting(setup.svm, setup.recipe))
    masks = find_copies(setup, division)
    observer.progress.total = procedure.trials(division) * (1 + scoring.permutations)
    folds = list[OuterFold]()
    outcome = None
    evidence = Evidence()
    is_interrupted = False

    def assess_so_far() -> Assessment:
        if procedure.chooses(division.scorer):
            return assess_outer_folds(folds, division)
        so_far = outcome or engine.unfinished.get(0) or Outcome(division.partitions, None)
        return assess_outcome(so_far, setup.data, division.scorer)

    with setup.engine(observer) as engine:
        context = Context(setup.data, splitter, resampling, engine, observer.progress)
        try:
            if procedure.chooses(division.scorer):
                folds.extend(outer_folds(context, procedure, division))
            else:
                trial = context.trial(procedure.setting, division.partitions)
                outcome = evaluate_one(engine, Batch([trial], division.scorer.details))
            assessment = assess_so_far()
            evidence = gather_evidence(context, division, assessment, scoring, rescoring(procedure))
        except KeyboardInterrupt:
            assessment, is_interrupted = assess_so_far(), True
    ending = Ending(f"{len(assessment.tested):,} of {counted(len(masks), 'fold')}" if is_interrupted else None)
    copies = score_without_copies(assessment, masks)
    notes += about_score(setup, division, assessment.scores().score, [assessment.pooled])
    notes += score_notes.flattering_copies(copies)
    if assessment.verdict.capped:
        notes.append(score_notes.iteration_limit("in at least one fold"))
    return CvResult(describe_run(setup, division, engine, notes, ending), assessment, copies, evidence)
