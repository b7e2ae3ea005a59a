"""The splits that the options ask for, of all rows or of an outer fold's training rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Ints, count_labels, first_seen_codes
from svmcv.data.partition import Partition
from svmcv.errors import DataError, UsageError
from svmcv.splits import kinds
from svmcv.splits.forward import Timeline
from svmcv.splits.libsvm_folds import replay_folds
from svmcv.splits.options import SplitOptions
from svmcv.words import counted

_SIMILAR_HOLDOUTS = 20
_FEWEST_SAMPLED = 10  # rows of each class, and whole groups


class Splitter(NamedTuple):
    """The rows to split, and what binds them."""

    data: Dataset
    stratified: bool
    groups: Ints | None = None  # each row's, if rows must stay together
    group_names: Sequence[str] = ()
    timeline: Timeline | None = None

    def partitions(self, resampling: SplitOptions, rows: Ints | None = None) -> list[Partition]:
        """One for each repeat; repeat r has the splits of seed + r. `rows` ascend."""
        rows = np.arange(len(self.data)) if rows is None else rows
        groups = np.arange(len(rows)) if self.groups is None else first_seen_codes(self.groups[rows])
        if groups.max() == 0:
            unit = "row" if self.groups is None else "group"
            raise DataError(f"{self.data.name}: 1 {unit} cannot be split into training and test rows. Add more.")
        make = self._folds if resampling.holdout is None else self._holdout
        return [make(resampling, rows, groups, resampling.seed + repeat) for repeat in range(resampling.repeats)]

    def fold_names(self, resampling: SplitOptions, partition: Partition) -> list[str]:
        """The folds' names. Under --loo each fold is a group, and takes its name if it has one."""
        if self.groups is None or not (resampling.loo and self.group_names):
            return []
        return [self.group_names[group] for group in self.groups[partition.order[partition.bounds[:-1]]].tolist()]

    def sample(self, size: int | None, seed: int, rows: Ints | None = None) -> Ints | None:
        """About `size` of these rows (by default of all), with each class's share. They ascend.

        It takes whole groups, unless they are so large that it would have too few to split.
        """
        offered = np.arange(len(self.data)) if rows is None else rows
        if size is None or size >= len(offered):
            return rows
        splitter = self._replace(timeline=None)
        if self.groups is not None and size * len(np.unique(self.groups[offered])) < _FEWEST_SAMPLED * len(offered):
            splitter = splitter._replace(groups=None)
        [split] = splitter.partitions(SplitOptions(holdout=size, seed=seed, stratify=self.stratified), rows)
        return splitter._with_every_class(split, seed) if self.stratified else split.test(0)

    def _with_every_class(self, split: Partition, seed: int) -> Ints:
        """The test rows, with more of any class whose share would be too few to tune by."""
        labels, sample = self.data.labels, split.test(0)
        random = np.random.RandomState(seed)
        others = random.permutation(split.train(0))
        sizes = count_labels(labels[sample])
        least = min(_FEWEST_SAMPLED, len(sample) // (2 * len(self.data.classes)) or 1)
        added = np.concatenate(
            [others[labels[others] == label][: max(least - sizes.get(label, 0), 0)] for label in self.data.classes]
        )
        if self.groups is not None:
            return np.union1d(sample, others[np.isin(self.groups[others], self.groups[added])])
        commonest = random.permutation(sample[labels[sample] == max(sizes, key=sizes.__getitem__)])
        return np.union1d(np.setdiff1d(sample, commonest[least:][: len(added)]), added)

    def with_similar(self, resampling: SplitOptions, partitions: Sequence[Partition]) -> Sequence[Partition]:
        """These partitions, and for a few hold-outs others like them, which show how the test rows could vary."""
        if resampling.holdout is None or len(partitions) >= _SIMILAR_HOLDOUTS:
            return partitions
        rows = np.sort(partitions[0].order)
        if resampling.shuffle:
            return self.partitions(resampling._replace(repeats=_SIMILAR_HOLDOUTS), rows)
        tested = partitions[0].tested
        starts = (
            np.searchsorted(rows, tested) - len(tested) * np.arange(len(rows) // len(tested))[:_SIMILAR_HOLDOUTS, None]
        )
        earlier = (np.isin(np.arange(len(rows)), places, invert=True).astype(np.int64) for places in starts)
        return [Partition.by_fold(rows, fold_of, 1, resampling.seed) for fold_of in earlier]

    def _holdout(self, resampling: SplitOptions, rows: Ints, groups: Ints, seed: int) -> Partition:
        share = resampling.holdout or 0
        size = int(share) if share >= 1 else max(1, min(math.floor(share * len(rows) + 0.5), len(rows) - 1))
        if size >= len(rows):
            raise UsageError(f"{size:,} test rows leave none of the {len(rows):,} rows to train on.")
        if self.timeline:
            return self.timeline.partition(rows, 1, size, seed)
        if self.groups is not None and resampling.stratify:
            shares = np.array([size, len(rows) - size]) / len(rows)
            fold_of = kinds.stratified_group_folds(groups, self.data.labels[rows], shares, seed)
        elif self.groups is not None or not resampling.shuffle:
            fold_of = kinds.held_out_groups(groups, size, seed if resampling.shuffle else None)
        else:
            strata = self.data.labels[rows] if self.stratified else np.zeros(len(rows))
            fold_of = kinds.held_out_rows(strata, size, seed)
        return Partition.by_fold(rows, fold_of, 1, seed)

    def _folds(self, resampling: SplitOptions, rows: Ints, groups: Ints, seed: int) -> Partition:
        if self.timeline:
            # Inner folds and samples have few rows, so there the gap does not come out of the first block alone.
            usable = len(rows) - (self.timeline.gap if len(rows) < len(self.data) else 0)
            return self.timeline.partition(rows, resampling.folds, usable // (resampling.folds + 1), seed)
        most = int(groups.max()) + 1
        folds = most if resampling.loo else min(resampling.folds, most)
        if self.groups is not None and not resampling.loo and resampling.folds > most:
            raise DataError(
                f"{self.data.name}: {counted(most, 'group')} cannot fill {resampling.folds} folds. "
                + (
                    "Use fewer folds, or --loo."
                    if len(rows) == len(self.data)
                    else "Use fewer folds (in a nested search, --inner), or a larger --sample."
                )
            )
        if not resampling.shuffle:
            return Partition.by_fold(rows, kinds.consecutive_folds(groups, folds), folds, seed)
        if self.groups is not None and resampling.stratify:
            fold_of = kinds.stratified_group_folds(groups, self.data.labels[rows], np.full(folds, 1 / folds), seed)
            return Partition.by_fold(rows, fold_of, folds, seed)
        if self.groups is not None:
            return Partition.by_fold(rows, kinds.group_folds(groups, folds, seed), folds, seed)
        drawn = replay_folds(rows, self.data.labels[rows], folds, seed, stratified=self.stratified)
        if np.diff(drawn.bounds).max() == len(rows):
            raise DataError(
                f"{self.data.name}: every class has one row, so no fold has anything to learn from. "
                "For regression use -s epsilon-svr."
            )
        return drawn
