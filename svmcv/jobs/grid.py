"""`grid`: search for the best setting, and if asked refit it and test it."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from svmcv.engine.evaluate import Batch
from svmcv.engine.outcome import Trial
from svmcv.errors import SvmcvError
from svmcv.formats.source import Source
from svmcv.jobs.division import divide, division_notes, find_copies, make_splitter
from svmcv.jobs.observer import Observer
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Ending, Run, about_score, conclude, evaluate_one
from svmcv.jobs.searching import journal_scope, open_journal
from svmcv.jobs.setup import set_up
from svmcv.jobs.test import TestResult, read_test_rows, score_on_test_rows
from svmcv.jobs.train import Trained, fit_model
from svmcv.learners.setting import Setting
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.notes.note import Code, Note
from svmcv.scoring.assessment import Assessment, assess_outcome
from svmcv.scoring.copies import Copies, CopyMasks, score_without_copies
from svmcv.search.search import Cell, Quest, Search, expected_cells, why_no_winner, winner
from svmcv.search.space import SearchOptions, Space, choose_space
from svmcv.words import counted

_MANY_COPIES = 0.05  # of the tested rows


class GridRequest(NamedTuple):
    experiment: Experiment
    search: SearchOptions = SearchOptions()
    assess: bool = False  # keep the winner's predictions
    refit: bool = False
    test: Source | None = None
    trust_indices: bool = False


class GridResult(NamedTuple):
    run: Run
    space: Space
    ranking: Sequence[Cell]
    assessment: Assessment | None  # the winner's
    copies: Copies | None
    model: Trained | None  # the refitted winner
    test: TestResult | None

    @property
    def best(self) -> Cell | None:
        return winner(self.ranking)


def search_grid(request: GridRequest, observer: Observer) -> GridResult:
    deadline = request.search.time_limit and time.monotonic() + request.search.time_limit
    setup, progress = set_up(request.experiment), observer.progress
    space = choose_space(request.search, setup.svm, setup.experiment.model.given)
    splitter = make_splitter(setup)
    resampling = setup.experiment.resampling
    sample = splitter.sample(request.search.sample, resampling.seed)
    division = divide(setup.data, splitter, resampling, setup.scorer, [setup.svm], sample)
    test_rows = request.test and read_test_rows(request.test, setup, trusted=request.trust_indices)
    early = [*setup.notes(), *division_notes(setup, splitter, division), *search_notes.about_space(space)]
    notes = list(observer.announce([*early, *(test_rows.notes if test_rows else ())]))
    masks, scorer = find_copies(setup, division), division.scorer
    assessment, model, test, ending = None, None, None, Ending()
    progress.total = expected_cells(space)
    with (
        open_journal(request.search.resume, setup, splitter, division, space) as journal,
        setup.engine(observer) as engine,
    ):
        quest = Quest(space, setup.svm, setup.recipe, scorer)
        search = Search(quest, setup.data, division.partitions, progress, journal, journal_scope("", division))
        observer.on_search(conclude(setup, division, engine, (), ending), space, search)
        try:
            search.run(engine, deadline)
            ending = Ending(out_of_time=not search.is_finished)
            if not (best := winner(search.ranking())):
                ending = Ending(failure=why_no_winner(search.ranking(), scorer.metric.name))
            if best and (request.assess or division.leaks or _has_many(masks)):
                again = Batch(
                    [Trial(Setting(best.svm, setup.recipe), division.partitions)], scorer.details, is_refit=True
                )
                assessment = assess_outcome(search.best_outcome or evaluate_one(engine, again), setup.data, scorer)
            if best and (request.refit or test_rows):
                progress.stage = "refitting"
                model = fit_model(setup, engine, best.svm)
            if model and test_rows:
                test = score_on_test_rows(model, test_rows, setup, progress)
        except KeyboardInterrupt:
            ending = Ending(counted(len(search.ranking()), "cell"))
        except SvmcvError as error:
            if not search.ranking():
                raise
            ending = Ending(
                None if search.is_finished or ending.out_of_time else counted(len(search.ranking()), "cell"), str(error)
            )
    ranking = search.ranking()
    copies = assessment and score_without_copies(assessment, masks)
    notes += [*search_notes.about_cells(ranking), *(model.notes if model else ()), *(test.notes if test else ())]
    if ending.out_of_time:
        notes.append(search_notes.time_limit(len(ranking), has_journal=bool(request.search.resume)))
    if winner(ranking) and not ending.interrupted:
        notes += about_score(setup, division, ranking[0].scores.score, [assessment.pooled] if assessment else [])
        notes += search_notes.about_winner(space, scorer.metric, ranking)
        notes += _about_trust(
            len(ranking), copies, tested=bool(test) and all(n.code is not Code.TEST_OVERLAP for n in notes)
        )
    return GridResult(conclude(setup, division, engine, notes, ending), space, ranking, assessment, copies, model, test)


def _has_many(masks: CopyMasks) -> bool:
    return sum(int(mask.sum()) for mask in masks.values()) >= _MANY_COPIES * sum(map(len, masks.values()))


def _about_trust(cells: int, copies: Copies | None, *, tested: bool) -> Iterator[Note]:
    """How far the winner's score can be trusted. `tested` says that a sound test score stands beside it."""
    if copies:
        yield from score_notes.flattering_copies(copies)
    if cells > 1 and not tested:
        yield search_notes.optimistic(cells)
