"""`grid`: search for the best setting, and if asked refit it and test it."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from svmcv.engine.evaluate import Batch
from svmcv.errors import SvmcvError, UsageError
from svmcv.formats.source import Source
from svmcv.jobs.division import Division, divide, division_notes, find_copies, make_splitter
from svmcv.jobs.evidence import Evidence, Shuffle, gather_evidence
from svmcv.jobs.observer import Observer
from svmcv.jobs.procedure import Context, journal_scope, new_search
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Ending, Run, about_score, conclude, evaluate_one
from svmcv.jobs.searching import open_journal, vet_search
from svmcv.jobs.setup import set_up
from svmcv.jobs.test import TestResult, read_test_rows, score_on_test_rows
from svmcv.jobs.train import Trained, fit_model
from svmcv.learners.setting import Setting
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.notes.note import Code
from svmcv.scoring.assessment import Assessment, assess_outcome
from svmcv.scoring.copies import Copies, CopyMasks, score_without_copies
from svmcv.search.search import Cell, Search, why_no_winner, winner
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
    evidence: Evidence
    model: Trained | None  # the refitted winner
    test: TestResult | None

    @property
    def best(self) -> Cell | None:
        return winner(self.ranking)


def search_grid(request: GridRequest, observer: Observer) -> GridResult:
    deadline = request.search.time_limit and time.monotonic() + request.search.time_limit
    _check_evidence(request)
    setup, progress, (_, options, resampling, scoring, _) = (
        set_up(request.experiment),
        observer.progress,
        request.experiment,
    )
    space, splitter = choose_space(request.search, setup.svm, options.given), make_splitter(setup)
    sample = splitter.sample(request.search.sample, resampling.seed)
    division = divide(setup.data, splitter, resampling, setup.scorer, [setup.svm], sample)
    test_rows = request.test and read_test_rows(request.test, setup, trusted=request.trust_indices)
    early = [*vet_search(setup, space), *setup.notes(space.fields), *division_notes(setup, splitter, division)]
    notes = list(observer.announce([*early, *(test_rows.notes if test_rows else ())]))
    masks, scorer, setting = find_copies(setup, division), division.scorer, Setting(setup.svm, setup.recipe)
    wants_assessment = request.assess or len(scorer.metrics) > 1 or bool(options.select or scoring.permutations)
    assessment, evidence, model, test, ending = None, Evidence(), None, None, Ending()
    progress.total = space.expected_cells * (1 + scoring.permutations)
    with (
        open_journal(request.search.resume, setup, splitter, division, space) as journal,
        setup.engine(observer) as engine,
    ):
        context = Context(setup.data, splitter, resampling, engine, progress, journal)
        search = new_search(context, setting, space, division, journal_scope("", division))
        observer.on_search(conclude(setup, division, engine, (), ending), space, search)
        try:
            search.run(engine, deadline, winner_first=True)
            ending = Ending(out_of_time=not search.is_finished)
            if not (best := winner(search.ranking())):
                ending = Ending(failure=why_no_winner(search.ranking(), scorer.metric.name))
            if best and (wants_assessment or division.leaks or _has_many(masks)):
                assessment = _assess_winner(context, search, setting._replace(learner=best.svm), division)
            if best and (request.refit or test_rows):
                progress.stage = "refitting"
                model = fit_model(setup, engine, best.svm, best.scores.threshold)
            if model and test_rows:
                test = score_on_test_rows(model, test_rows, setup, progress)
            if assessment:
                rescore = partial(_best_scores, setting, space)
                evidence = gather_evidence(context, division, assessment, scoring._replace(interval=False), rescore)
        except KeyboardInterrupt:
            ending = Ending(counted(search.finished, "cell"))
        except SvmcvError as error:
            if not search.finished:
                raise
            has_ended = search.is_finished or ending.out_of_time
            ending = Ending(None if has_ended else counted(search.finished, "cell"), str(error))
    ranking = search.ranking()
    copies = assessment and score_without_copies(assessment, masks)
    notes += [*search_notes.about_cells(ranking), *(model.notes if model else ()), *(test.notes if test else ())]
    if ending.out_of_time:
        notes.append(search_notes.time_limit(len(ranking), has_journal=bool(request.search.resume)))
    if winner(ranking) and not ending.interrupted:
        notes += about_score(setup, division, ranking[0].scores.score, [assessment.pooled] if assessment else [])
        notes += search_notes.about_winner(space, scorer.metric, ranking)
        notes += score_notes.flattering_copies(copies) if copies else ()
        has_sound_test = bool(test) and all(note.code is not Code.TEST_OVERLAP for note in notes)
        if (len(ranking) > 1 or scorer.tunes_threshold) and not has_sound_test:
            notes.append(search_notes.optimistic(len(ranking)))
    run = conclude(setup, division, engine, notes, ending)
    return GridResult(run, space, ranking, assessment, copies, evidence, model, test)


def _check_evidence(request: GridRequest) -> None:
    if request.experiment.scoring.interval and not request.test:
        raise UsageError(
            "--interval would mislead here, because the best score of a search is optimistic. Add --test FILE for an "
            "interval of the test score, or use `svmcv nested --interval`."
        )
    if request.experiment.scoring.permutations and request.search.time_limit:
        raise UsageError("--permutations cannot be combined with --time-limit: each shuffle needs the same search.")


def _assess_winner(context: Context, search: Search, setting: Setting, division: Division) -> Assessment:
    """It is scored again, unless the search has kept all that the report needs."""
    scorer, outcome = division.scorer, search.best_outcome
    if outcome is None or scorer.details != scorer.for_choosing().details:
        again = Batch([context.trial(setting, division.partitions)], scorer.details, is_refit=True)
        outcome = evaluate_one(context.engine, again)
    return assess_outcome(outcome, context.data, scorer.at(search.ranking()[0].scores.threshold))


def _best_scores(setting: Setting, space: Space, shuffles: Iterator[Shuffle]) -> Iterator[float | None]:
    for context, division in shuffles:
        context.progress.stage = context.stage
        search = new_search(context, setting, space, division, journal_scope("", division))
        search.run(context.engine)
        yield search.ranking()[0].scores.score


def _has_many(masks: CopyMasks) -> bool:
    return sum(int(mask.sum()) for mask in masks.values()) >= _MANY_COPIES * sum(map(len, masks.values()))
