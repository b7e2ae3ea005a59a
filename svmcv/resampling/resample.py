"""The one way to score: procedures and splits in, tested folds out. Real and shuffled labels go through it alike."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Ints
from svmcv.engine.evaluate import Batch
from svmcv.engine.outcome import Outcome, TestedFold
from svmcv.engine.plan.memory import require_room_for_recipes
from svmcv.errors import RunError, SvmcvError
from svmcv.learners.learner import Predictions, Status, Verdict
from svmcv.learners.setting import Setting
from svmcv.recipe.recipe import Recipe, fit_recipe
from svmcv.resampling.division import Division
from svmcv.resampling.procedure import Procedure
from svmcv.scoring.assessment import Assessment, MetricScores, assess
from svmcv.scoring.metrics import mean_of_defined
from svmcv.scoring.tuning import assess_outcome
from svmcv.search.cell import Cell, why_no_winner, winner
from svmcv.search.scope import Scope
from svmcv.study.study import Study

if TYPE_CHECKING:  # only a search loads it
    from svmcv.search.search import Search


class Ending(NamedTuple):
    """Why some work is incomplete, if it is."""

    interrupted: bool = False
    failure: str | None = None  # the run ends in this error, after showing what it has
    out_of_time: bool = False  # a search was cut short, and all else goes on as usual
    has_scored: bool = False  # only the evidence for the score is missing

    @property
    def is_whole(self) -> bool:
        return self == Ending()

    @property
    def stops_the_run(self) -> bool:
        return self.interrupted or self.failure is not None


class Resampled(NamedTuple):
    """One procedure on one division, as far as it has come."""

    procedure: Procedure  # after several searches without inner folds, with the best one's setting and space
    division: Division
    assessment: Assessment  # for a search without inner folds, the winner's; it has no folds if a journal gave that
    rankings: Sequence[Sequence[Cell]]  # of its search, or of the search in each tested fold
    ending: Ending
    choices: Sequence[Setting | None] = ()  # what each tested fold has chosen, if it chooses

    @property
    def winner(self) -> Cell | None:
        """The best cell of a search without inner folds."""
        return winner(self.rankings[0]) if self.rankings and self.procedure.inner is None else None

    @property
    def scores(self) -> MetricScores:
        return self.winner.scores if self.winner else self.assessment.scores()

    @property
    def chosen(self) -> Setting:
        setting = self.procedure.setting
        return setting._replace(learner=self.winner.svm) if self.winner else setting

    @property
    def inner_mean(self) -> float | None:
        """The mean of the scores that the tested folds' winners had in their searches."""
        winners = map(winner, self.rankings[: len(self.assessment.tested)])
        return mean_of_defined(cell.scores.score for cell in winners if cell)

    @property
    def optimism(self) -> float | None:
        """How much better the winners looked inside their searches than they scored outside."""
        inner, outer = self.inner_mean, self.scores.score
        if inner is None or outer is None:
            return None
        return outer - inner if self.division.scorer.metric.minimised else inner - outer

    @property
    def problem(self) -> str | None:
        """Why it has nothing to show or to go on with, as a sentence."""
        verdict = self.assessment.verdict
        if self.procedure.is_nested(self.division):
            return None if verdict.ok else f"{verdict.reason}."
        if self.procedure.space:
            return None if self.winner else why_no_winner(self.rankings[0], self.division.scorer.metric.name)
        return (
            None if verdict.ok else f"the setting {self.procedure.setting.learner.describe()} failed: {verdict.reason}."
        )

    def solved(self) -> "Resampled":
        """Itself, for a run that cannot go on without it."""
        if not self.ending.stops_the_run and self.problem:
            raise RunError(self.problem)
        return self


