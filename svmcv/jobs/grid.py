"""`grid`: search for the best setting, and if asked refit it and test it."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from svmcv.errors import SvmcvError, UsageError
from svmcv.formats.source import Source
from svmcv.jobs.observer import Observer
from svmcv.models.held_out import TestResult, read_test_rows, score_on_test_rows
from svmcv.models.train import Trained, train_on_all_rows
from svmcv.notes import search as search_notes
from svmcv.notes.note import Code, Note
from svmcv.resampling.evidence import Evidence, gather_evidence
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import Ending, Resampled, resample
from svmcv.resampling.run import Run, start_run
from svmcv.resampling.searching import open_journal, vet_search
from svmcv.scoring.assessment import Assessment, assess
from svmcv.scoring.copies import copy_masks
from svmcv.search.cell import Cell, winner
from svmcv.search.space import SearchOptions, Space, choose_space
from svmcv.study.request import Experiment
from svmcv.study.study import Study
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
    evidence: Evidence
    model: Trained | None  # the refitted winner
    test: TestResult | None

    @property
    def best(self) -> Cell | None:
        return winner(self.ranking)


def search_grid(request: GridRequest, observer: Observer) -> GridResult:
    search = request.search
    deadline = time.monotonic() + search.time_limit if search.time_limit else None
    _check_evidence(request)
    with Study(request.experiment, observer.progress, observer.on_note) as study:
        space = choose_space(search, study.svm, request.experiment.model.given)
        procedure = Procedure(study.setting, space, inner=None)
        sample = study.splitter.sample(search.sample, request.experiment.resampling.seed)
        test_rows = read_test_rows(request.test, study, trusted=request.trust_indices) if request.test else None
        early = [*vet_search(study, space), *study.setting_notes(space.fields), *(test_rows.notes if test_rows else ())]
        run = start_run(study, [procedure], early, sample)
        open_journal(study, search.resume, run.division, space, None, sample=None if sample is None else search.sample)
        [found] = resample(
            study, [(procedure, run.division)], deadline=deadline, watch=partial(observer.on_search, run)
        )

        found = _with_winners_folds(study, found, wanted=_needs_predictions(request, run))
        evidence, ending = gather_evidence(study, found)
        model = test = None
        if found.winner and (request.refit or test_rows) and not ending.stops_the_run:
            study.progress.stage = "refitting"
            try:
                model = train_on_all_rows(study, found.chosen, found.scores.threshold)
                test = test_rows and score_on_test_rows(model, test_rows, study)
            except KeyboardInterrupt:
                model, ending = None, Ending(interrupted=True)
            except SvmcvError as error:
                ending = Ending(failure=str(error))

        ranking = found.rankings[0] if found.rankings else ()
        result = GridResult(
            run, space, ranking, found.assessment if found.assessment.tested else None, evidence, model, test
        )
        finished = counted(len(ranking), "cell") + (", before the model was written" if request.refit else "")
        return result._replace(run=run.ended(ending, _late_notes(request, result, found), finished))


def _check_evidence(request: GridRequest) -> None:
    if request.experiment.scoring.interval and not request.test:
        raise UsageError(
            "--interval would mislead here, because the best score of a search is optimistic. Add --test FILE for an "
            "interval of the test score, or use `svmcv nested --interval`."
        )
    if request.experiment.scoring.permutations and request.search.time_limit:
        raise UsageError("--permutations cannot be combined with --time-limit: each shuffle needs the same search.")


def _needs_predictions(request: GridRequest, run: Run) -> bool:
    """Whether the report has more to say about the winner than its score."""
    experiment = request.experiment
    if request.assess or len(run.scorer.metrics) > 1 or experiment.model.select or experiment.scoring.permutations:
        return True
    masks = copy_masks(run.study.copy_of, run.division.partitions).values()
    return run.division.leaks or sum(int(mask.sum()) for mask in masks) >= _MANY_COPIES * sum(map(len, masks))


def _with_winners_folds(study: Study, found: Resampled, *, wanted: bool) -> Resampled:
    """The search's result with the winner's predictions, if they are `wanted`, and else with none.

    The winner is scored again unless the search has kept all that the report needs.
    """
    scorer, kept = found.division.scorer.at(found.scores.threshold), found.assessment
    if not (found.ending.stops_the_run or found.winner):
        found = found._replace(ending=Ending(failure=found.problem))
    if not wanted or found.ending.stops_the_run:
        return found._replace(assessment=assess([], scorer))
    if kept.tested and kept.scorer.details == scorer.details:
        return found._replace(assessment=assess(kept.tested, scorer, kept.verdict))
    [again] = resample(study, [(Procedure(found.chosen), found.division._replace(scorer=scorer))], is_auxiliary=True)
    if again.ending.stops_the_run or again.problem:
        ending = again.ending if again.ending.stops_the_run else Ending(failure=again.problem)
        return found._replace(assessment=assess([], scorer), ending=ending)
    return found._replace(assessment=again.assessment)


def _late_notes(request: GridRequest, result: GridResult, found: Resampled) -> Iterator[Note]:
    run, ranking, test = result.run, result.ranking, result.test
    yield from search_notes.about_cells(ranking)
    yield from result.model.notes if result.model else ()
    yield from test.notes if test else ()
    if found.ending.out_of_time:
        yield search_notes.time_limit(len(ranking), has_journal=bool(request.search.resume))
    if not found.winner or found.ending.stops_the_run:
        return
    yield from run.about_score(found, result.evidence)
    yield from search_notes.about_winner(result.space, run.scorer.metric, ranking)
    has_sound_test = test and all(note.code is not Code.TEST_OVERLAP for note in (*run.study.notes, *test.notes))
    if (len(ranking) > 1 or run.scorer.tunes_threshold) and not has_sound_test:
        yield search_notes.optimistic(len(ranking))
