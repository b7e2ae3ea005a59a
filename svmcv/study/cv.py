"""Cross-validate one setting."""

from typing import NamedTuple

from svmcv.study import notes
from svmcv.study.scores import Assessment, Baseline
from svmcv.study.study import Run, Study
from svmcv.words import counted


class CvResult(NamedTuple):
    run: Run
    assessment: Assessment
    baseline: Baseline


def cross_validate(study: Study) -> CvResult:
    partitions, trivial = study.split(study.request.resampling)
    assessment, study.progress.total = Assessment(study.data, study.metric), 1
    with study.running():
        assessment.add(study.evaluate_one(study.setting, partitions))
    for outcome in study.engine.unfinished.values():
        assessment.add(outcome)
    found = [*notes.against_baseline(assessment.scores().score, trivial, study.metric, study.setting)]
    if assessment.capped:
        found.append(notes.iteration_limit("in at least one fold"))
    finished = f"{len(assessment.folds):,} of {counted(sum(each.folds for each in partitions), 'fold')}"
    return CvResult(study.conclude(found, finished), assessment, trivial)
