"""A division: labelled rows and their splits, made safe to score on."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.data.partition import Partition
from svmcv.engine.outcome import Trial
from svmcv.errors import DataError
from svmcv.learners.learner import Learner
from svmcv.learners.setting import Setting
from svmcv.notes import splits as split_notes
from svmcv.scoring.scorer import Scorer
from svmcv.search.scope import Scope
from svmcv.splits.libsvm_folds import is_stratified_k_fold
from svmcv.splits.options import SplitOptions
from svmcv.splits.rebalance import RebalanceNeed, measure_imbalance, need_to_rebalance, rebalanced
from svmcv.splits.splitter import Splitter

_FEWEST_FOLD_ROWS = 5  # of a regression
_MOST_CLASSES = 0.75


class Division(NamedTuple):
    """The first five fields say how to divide, and `made` fills in the rest."""

    splitter: Splitter
    resampling: SplitOptions
    scorer: Scorer  # once it is made, this knows which metrics its folds can carry
    learners: Sequence[Learner]  # for which it is safe
    scope: Scope = Scope()
    partitions: Sequence[Partition] = ()
    with_outliers: Sequence[Partition] = ()  # the same, but under --normal with the outliers among the training rows
    rebalanced: bool = False
    cause: str | None = None  # what turned rebalancing on by itself
    leaks: bool = False  # the class counts tell the test labels, and were left as they are

    @property
    def labels(self) -> Floats:
        return self.splitter.data.labels

    @property
    def rows(self) -> Ints:
        """The rows that it divides, ascending."""
        return np.sort(self.partitions[0].order)

    @property
    def folds(self) -> int:
        """The number of folds in all repeats."""
        return sum(partition.folds for partition in self.partitions)

    def trial(self, setting: Setting) -> Trial:
        return Trial(setting, self.partitions, self.labels)

    def made(self, rows: Ints | None = None, *, lenient: bool = False) -> "Division":
        """Split these ascending `rows`, by default all.

        If it is `lenient`, class counts that leak are no reason to refuse. That suits inner folds and shuffled labels,
        where a leak cannot make the reported result look better.
        """
        partitions = self.splitter.partitions(self.resampling, rows)
        division = Division(
            self.splitter, self.resampling, _scorer_for(self, partitions), self.learners, self.scope, partitions
        )
        if division.splitter.stratified and not division.splitter.timeline:
            division = _rebalanced_if_needed(division, lenient=lenient)
        division = division._replace(with_outliers=division.partitions)
        if self.splitter.data.schema.normal is None:
            return division
        normal = [partition.training_only_on(repeat(self.labels > 0)) for partition in division.partitions]
        if not all(partition.train_sizes.all() for partition in normal):
            name = self.splitter.data.name
            raise DataError(f"{name}: a fold would have no normal row to train on. Add more, or split otherwise.")
        return division._replace(partitions=normal)

    @property
    def pooled_ranking(self) -> str | None:
        """The option, if any, by which decision values are ranked across folds."""
        metrics = (metric for metric in self.scorer.metrics if metric.ranks and self.scorer.pools(metric))
        return next((f"--metric {metric.name}" for metric in metrics), None)


def _scorer_for(division: Division, partitions: Sequence[Partition]) -> Scorer:
    """The scorer, with what the test rows of single folds are good for."""
    scorer = division.scorer
    tests = [division.labels[each.test(fold)] for each in partitions for fold in range(each.folds)]
    tests = [labels for labels in tests if len(labels)]
    if scorer.metric.regression:
        return scorer._replace(folds_are_small=2 * sum(len(each) < _FEWEST_FOLD_ROWS for each in tests) > len(tests))
    classes = [set(labels.tolist()) for labels in tests]
    are_small = sum(map(len, classes)) <= _MOST_CLASSES * len(set.union(*classes)) * len(tests)
    scorer = scorer._replace(folds_are_small=are_small)
    if not any(metric.ranks for metric in scorer.metrics):
        return scorer
    if scorer.positive is None:
        return scorer._replace(folds_can_rank=2 * sum(len(own) > 1 for own in classes) > len(tests))
    # The folds that hold both sides must have most of the tested rows of one side.
    counts = np.array([np.bincount(labels == scorer.positive, minlength=2) for labels in tests])
    mixed = counts[counts.min(axis=1) > 0]
    return scorer._replace(folds_can_rank=bool((2 * mixed.sum(axis=0) > counts.sum(axis=0)).any()))


def _rebalanced_if_needed(division: Division, *, lenient: bool) -> Division:
    resampling, learners, partitions = division.resampling, division.learners, division.partitions
    demanded = resampling.rebalance or division.pooled_ranking is not None
    causes = [division.pooled_ranking, *(learner.reads_class_counts for learner in learners)]
    matches_svm_train = partitions[0].by_libsvm and "--balanced" not in causes
    is_one_class = division.splitter.data.schema.normal is not None  # its labels do not depend on the counts
    if not demanded and (is_one_class or (matches_svm_train and is_stratified_k_fold(division.labels, partitions[0]))):
        return division
    imbalance = measure_imbalance(division.splitter.with_similar(resampling, partitions), division.labels)
    cause = next(filter(None, causes), "--threshold tune" if division.scorer.tunes_threshold else None)
    need = need_to_rebalance(
        imbalance,
        demanded=demanded,
        reads_counts=cause is not None,
        matches_svm_train=matches_svm_train,
        several_kinds=len({type(learner) for learner in learners}) > 1,
    )
    if imbalance.is_costly and need is RebalanceNeed.REQUIRED and not lenient:
        raise split_notes.too_costly_to_rebalance(None if resampling.rebalance else cause, resampling, imbalance)
    if imbalance.is_costly or need is RebalanceNeed.NONE:
        return division._replace(leaks=imbalance.clearly_leaks)
    evened = [rebalanced(partition, division.labels, imbalance) for partition in partitions]
    if resampling.rebalance:
        return division._replace(partitions=evened, rebalanced=True)
    if [each.key for each in evened] == [each.key for each in partitions]:
        return division
    return division._replace(partitions=evened, rebalanced=True, cause=cause or "models of several kinds")
