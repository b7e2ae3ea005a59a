"""A procedure: all that is learned from a training set, and how it is scored on rows that it has not seen.

The simplest trains one setting. Others first choose the setting, or a threshold, on folds inside the training set.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Ints
from svmcv.data.partition import Partition
from svmcv.engine.evaluate import Batch, Engine
from svmcv.engine.outcome import Trial
from svmcv.jobs.division import Division, divide
from svmcv.jobs.run import Unsolved, evaluate_one
from svmcv.learners.learner import Predictions, Verdict
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.progress import Progress
from svmcv.scoring.assessment import Assessment, Tested, assess, assess_outcome
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tuning import with_tuned_threshold
from svmcv.settings import Resampling
from svmcv.splits.splitter import Splitter

if TYPE_CHECKING:  # only a search loads them
    from svmcv.search.journal import Journal
    from svmcv.search.search import Cell, Search
    from svmcv.search.space import Space

INNER_FOLDS = 5


class Procedure(NamedTuple):
    setting: Setting
    space: "Space | None" = None  # in which its SVM's parameters are searched
    inner: int = INNER_FOLDS
    sample: int | None = None  # of each training set, to choose on

    def chooses(self, scorer: Scorer) -> bool:
        """Whether it needs inner folds."""
        return self.space is not None or scorer.tunes_threshold

    def trials(self, division: Division) -> int:
        """About how many it takes to score it."""
        if not self.chooses(division.scorer):
            return 1
        inner = self.space.expected_cells if self.space else 1
        return (inner + 1) * sum(partition.folds for partition in division.partitions)


class Context(NamedTuple):
    """The rows on which procedures run, and what runs them."""

    data: Dataset
    splitter: Splitter
    resampling: Resampling
    engine: Engine
    progress: Progress
    journal: "Journal | None" = None
    stage: str = ""  # what tells this work from the run's other work, on the terminal and in the journal

    def trial(self, setting: Setting, partitions: Sequence[Partition]) -> Trial:
        return Trial(setting, partitions, self.data.labels)

    def within(self, stage: str) -> "Context":
        return self._replace(stage=f"{self.stage} {stage}".strip())


class Choice(NamedTuple):
    setting: Setting
    threshold: float | None
    ranking: "Sequence[Cell]" = ()  # of its search


class OuterFold(NamedTuple):
    tested: Tested
    ranking: "Sequence[Cell]" = ()
    capped: bool = False  # the training after the choice reached the iteration limit


def outer_folds(context: Context, procedure: Procedure, outer: Division) -> Iterator[OuterFold]:
    """For each fold: choose on its training rows, train on all of them, and predict its test rows."""
    places = [(repeat, fold) for repeat, each in enumerate(outer.partitions) for fold in range(each.folds)]
    for number, (repeat, fold) in enumerate(places, 1):
        context.progress.stage = f"{context.stage} fold {number}/{len(places)}".strip()
        partition = outer.partitions[repeat]
        train = partition.train(fold)
        test = partition.test(fold)
        if not len(test):
            yield OuterFold(Tested(repeat + 1, fold + 1, len(train), test, np.zeros(0), Predictions.join([])))
            continue
        # A one-class SVM trains on no outliers, but it needs them to choose by.
        seen = partition.untested_by(fold) if context.data.schema.normal is not None else train
        inner = inner_division(context, procedure, outer.scorer, np.sort(seen), partition.seed)
        try:
            choice = choose(context, procedure, inner, journal_scope(f"{repeat + 1}.{fold + 1}", outer, inner))
        except Unsolved as error:
            raise Unsolved(f"in outer fold {fold + 1}, {error}") from error
        trial = context.trial(choice.setting, [partition.split(fold)])
        outcome = evaluate_one(context.engine, Batch([trial], outer.scorer.details, is_refit=True))
        [result] = outcome.folds()
        tested = Tested.of(result, context.data).decided_by(outer.scorer.at(choice.threshold).threshold)
        yield OuterFold(tested._replace(repeat=repeat + 1, fold=fold + 1), choice.ranking, outcome.verdict.capped)


def assess_outer_folds(folds: Sequence[OuterFold], outer: Division) -> Assessment:
    return assess((fold.tested for fold in folds), outer.scorer, Verdict(capped=any(fold.capped for fold in folds)))


def inner_division(context: Context, procedure: Procedure, scorer: Scorer, rows: Ints, seed: int) -> Division:
    """The folds on which the procedure chooses, inside these ascending rows."""
    resampling = context.resampling._replace(folds=procedure.inner, loo=False, holdout=None, repeats=1, seed=seed)
    sample = context.splitter.sample(procedure.sample, seed, rows)
    learners = [procedure.setting.learner]
    return divide(context.data, context.splitter, resampling, scorer.for_choosing(), learners, sample, lenient=True)


def choose(context: Context, procedure: Procedure, inner: Division, scope: str = "") -> Choice:
    if procedure.space is None:
        batch = Batch([context.trial(procedure.setting, inner.partitions)], inner.scorer.details)
        assessment = assess_outcome(evaluate_one(context.engine, batch), context.data, inner.scorer)
        return Choice(procedure.setting, with_tuned_threshold(assessment).threshold)
    from svmcv.search.search import why_no_winner, winner

    search = new_search(context, procedure.setting, procedure.space, inner, scope)
    search.run(context.engine)
    if not (best := winner(ranking := search.ranking())):
        raise Unsolved(why_no_winner(ranking, inner.scorer.metric.name))
    return Choice(procedure.setting._replace(learner=best.svm), best.scores.threshold, ranking)


def new_search(context: Context, setting: Setting, space: "Space", division: Division, scope: str) -> "Search":
    from svmcv.search.search import Objective, Search

    if not isinstance(setting.learner, Svm):
        raise TypeError("only an SVM's parameters are searched")
    objective = Objective(space, setting.learner, setting.recipe, division.scorer.for_choosing())
    scope = f"{context.stage} {scope}".strip()
    return Search(objective, context.data, division.partitions, context.progress, context.journal, scope)


def journal_scope(place: str, *divisions: Division) -> str:
    """The name of a search's splits in the journal. Rebalanced splits are others than the same folds left whole."""
    if not any(division.rebalanced for division in divisions):
        return place
    return " ".join([place, *("rebalanced" if division.rebalanced else "whole" for division in divisions)]).strip()
