"""`nested`: the honest score of tuning, from a search inside each outer training set and one test of its winner."""

from collections.abc import Sequence
from typing import NamedTuple

from svmcv.jobs.observer import Observer
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.resampling.evidence import Evidence, gather_evidence
from svmcv.resampling.procedure import INNER_FOLDS, Procedure
from svmcv.resampling.resample import resample
from svmcv.resampling.run import Run, start_run
from svmcv.resampling.searching import open_journal, vet_search
from svmcv.scoring.assessment import Assessment
from svmcv.search.cell import Cell, winner
from svmcv.search.space import SearchOptions, Space, choose_space
from svmcv.study.request import Experiment
from svmcv.study.study import Study
from svmcv.words import counted


class NestedRequest(NamedTuple):
    experiment: Experiment
    search: SearchOptions = SearchOptions()
    inner: int = INNER_FOLDS


class NestedResult(NamedTuple):
    run: Run
    space: Space
    inner: int
    sample: int | None
    assessment: Assessment
    evidence: Evidence
    winners: Sequence[Cell | None]  # by fold; None for an empty one
    inner_mean: float | None
    optimism: float | None


def nest(request: NestedRequest, observer: Observer) -> NestedResult:
    experiment, search, inner = request
    with Study(experiment, observer.progress, observer.on_note) as study:
        space = choose_space(search, study.svm, experiment.model.given)
        procedure = Procedure(study.setting, space, inner, search.sample)
        run = start_run(study, [procedure], [*vet_search(study, space), *study.setting_notes(space.fields)])
        open_journal(study, search.resume, run.division, space, inner, sample=search.sample)
        [result] = resample(study, [(procedure, run.division)])
        evidence, ending = gather_evidence(study, result.solved())

        assessment, cells = result.assessment, [cell for ranking in result.rankings for cell in ranking]
        winners = list(map(winner, result.rankings[: len(assessment.tested)]))
        notes = [*search_notes.about_cells(cells), *run.about_score(result, evidence)]
        if assessment.verdict.capped and not any(cell.scores.verdict.capped for cell in cells):
            notes.append(score_notes.iteration_limit("when it refitted a winner"))
        notes += search_notes.about_winners(space, list(filter(None, winners)))
        run = run.ended(ending, notes, f"{len(winners):,} of {counted(run.division.folds, 'outer fold')}")
        return NestedResult(
            run, space, inner, search.sample, assessment, evidence, winners, result.inner_mean, result.optimism
        )
