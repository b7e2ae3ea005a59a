"""`nested`: the honest score of tuning, from a search inside each outer training set and one test of its winner."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.engine.evaluate import Batch, Engine
from svmcv.engine.outcome import Trial
from svmcv.errors import RunError
from svmcv.jobs.division import Division, divide, division_notes, find_copies, make_splitter
from svmcv.jobs.observer import Observer
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Ending, Run, about_score, conclude, evaluate_one
from svmcv.jobs.searching import journal_scope, open_journal
from svmcv.jobs.setup import set_up
from svmcv.learners.learner import Predictions, Verdict
from svmcv.learners.setting import Setting
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.progress import Progress
from svmcv.scoring.assessment import Assessment, Tested, assess
from svmcv.scoring.copies import Copies, score_without_copies
from svmcv.search.journal import Journal
from svmcv.search.search import Cell, Quest, Search, expected_cells, why_no_winner, winner
from svmcv.search.space import SearchOptions, Space, choose_space
from svmcv.settings import Resampling
from svmcv.splits.splitter import Splitter
from svmcv.words import counted


class NestedRequest(NamedTuple):
    experiment: Experiment
    search: SearchOptions = SearchOptions()
    inner: int = 5


class NestedResult(NamedTuple):
    run: Run
    space: Space
    inner: int
    sample: int | None
    assessment: Assessment
    copies: Copies
    winners: Sequence[Cell | None]  # by fold; None for an empty one

    @property
    def inner_mean(self) -> float | None:
        scores = [cell.scores.score for cell in self.winners if cell and cell.scores.score is not None]
        return math.fsum(scores) / len(scores) if scores else None

    @property
    def optimism(self) -> float | None:
        """How much better the winners looked inside their searches than they scored outside."""
        inner, outer = self.inner_mean, self.assessment.scores().score
        if inner is None or outer is None:
            return None
        return outer - inner if self.run.scorer.metric.minimised else inner - outer


class OuterFold(NamedTuple):
    tested: Tested
    ranking: Sequence[Cell]  # of its search; empty if it has no test rows
    capped: bool = False  # the refit of its winner reached the iteration limit


class Nesting(NamedTuple):
    """Where and how the searches of a nested run go."""

    data: Dataset
    splitter: Splitter
    inner: Resampling
    engine: Engine
    progress: Progress
    journal: Journal | None = None
    sample: int | None = None  # of each outer training set, to search on


def nest(request: NestedRequest, observer: Observer) -> NestedResult:
    setup, progress = set_up(request.experiment), observer.progress
    space = choose_space(request.search, setup.svm, setup.experiment.model.given)
    splitter, resampling = make_splitter(setup), setup.experiment.resampling
    division = divide(setup.data, splitter, resampling, setup.scorer, [setup.svm], one_setting=False)
    early = [*setup.notes(), *division_notes(setup, splitter, division), *search_notes.about_space(space)]
    notes, masks = list(observer.announce(early)), find_copies(setup, division)
    folds, ending = list[OuterFold](), Ending()
    progress.total = (expected_cells(space) + 1) * len(masks)
    journaling = open_journal(
        request.search.resume, setup, splitter, division, space, request.inner, request.search.sample
    )
    with journaling as journal, setup.engine(observer) as engine:
        nesting = Nesting(
            setup.data,
            splitter,
            inner_resampling(resampling, request.inner),
            engine,
            progress,
            journal,
            request.search.sample,
        )
        try:
            for fold in outer_folds(nesting, Quest(space, setup.svm, setup.recipe, division.scorer), division):
                folds.append(fold)
        except KeyboardInterrupt:
            ending = Ending(f"{len(folds):,} of {counted(len(masks), 'outer fold')}")
    assessment = assess_outer_folds(folds, division)
    copies = score_without_copies(assessment, masks)
    cells, winners = [cell for fold in folds for cell in fold.ranking], [winner(fold.ranking) for fold in folds]
    notes += search_notes.about_cells(cells)
    notes += about_score(setup, division, assessment.scores().score, [assessment.pooled])
    notes += score_notes.flattering_copies(copies)
    if assessment.verdict.capped and not any(cell.scores.verdict.capped for cell in cells):
        notes.append(score_notes.iteration_limit("when it refitted a winner"))
    notes += search_notes.about_winners(space, list(filter(None, winners)))
    return NestedResult(
        conclude(setup, division, engine, notes, ending),
        space,
        request.inner,
        request.search.sample,
        assessment,
        copies,
        winners,
    )


def inner_resampling(outer: Resampling, folds: int) -> Resampling:
    return outer._replace(folds=folds, loo=False, holdout=None, repeats=1)


def outer_folds(nesting: Nesting, quest: Quest, outer: Division) -> Iterator[OuterFold]:
    """For each fold, search its training rows, refit the winner on them, and predict its test rows."""
    data, splitter, inner, engine, progress, journal, sample = nesting
    places = [(repeat, fold) for repeat, each in enumerate(outer.partitions) for fold in range(each.folds)]
    for number, (repeat, fold) in enumerate(places, 1):
        progress.stage = f"fold {number}/{len(places)}"
        partition = outer.partitions[repeat]
        train, test = partition.train(fold), partition.test(fold)
        if not len(test):
            yield OuterFold(Tested(repeat + 1, fold + 1, len(train), test, np.zeros(0), Predictions.join([])), [])
            continue
        rows = splitter.sample(sample, partition.seed, np.sort(train))
        division = divide(
            data, splitter, inner._replace(seed=partition.seed), quest.scorer, [quest.svm], rows, is_inner=True
        )
        scope = journal_scope(f"{repeat + 1}.{fold + 1}", outer, division)
        search = Search(quest._replace(scorer=division.scorer), data, division.partitions, progress, journal, scope)
        search.run(engine)
        if not (best := winner(search.ranking())):
            raise RunError(f"in outer fold {fold + 1}, {why_no_winner(search.ranking(), quest.scorer.metric.name)}")
        trial = Trial(Setting(best.svm, quest.recipe), [partition.split(fold)])
        outcome = evaluate_one(engine, Batch([trial], outer.scorer.details, is_refit=True))
        [result] = outcome.folds()
        tested = Tested.of(result, data)._replace(repeat=repeat + 1, fold=fold + 1)
        yield OuterFold(tested, search.ranking(), outcome.verdict.capped)


def assess_outer_folds(folds: Sequence[OuterFold], outer: Division) -> Assessment:
    return assess((fold.tested for fold in folds), outer.scorer, Verdict(capped=any(fold.capped for fold in folds)))