def resample(
    study: Study,
    jobs: Sequence[tuple[Procedure, Division]],
    *,
    is_auxiliary: bool = False,
    deadline: float | None = None,
    watch: Callable[["Search"], None] | None = None,
) -> list[Resampled]:
    """Score each procedure on its division.

    A procedure that LIBSVM cannot solve says so in its verdict, and the others go on. After an interrupt or an error,
    each result has what had finished, and its `ending` says why that is not all.

    Refits and shuffles are `is_auxiliary`. Searches share the time until the `deadline`, by time.monotonic. One
    without inner folds is handed to `watch` before it starts.
    """
    works, ending = [_Work(*job) for job in jobs], Ending()
    try:
        _run(study, works, is_auxiliary, deadline, watch)
    except KeyboardInterrupt:
        ending = Ending(interrupted=True)
    except SvmcvError as error:
        if not any(work.has_started for work in works) and not is_auxiliary:
            raise
        ending = Ending(failure=str(error))
    return [work.result(ending) for work in works]


def inner_division(outer: Division, procedure: Procedure, rows: Ints, seed: int) -> Division:
    """The folds on which the procedure chooses, inside these ascending rows."""
    resampling = outer.resampling._replace(folds=procedure.inner or 0, loo=False, holdout=None, repeats=1, seed=seed)
    inner = outer._replace(
        resampling=resampling, scorer=outer.scorer.for_choosing(), learners=[procedure.setting.learner]
    )
    return inner.made(outer.splitter.sample(procedure.sample, seed, rows), lenient=True)


@dataclass
class _Work:
    """A result in the making. It fills one of `outcome`, `search` and `folds`, by the kind of its procedure."""

    procedure: Procedure
    division: Division
    outcome: Outcome | None = None
    search: "Search | None" = None
    folds: list[TestedFold] = field(default_factory=list)
    rankings: list[Sequence[Cell]] = field(default_factory=list)
    verdict: Verdict = Verdict()
    choices: list[Setting | None] = field(default_factory=list)
    is_done: bool = False
    out_of_time: bool = False

    @property
    def has_started(self) -> bool:
        return bool(self.outcome or self.folds or (self.search and self.search.finished))

    def result(self, unless_done: Ending = Ending()) -> Resampled:
        scorer, rankings = self.division.scorer, self.rankings
        ending = Ending(out_of_time=self.out_of_time) if self.is_done else unless_done
        assessment = assess_outcome(self.outcome, scorer) if self.outcome else assess(self.folds, scorer, self.verdict)
        if self.search:
            rankings = [self.search.ranking()]
            assessment = self.search.best_assessment or assessment._replace(verdict=self.search.verdict)
        return Resampled(self.procedure, self.division, assessment, rankings, ending, self.choices)


def _run(
    study: Study,
    works: Sequence[_Work],
    is_auxiliary: bool,
    deadline: float | None = None,
    watch: Callable[["Search"], None] | None = None,
) -> None:
    """Run the procedures. Those that choose nothing are one batch, and share the cores and the matrices."""
    fixed = [work for work in works if not (work.procedure.space or work.procedure.is_nested(work.division))]
    if fixed:
        trials = [work.division.trial(work.procedure.setting) for work in fixed]
        batch = Batch(trials, fixed[0].division.scorer.details, is_auxiliary=is_auxiliary)
        for number, outcome in study.engine.evaluate(batch):
            fixed[number].outcome, fixed[number].is_done = outcome, outcome.is_finished
    for work in works:
        if work.procedure.is_nested(work.division):
            _run_outer_folds(study, work, is_auxiliary, deadline)
        elif work.procedure.space:
            _run_searches(study, work, is_auxiliary, deadline, watch)
        work.is_done = True


