"""A run's splits, made safe to score on: rebalanced where class counts would leak, and with a way to rank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, Ints, first_seen_codes
from svmcv.data.partition import Partition
from svmcv.errors import UsageError
from svmcv.formats.groups import read_groups
from svmcv.jobs.setup import Setup
from svmcv.learners.learner import Learner
from svmcv.notes import data as data_notes
from svmcv.notes import splits as split_notes
from svmcv.notes.note import Note
from svmcv.scoring.copies import CopyMasks, copy_masks
from svmcv.scoring.metrics import ACCURACY
from svmcv.scoring.scorer import Scorer
from svmcv.settings import Kernel, Resampling
from svmcv.splits.rebalance import Imbalance, measure_imbalance, rebalanced
from svmcv.splits.splitter import Splitter

# In the measure of Imbalance.leak: below the first nothing is done, and above the second something must be.
_SLIGHT_LEAK = 0.02
_CLEAR_LEAK = 0.1


class Division(NamedTuple):
    partitions: Sequence[Partition]
    scorer: Scorer  # it knows whether these folds' scores are averaged or pooled
    rebalanced: bool = False
    cause: str | None = None  # what turned rebalancing on by itself
    leaks: bool = False  # the class counts tell the test labels, and were left as they are


def make_splitter(setup: Setup) -> Splitter:
    source, data = setup.experiment.resampling.groups, setup.data
    kernel_rows = setup.svm.kernel is Kernel.PRECOMPUTED
    if source is None:
        return Splitter(data, None, setup.svm.classifies)
    groups = read_groups(source, data, setup.machine.memory, kernel_rows=kernel_rows)
    return Splitter(data, groups.codes, setup.svm.classifies, groups.names)


def divide(
    data: Dataset,
    splitter: Splitter,
    resampling: Resampling,
    scorer: Scorer,
    learners: Sequence[Learner],
    rows: Ints | None = None,
    *,
    one_setting: bool = True,
    is_inner: bool = False,
) -> Division:
    """Split these `rows`, by default all.

    An inner search is never refused for its class counts, because the outer score does not depend on them.
    Without `one_setting`, each fold will have a setting of its own.
    """
    partitions = splitter.partitions(resampling, rows)
    ranking = next((metric for metric in scorer.metrics if metric.ranks), None)
    scorer = scorer._replace(averaged=bool(ranking) and _folds_can_rank(data, partitions, scorer.positive))
    if ranking and not (scorer.averaged or one_setting):
        raise split_notes.cannot_pool(ranking.name)
    if not splitter.stratified:
        if resampling.rebalance:
            raise UsageError("--rebalance applies only to classification.")
        return Division(partitions, scorer)
    pooling = f"--metric {ranking.name}" if ranking and not scorer.averaged else None
    forced = resampling.rebalance or bool(pooling)
    if not forced and _is_stratified_k_fold(data, partitions[0]):
        return Division(partitions, scorer)
    imbalance = measure_imbalance(splitter.siblings(resampling, partitions), data.labels)
    cause = pooling or next(filter(None, (learner.reads_class_counts for learner in learners)), None)
    required = forced or (cause is not None and imbalance.leak > _CLEAR_LEAK)
    if imbalance.is_costly and required and not is_inner:
        raise split_notes.too_costly_to_rebalance(None if resampling.rebalance else cause, resampling, imbalance)
    if imbalance.is_costly or not (required or _is_worthwhile(imbalance, partitions[0], cause, learners)):
        return Division(partitions, scorer, leaks=imbalance.leak > _CLEAR_LEAK)
    evened = [rebalanced(partition, data.labels, imbalance) for partition in partitions]
    if not resampling.rebalance and not any(len(partition.dropped) for partition in evened):
        return Division(partitions, scorer)
    return Division(evened, scorer, True, None if resampling.rebalance else cause or "models of several kinds")


def division_notes(setup: Setup, splitter: Splitter, division: Division) -> list[Note]:
    """Remark on a run's main splits, or refuse them."""
    data, resampling = setup.data, setup.experiment.resampling
    if setup.svm.classifies and setup.scorer.metric is not ACCURACY:
        split_notes.require_two_tested_classes(data, division.partitions, setup.scorer.metric.name)
    return [
        *data_notes.one_class_labels(data, setup.svm.svm_type),
        *data_notes.about_groups(data, resampling.groups, splitter.groups),
        *split_notes.about_splits(data, resampling, division.partitions, classifies=setup.svm.classifies),
        *([split_notes.rebalanced_by_itself(division.cause, division.partitions)] if division.cause else []),
    ]


def find_copies(setup: Setup, division: Division) -> CopyMasks:
    """For each fold, which of its test rows have a copy in its training set."""
    signatures = row_signatures(setup.data, kernel_rows=setup.svm.kernel is Kernel.PRECOMPUTED)
    return copy_masks(first_seen_codes(signatures), division.partitions)


def _is_stratified_k_fold(data: Dataset, partition: Partition) -> bool:
    """Whether these are LIBSVM's own folds, with every class in each."""
    smallest = np.unique(data.labels[partition.order], return_counts=True)[1].min()
    return bool(partition.by_libsvm and smallest >= partition.folds)


def _is_worthwhile(imbalance: Imbalance, first: Partition, cause: str | None, learners: Sequence[Learner]) -> bool:
    """Whether to rebalance where it is cheap, though not required."""
    if cause:
        return imbalance.leak > _SLIGHT_LEAK and not first.by_libsvm
    # The counts push some kinds of model further below chance than others, which would look like a real difference.
    return imbalance.leak > _CLEAR_LEAK and len({type(learner) for learner in learners}) > 1


def _folds_can_rank(data: Dataset, partitions: Sequence[Partition], positive: float | None) -> bool:
    """Whether the folds that hold both classes have most of the tested rows of one of them."""
    positives = [data.labels[each.test(fold)] == positive for each in partitions for fold in range(each.folds)]
    counts = np.array([(np.count_nonzero(flags), np.count_nonzero(~flags)) for flags in positives])
    mixed = counts[counts.min(axis=1) > 0]
    return bool((2 * mixed.sum(axis=0) > counts.sum(axis=0)).any())
