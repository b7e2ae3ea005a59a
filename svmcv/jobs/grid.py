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
from svmcv.jobs.run import Ending, Run, about_score, describe_run, evaluate_one
from svmcv.jobs.searching import open_journal, vet_search
from svmcv.jobs.setup import Setup, set_up
from svmcv.jobs.test import TestResult, TestRows, read_test_rows, score_on_test_rows
from svmcv.jobs.train import Trained, fit_model
from svmcv.learners.setting import Setting
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.notes.note import Code, Note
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


class _Job(NamedTuple):
    """All that is settled before the first cell."""

    request: GridRequest
    setup: Setup
    space: Space
    division: Division
    test_rows: TestRows | None
    masks: CopyMasks


class _Findings(NamedTuple):
    """What follows from the winner, as far as the run has come."""

    assessment: Assessment | None = None
    model: Trained | None = None
    test: TestResult | None = None
    evidence: Evidence = Evidence()


def search_grid(request: GridRequest, observer: Observer) -> GridResult:
    deadline = time.monotonic() + request.search.time_limit if request.search.time_limit else None
    _check_evidence(request)
    setup = set_up(request.experiment)
    resampling = request.experiment.resampling
    space = choose_space(request.search, setup.svm, request.experiment.model.given)
    splitter = make_splitter(setup)
    sample = splitter.sample(request.search.sample, resampling.seed)
    division = divide(setup.data, splitter, resampling, setup.scorer, [setup.svm], sample)
    test_rows = read_test_rows(request.test, setup, trusted=request.trust_indices) if request.test else None
    early = [*vet_search(setup, space), *setup.notes(space.fields), *division_notes(setup, splitter, division)]
    notes = observer.announce([*early, *(test_rows.notes if test_rows else ())])
    job = _Job(request, setup, space, division, test_rows, find_copies(setup, division))
    observer.progress.total = space.expected_cells * (1 + request.experiment.scoring.permutations)
    sampled = {"sample": None if sample is None else request.search.sample}
    with (
        open_journal(request.search.resume, setup, splitter, division, space, more=sampled) as journal,
        setup.engine(observer) as engine,
    ):
        context = Context(setup.data, splitter, resampling, engine, observer.progress, journal)
        search = new_search(context, Setting(setup.svm, setup.recipe), space, division, journal_scope("", division))
        observer.on_search(describe_run(setup, division, engine, (), Ending()), space, search)
        found, ending = _run(job, context, search, deadline)
    ranking = search.ranking()
    copies = score_without_copies(found.assessment, job.masks) if found.assessment else None
    run = describe_run(setup, division, engine, [*notes, *_late_notes(job, ranking, found, copies, ending)], ending)
    return GridResult(run, space, ranking, found.assessment, copies, found.evidence, found.model, found.test)


def _run(job: _Job, context: Context, search: Search, deadline: float | None) -> tuple[_Findings, Ending]:
    """The search and what follows it. After an interrupt or a failure, whatever has finished is kept."""
    found, has_searched = _Findings(), False
    try:
        search.run(context.engine, deadline, winner_first=True)
        has_searched = True
        if not (best := winner(search.ranking())):
            return found, Ending(failure=why_no_winner(search.ranking(), job.division.scorer.metric.name))
        for more in _follow_up(job, context, search, best):
            found = more
    except KeyboardInterrupt:
        lacks_model = has_searched and job.request.refit and not found.model
        return found, Ending(
            counted(search.finished, "cell") + (", before the model was written" if lacks_model else "")
        )
    except SvmcvError as error:
        if not search.finished:
            raise
        return found, Ending(None if has_searched else counted(search.finished, "cell"), str(error))
    return found, Ending(out_of_time=not search.is_finished)


def _follow_up(job: _Job, context: Context, search: Search, best: Cell) -> Iterator[_Findings]:
    """Assess, refit and test the winner, and shuffle the labels. Yields the findings after each step."""
    setup = job.setup
    division = job.division
    scoring = job.setup.experiment.scoring
    setting = Setting(setup.svm, setup.recipe)
    found = _Findings()
    if _needs_predictions(job):
        found = found._replace(assessment=_assess_winner(context, search, setting._replace(learner=best.svm), division))
        yield found
    if job.request.refit or job.test_rows:
        context.progress.stage = "refitting"
        model = fit_model(setup, context.engine, best.svm, best.scores.threshold)
        found = found._replace(model=model)
        yield found
        if job.test_rows:
            found = found._replace(test=score_on_test_rows(model, job.test_rows, setup, context.progress))
            yield found
    if found.assessment:
        rescore = partial(_best_scores, setting, job.space)
        yield found._replace(
            evidence=gather_evidence(context, division, found.assessment, scoring._replace(interval=False), rescore)
        )


def _needs_predictions(job: _Job) -> bool:
    """Whether the report has more to say about the winner than its score."""
    experiment = job.request.experiment
    is_asked = job.request.assess or len(job.division.scorer.metrics) > 1
    is_asked |= bool(experiment.model.select or experiment.scoring.permutations)
    return is_asked or job.division.leaks or _has_many(job.masks)


def _late_notes(
    job: _Job, ranking: Sequence[Cell], found: _Findings, copies: Copies | None, ending: Ending
) -> Iterator[Note]:
    scorer = job.division.scorer
    test_notes = [*(job.test_rows.notes if job.test_rows else ()), *(found.test.notes if found.test else ())]
    yield from search_notes.about_cells(ranking)
    yield from found.model.notes if found.model else ()
    yield from found.test.notes if found.test else ()
    if ending.out_of_time:
        yield search_notes.time_limit(len(ranking), has_journal=bool(job.request.search.resume))
    if not winner(ranking) or ending.interrupted:
        return
    tallies = [found.assessment.pooled] if found.assessment else []
    yield from about_score(job.setup, job.division, ranking[0].scores.score, tallies)
    yield from search_notes.about_winner(job.space, scorer.metric, ranking)
    yield from score_notes.flattering_copies(copies) if copies else ()
    has_sound_test = found.test is not None and all(note.code is not Code.TEST_OVERLAP for note in test_notes)
    if (len(ranking) > 1 or scorer.tunes_threshold) and not has_sound_test:
        yield search_notes.optimistic(len(ranking))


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