def _run_searches(
    study: Study, work: _Work, is_auxiliary: bool, deadline: float | None, watch: Callable[["Search"], None] | None
) -> None:
    """The work keeps the search whose winner is best. Among equals that is the earlier."""
    from svmcv.search.search import Search

    division, searches = work.division, work.procedure.searches
    scope = division.scope._replace(rebalanced=(*division.scope.rebalanced, division.rebalanced))
    scorer = division.scorer.for_choosing()
    for number, (setting, space) in enumerate(searches):
        if space.relative_gamma:
            space = space.with_gamma_unit(_log2_gamma_unit(setting.recipe, study.data.take(division.rows)))
        search = Search(space, division.trial(setting), scorer, study.progress, study.journal, scope)
        work.search = work.search or search
        if watch:
            watch(search)
        end = share_of_time(deadline, len(searches) - number)
        search.run(study.engine, end, winner_first=watch is not None, is_auxiliary=is_auxiliary)
        work.out_of_time |= not search.is_finished
        if search is work.search or search.least_loss < work.search.least_loss:
            work.search, work.procedure = search, work.procedure._replace(setting=setting, space=space, others=())


def _log2_gamma_unit(recipe: Recipe, rows: Dataset) -> int:
    """The log2 of the γ at which two typical rows' kernel is 1/e. Relevance leaves their distance as it is."""
    prepared = fit_recipe(tuple(step for step in recipe if not step.reads_labels), rows).apply(rows)
    mean_square = 2 * prepared.variances().sum()
    return -round(math.log2(mean_square)) if 0 < mean_square < math.inf else 0


def _run_outer_folds(study: Study, work: _Work, is_auxiliary: bool, deadline: float | None) -> None:
    """Choose on each fold's training rows, train on all of them, and predict its test rows."""
    procedure, outer = work.procedure, work.division

    def finished(procedure: Procedure, division: Division, is_auxiliary: bool, end: float | None = None) -> Resampled:
        _run(study, [step := _Work(procedure, division)], is_auxiliary, end)
        return step.result()

    places = [(repeat, fold) for repeat, each in enumerate(outer.partitions) for fold in range(each.folds)]
    for number, (repeat, fold) in enumerate(places, 1):
        study.progress.stage = f"{_stage(outer.scope)} fold {number}/{len(places)}".strip()
        partition = outer.partitions[repeat]
        if not len(rows := partition.test(fold)):
            empty = TestedFold(
                repeat + 1, fold + 1, len(partition.train(fold)), rows, np.zeros(0), Predictions.join([])
            )
            work.folds.append(empty)
            work.rankings.append(())
            work.choices.append(None)
            continue
        # A one-class SVM trains on no outliers, but it needs them to choose by.
        inner = inner_division(outer, procedure, np.sort(outer.with_outliers[repeat].train(fold)), partition.seed)
        scope = outer.scope._replace(outer_fold=(repeat + 1, fold + 1), rebalanced=(outer.rebalanced,))
        end = share_of_time(deadline, 1 + len(places) - number)
        step = choice = finished(procedure._replace(inner=None), inner._replace(scope=scope), is_auxiliary, end)
        if not choice.problem:
            split = outer._replace(partitions=[partition.split(fold)], scorer=outer.scorer.at(choice.scores.threshold))
            step = finished(Procedure(choice.chosen, inner=None), split, is_auxiliary=True)
        if step.problem:
            work.folds.clear()
            work.verdict = Verdict(Status.FAILED, f"in outer fold {fold + 1}, {step.problem.rstrip('.')}")
            return
        if not work.folds:
            require_room_for_recipes(len(places) * step.assessment.tested[0].recipe.nbytes, len(places), study.machine)
        work.verdict = Verdict(capped=work.verdict.capped or step.assessment.verdict.capped)
        work.rankings.append(choice.rankings[0] if choice.rankings else ())
        work.choices.append(choice.chosen)
        work.out_of_time |= choice.ending.out_of_time
        work.folds.append(step.assessment.tested[0]._replace(repeat=repeat + 1, fold=fold + 1))


def share_of_time(deadline: float | None, parts: int) -> float | None:
    """When the first of so many equal parts of the work must end."""
    return deadline and deadline - (deadline - time.monotonic()) * (parts - 1) / parts


def _stage(scope: Scope) -> str:
    """What the progress line calls this part of a run."""
    words = [scope.model, "hold-out" if scope.is_holdout else "", f"shuffle {scope.shuffle}" if scope.shuffle else ""]
    return " ".join(filter(None, words))
