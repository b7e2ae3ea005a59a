"""`nested`: the honest score of tuning, from a search inside each outer training set and one test of its winner."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from svmcv.jobs.division import divide, division_notes, find_copies, make_splitter
from svmcv.jobs.evidence import Evidence, gather_evidence, rescoring
from svmcv.jobs.observer import Observer
from svmcv.jobs.procedure import INNER_FOLDS, Context, OuterFold, Procedure, assess_outer_folds, outer_folds
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Ending, Run, about_score, describe_run
from svmcv.jobs.searching import open_journal, vet_search
from svmcv.jobs.setup import set_up
from svmcv.learners.setting import Setting
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.copies import Copies, score_without_copies
from svmcv.search.search import Cell, winner
from svmcv.search.space import SearchOptions, Space, choose_space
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
    copies: Copies
    evidence: Evidence
    winners: Sequence[Cell | None]  # by fold; None for an empty one

    @property
    def inner_mean(self) -> float | None:
        scores = [cell.scores.score for cell in self.winners if cell and cell.scores.score is not None]
        return math.fsum(scores) / len(scores) if scores else None

    @property
    def optimism(self) -> float | None:
        """How much better the winners looked inside their searches than they scored outside."""
        inner = self.inner_mean
        outer = self.assessment.scores().score
        if inner is None or outer is None:
            return None
        return outer - inner if self.run.scorer.metric.minimised else inner - outer


def nest(request: NestedRequest, observer: Observer) -> NestedResult:
    setup, (experiment, search, inner) = set_up(request.experiment), request
    space = choose_space(search, setup.svm, experiment.model.given)
    splitter = make_splitter(setup)
    procedure = Procedure(Setting(setup.svm, setup.recipe), space, inner, search.sample)
    division = divide(setup.data, splitter, experiment.resampling, setup.scorer, [setup.svm], one_setting=False)
    early = [*vet_search(setup, space), *setup.notes(space.fields), *division_notes(setup, splitter, division)]
    notes = list(observer.announce(early))
    masks = find_copies(setup, division)
    folds = list[OuterFold]()
    evidence = Evidence()
    ending = Ending()
    observer.progress.total = procedure.trials(division) * (1 + experiment.scoring.permutations)
    with (
        open_journal(search.resume, setup, splitter, division, space, inner, {"sample": search.sample}) as journal,
        setup.engine(observer) as engine,
    ):
        context = Context(setup.data, splitter, experiment.resampling, engine, observer.progress, journal)
        try:
            folds.extend(outer_folds(context, procedure, division))
            whole = assess_outer_folds(folds, division)
            evidence = gather_evidence(context, division, whole, experiment.scoring, rescoring(procedure))
        except KeyboardInterrupt:
            ending = Ending(f"{len(folds):,} of {counted(len(masks), 'outer fold')}")
    assessment = assess_outer_folds(folds, division)
    copies = score_without_copies(assessment, masks)
    cells = [cell for fold in folds for cell in fold.ranking]
    winners = [winner(fold.ranking) for fold in folds]
    notes += search_notes.about_cells(cells)
    notes += about_score(setup, division, assessment.scores().score, [assessment.pooled])
    notes += score_notes.flattering_copies(copies)
    if assessment.verdict.capped and not any(cell.scores.verdict.capped for cell in cells):
        notes.append(score_notes.iteration_limit("when it refitted a winner"))
    notes += search_notes.about_winners(space, list(filter(None, winners)))
    run = describe_run(setup, division, engine, notes, ending)
    return NestedResult(run, space, inner, search.sample, assessment, copies, evidence, winners)
