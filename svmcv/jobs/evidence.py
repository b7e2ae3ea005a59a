"""How sure a score is: its interval, and the scores of the same procedure on shuffled labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.data.partition import Partition
from svmcv.engine.evaluate import Batch
from svmcv.jobs.division import Division
from svmcv.jobs.procedure import Context, Procedure, assess_outer_folds, outer_folds
from svmcv.jobs.run import require_solved
from svmcv.scoring.assessment import Assessment, assess_outcome
from svmcv.scoring.interval import Intervals, bootstrap_intervals
from svmcv.scoring.scorer import Scoring
from svmcv.scoring.significance import Permutations
from svmcv.splits.libsvm_folds import is_stratified_k_fold
from svmcv.splits.shuffles import shuffled_by_group, shuffled_within

_BATCH_LABELS, _BATCH_SHUFFLES = 1 << 20, 100


class Evidence(NamedTuple):
    """Each part is there only if it was asked for."""

    intervals: Intervals | None = None
    permutations: Permutations | None = None
    groups: int | None = None  # how many the interval resamples, where it does not resample rows


class Shuffle(NamedTuple):
    context: Context  # with shuffled labels
    division: Division


Rescoring = Callable[[Iterator[Shuffle]], Iterable[float | None]]


def gather_evidence(
    context: Context, division: Division, assessment: Assessment, scoring: Scoring, rescore: Rescoring
) -> Evidence:
    """`rescore` gives the score that each shuffle would have got in place of the real labels."""
    permutations = None
    if scoring.permutations:
        real = assessment.scores().score
        # An undefined score beats nothing, so its p-value is 1 without any shuffle.
        scores = [] if real is None else list(rescore(islice(_shuffles(context, division), scoring.permutations)))
        permutations = Permutations.against(real, scores, division.scorer.metric)
    if not scoring.interval:
        return Evidence(permutations=permutations)
    return with_interval(
        Evidence(permutations=permutations), assessment, context.splitter.groups, context.resampling.seed
    )


def with_interval(evidence: Evidence, assessment: Assessment, groups: Ints | None, seed: int) -> Evidence:
    tested_groups = None if groups is None else len(np.unique(groups[assessment.joined().rows]))
    return evidence._replace(intervals=bootstrap_intervals(assessment, groups, seed), groups=tested_groups)


def rescoring(procedure: Procedure) -> Rescoring:
    def rescore(shuffles: Iterator[Shuffle]) -> Iterator[float | None]:
        for first in shuffles:
            context, division = first
            if procedure.chooses(division.scorer):
                yield assess_outer_folds(list(outer_folds(context, procedure, division)), division).scores().score
            else:
                more = islice(shuffles, min(_BATCH_LABELS // len(context.data), _BATCH_SHUFFLES - 1))
                yield from _score_together(procedure, [first, *more])

    return rescore


def _score_together(procedure: Procedure, shuffles: Sequence[Shuffle]) -> list[float | None]:
    """As one batch, so that they share the cores and the kernel matrix."""
    first, scores = shuffles[0], {}
    first.context.progress.stage = "shuffles"
    trials = [context.trial(procedure.setting, division.partitions) for context, division in shuffles]
    for number, outcome in first.context.engine.evaluate(Batch(trials, first.division.scorer.details, is_refit=True)):
        require_solved(procedure.setting.learner, outcome.verdict)
        context, division = shuffles[number]
        scores[number] = assess_outcome(outcome, context.data, division.scorer).scores().score
    return [scores[number] for number in range(len(shuffles))]


def _shuffles(context: Context, real: Division) -> Iterator[Shuffle]:
    """Without end. Where the splits depend on the labels, each shuffle gets the splits that its labels call for.

    Stratified folds need no new splits: shuffling within each fold keeps them stratified, and so also keeps their
    fitted recipes and kernel matrices.
    """
    data = context.data
    first = real.partitions[0]
    groups = context.splitter.groups
    rows = np.sort(first.order)
    random = np.random.RandomState(context.resampling.seed)
    number = 0
    by_fold = len(real.partitions) == 1 and context.splitter.stratified and is_stratified_k_fold(data.labels, first)
    blocks = [np.sort(first.test(fold)) for fold in range(first.folds)] if by_fold else [rows]

    def draw() -> Floats:
        if groups is None:
            return shuffled_within(data.labels, blocks, random)
        return shuffled_by_group(data.labels, rows, groups, random, quantities=real.scorer.metric.regression)

    while True:
        number, shuffled = number + 1, data.relabelled(draw())
        own = context.within(f"shuffle {number}")._replace(data=shuffled, splitter=context.splitter.of(shuffled))
        if by_fold:  # svm_cross_validation would draw other folds for these labels
            division = real._replace(partitions=[first._replace(by_libsvm=False)])
        else:
            division = real.again(shuffled, own.splitter)
            division = division._replace(partitions=list(map(_same_if_equal, division.partitions, real.partitions)))
        yield Shuffle(own, division._replace(scorer=division.scorer.for_choosing()))


def _same_if_equal(new: Partition, old: Partition) -> Partition:
    """The engine knows a partition by its key, and can then use the same matrix."""
    fields = ("order", "bounds", "dropped", "dropped_bounds")
    is_equal = all(np.array_equal(getattr(new, field), getattr(old, field)) for field in fields)
    return new._replace(key=old.key) if is_equal else new
