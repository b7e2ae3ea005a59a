"""A run's splits, made safe to score on: rebalanced where class counts would leak, and with a way to rank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, Ints, first_seen_codes
from svmcv.data.partition import Partition
from svmcv.errors import DataError, UsageError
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
from svmcv.splits.libsvm_folds import is_stratified_k_fold
from svmcv.splits.rebalance import Need, measure_imbalance, need_to_rebalance, rebalanced
from svmcv.splits.splitter import Splitter


class Division(NamedTuple):
    partitions: Sequence[Partition]
    scorer: Scorer  # it knows whether these folds' scores are averaged or pooled
    resampling: Resampling
    learners: Sequence[Learner]  # for which it was made safe
    fold_names: Sequence[str] = ()  # where each fold is a group with a name
    rebalanced: bool = False
    cause: str | None = None  # what turned rebalancing on by itself
    leaks: bool = False  # the class counts tell the test labels, and were left as they are

    def again(self, data: Dataset, splitter: Splitter) -> "Division":
        """The same rows with other labels, divided by the same rules."""
        rows = np.sort(self.partitions[0].order)
        return divide(data, splitter, self.resampling, self.scorer, self.learners, rows, lenient=True)


def make_splitter(setup: Setup) -> Splitter:
    resampling, data = setup.experiment.resampling, setup.data
    stratified = setup.svm.classifies or (data.schema.normal is not None and len(data.classes) > 1)
    if resampling.stratify and not stratified:
        raise UsageError("--stratify applies only to classes.")
    if resampling.rebalance and not setup.svm.classifies:
        raise UsageError("--rebalance applies only to classification.")
    if resampling.groups is None:
        return Splitter(data, None, stratified)
    groups = read_groups(
        resampling.groups, data, setup.machine.memory, kernel_rows=setup.svm.kernel is Kernel.PRECOMPUTED
    )
    return Splitter(data, groups.codes, stratified, groups.names)


def divide(
    data: Dataset,
    splitter: Splitter,
    resampling: Resampling,
    scorer: Scorer,
    learners: Sequence[Learner],
    rows: Ints | None = None,
    *,
    one_setting: bool = True,
    lenient: bool = False,
) -> Division:
    """Split these `rows`, by default all. Without `one_setting`, each fold will have a setting of its own.

    If it is `lenient`, class counts that leak are no reason to refuse. That suits inner folds and shuffled labels,
    where a leak cannot raise the reported score.
    """
    partitions = splitter.partitions(resampling, rows)
    ranking = next((metric for metric in scorer.metrics if metric.ranks), None)
    scorer = scorer._replace(averaged=bool(ranking) and _folds_can_rank(data, partitions, scorer.positive))
    if ranking and not (scorer.averaged or one_setting):
        raise split_notes.cannot_pool(ranking.name)
    division = Division(partitions, scorer, resampling, learners, splitter.fold_names(resampling, partitions[0]))
    if data.schema.normal is not None:
        return division._replace(partitions=[_without_outliers(data, partition) for partition in partitions])
    pooling = f"--metric {ranking.name}" if ranking and not scorer.averaged else None
    # svm-train has no --balanced, so with it there are no numbers of LIBSVM's to keep.
    is_balanced = any(learner.reads_class_counts == "--balanced" for learner in learners)
    keeps_folds = is_stratified_k_fold(data.labels, partitions[0]) and not (
        resampling.rebalance or pooling or is_balanced
    )
    if splitter.stratified and not keeps_folds:
        return _rebalanced_if_needed(data, splitter, division, pooling, lenient=lenient)
    return division


def _rebalanced_if_needed(
    data: Dataset, splitter: Splitter, division: Division, pooling: str | None, *, lenient: bool
) -> Division:
    """`pooling` is the metric that ranks across folds, if there is one."""
    partitions, scorer, resampling, learners = division[:4]
    imbalance = measure_imbalance(splitter.siblings(resampling, partitions), data.labels)
    causes = [pooling, *(learner.reads_class_counts for learner in learners)]
    cause = next(filter(None, causes), "--threshold tune" if scorer.tunes_threshold else None)
    need = need_to_rebalance(
        imbalance,
        demanded=resampling.rebalance or bool(pooling),
        reads_counts=cause is not None,
        by_libsvm=partitions[0].by_libsvm,
        several_kinds=len({type(learner) for learner in learners}) > 1,
    )
    if imbalance.is_costly and need is Need.REQUIRED and not lenient:
        raise split_notes.too_costly_to_rebalance(None if resampling.rebalance else cause, resampling, imbalance)
    if imbalance.is_costly or need is Need.NONE:
        return division._replace(leaks=imbalance.clearly_leaks)
    evened = [rebalanced(partition, data.labels, imbalance) for partition in partitions]
    if resampling.rebalance:
        return division._replace(partitions=evened, rebalanced=True)
    if not any(len(partition.dropped) for partition in evened):
        return division
    return division._replace(partitions=evened, rebalanced=True, cause=cause or "models of several kinds")


def _without_outliers(data: Dataset, partition: Partition) -> Partition:
    """The same folds, which train only on their normal rows."""
    others = map(partition.untested_by, range(partition.folds))
    kept = partition.dropping([rows[data.labels[rows] < 0] for rows in others])
    if any(len(kept.untrained(fold)) == len(kept.order) for fold in range(kept.folds)):
        raise DataError(f"{data.name}: a fold would have no normal row to train on. Add more, or split otherwise.")
    return kept


def division_notes(setup: Setup, splitter: Splitter, division: Division) -> list[Note]:
    """Remark on a run's main splits, or refuse them."""
    data, resampling = setup.data, setup.experiment.resampling
    if splitter.stratified and setup.scorer.metric is not ACCURACY:
        split_notes.require_two_tested_classes(data, division.partitions, setup.scorer.metric.name)
    return [
        *data_notes.one_class_labels(data, setup.svm.svm_type),
        *data_notes.positive_by_default(data, setup.experiment.scoring, setup.scorer),
        *data_notes.about_groups(data, resampling.groups, splitter.groups),
        *split_notes.about_splits(data, resampling, division.partitions, classifies=setup.svm.classifies),
        *([split_notes.rebalanced_by_itself(division.cause, division.partitions)] if division.cause else []),
    ]


def find_copies(setup: Setup, division: Division) -> CopyMasks:
    """For each fold, which of its test rows have a copy in its training set."""
    signatures = row_signatures(setup.data, kernel_rows=setup.svm.kernel is Kernel.PRECOMPUTED)
    return copy_masks(first_seen_codes(signatures), division.partitions)


def _folds_can_rank(data: Dataset, partitions: Sequence[Partition], positive: float | None) -> bool:
    """Whether the folds that hold both classes have most of the tested rows of one of them."""
    positives = [data.labels[each.test(fold)] == positive for each in partitions for fold in range(each.folds)]
    counts = np.array([(np.count_nonzero(flags), np.count_nonzero(~flags)) for flags in positives])
    mixed = counts[counts.min(axis=1) > 0]
    return bool((2 * mixed.sum(axis=0) > counts.sum(axis=0)).any())
