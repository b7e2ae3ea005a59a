"""The part that the results of all commands that score have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.data.summary import Summary
from svmcv.engine.evaluate import Batch, Engine
from svmcv.engine.outcome import Outcome
from svmcv.errors import RunError
from svmcv.jobs.division import Division
from svmcv.jobs.requests import Experiment
from svmcv.jobs.setup import Setup
from svmcv.learners.learner import Learner, Verdict
from svmcv.learners.libsvm.svm import Svm
from svmcv.notes import scores as score_notes
from svmcv.notes.note import Note
from svmcv.recipe.recipe import Recipe, find_step
from svmcv.recipe.scale import Scale
from svmcv.scoring.baseline import Baseline, baseline
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tally import Tally
from svmcv.settings import EngineName


class Unsolved(RunError):
    """A setting that the run depends on has failed, or none could be chosen."""


class Ending(NamedTuple):
    interrupted_after: str | None = None  # how far the run had come, such as "3 of 5 folds"
    failure: str | None = None  # the run ends in this error, after showing what it has
    out_of_time: bool = False  # the search was cut short, and all else went on as usual

    @property
    def interrupted(self) -> bool:
        return self.interrupted_after is not None

    @property
    def is_whole(self) -> bool:
        return self == Ending()


class Run(NamedTuple):
    experiment: Experiment
    data: Summary
    svm: Svm
    recipe: Recipe
    scorer: Scorer
    baseline: Baseline
    engine: EngineName
    rebalanced: bool
    notes: tuple[Note, ...]
    ending: Ending
    rows: Dataset
    split_rows: int  # how many of them the splits divide: all, or a sample
    fold_names: Sequence[str]  # where each fold is a group with a name


def describe_run(setup: Setup, division: Division, engine: Engine, notes: Iterable[Note], ending: Ending) -> Run:
    all_notes = [*notes, *score_notes.about_engine(engine)]
    if ending.interrupted_after is not None:
        all_notes.append(score_notes.interrupted(ending.interrupted_after))
    return Run(
        setup.experiment,
        setup.summary,
        setup.svm,
        setup.recipe,
        division.scorer,
        division_baseline(setup, division),
        engine.used,
        division.rebalanced,
        tuple(all_notes),
        ending,
        setup.data,
        len(division.partitions[0].order),
        division.fold_names,
    )


def division_baseline(setup: Setup, division: Division) -> Baseline:
    scorer, labels = division.scorer, setup.data.labels
    if scorer.averaged:
        tested = [labels[each.test(fold)] for each in division.partitions for fold in range(each.folds)]
    else:
        tested = [labels[each.tested] for each in division.partitions]
    return baseline(setup.data, setup.svm.svm_type, scorer, scorer.metric, tested)


def about_score(setup: Setup, division: Division, score: float | None, tallies: Iterable[Tally]) -> Iterator[Note]:
    """Remark on a score that is no better than ignoring the features. `tallies` may show that counts are the cause."""
    below = [note for tally in tallies if division.leaks for note in score_notes.below_chance(tally)]
    if below:
        yield below[0]
    else:
        trivial = division_baseline(setup, division)
        scaled = find_step(setup.recipe, Scale) is not None
        yield from score_notes.against_baseline(score, trivial, division.scorer.metric, setup.svm, scaled=scaled)


def evaluate_one(engine: Engine, batch: Batch) -> Outcome:
    """The outcome of a batch of one trial, without which the run cannot go on."""
    [(_, outcome)] = engine.evaluate(batch)
    require_solved(batch.trials[0].setting.learner, outcome.verdict)
    return outcome


def require_solved(learner: Learner, verdict: Verdict) -> None:
    if not verdict.ok:
        raise Unsolved(f"the setting {learner.describe()} failed: {verdict.reason}.")
