"""Rebalancing: dropping a few rows, so that every training set has the same class counts.

A class that is short in a training set is plentiful in its test rows. A learner that weights or calibrates by the
counts can turn that into right answers, and on random labels leave-one-out then scores 100%.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.data.partition import Partition

_MOST_DROPPED = 0.25  # of the training rows
_MOST_DROPPED_OF_A_CLASS = 0.5
# In the measure of Imbalance.leak: below the first nothing is done, and above the second something must be.
_SLIGHT_LEAK = 0.02
_CLEAR_LEAK = 0.1


class Imbalance(NamedTuple):
    """How the class counts of some splits' training sets differ."""

    leak: float  # how much the counts alone tell about the test labels: 0 is nothing, and 1 is everything
    classes: Floats
    most_tested: Ints  # of each class, by one split; rebalancing takes that many from every training set
    dropped_share: float  # of the training rows, on average
    is_costly: bool

    @property
    def clearly_leaks(self) -> bool:
        return self.leak > _CLEAR_LEAK


class RebalanceNeed(Enum):
    NONE = auto()
    IF_CHEAP = auto()
    REQUIRED = auto()


def need_to_rebalance(
    imbalance: Imbalance, *, demanded: bool, reads_counts: bool, matches_svm_train: bool, several_kinds: bool
) -> RebalanceNeed:
    """Whether these splits must be rebalanced.

    `reads_counts` says that some learner weights or calibrates by the class counts, and `matches_svm_train` that
    svm-train -v could do the same run, whose numbers are then kept unless they clearly mislead.
    """
    if demanded or (reads_counts and imbalance.clearly_leaks):
        return RebalanceNeed.REQUIRED
    if reads_counts:
        return RebalanceNeed.IF_CHEAP if imbalance.leak > _SLIGHT_LEAK and not matches_svm_train else RebalanceNeed.NONE
    # The counts push some kinds of model further below chance than others, which would look like a real difference.
    return RebalanceNeed.IF_CHEAP if several_kinds and imbalance.clearly_leaks else RebalanceNeed.NONE


def measure_imbalance(partitions: Sequence[Partition], labels: Floats) -> Imbalance:
    """The partitions divide the same rows."""
    classes, sizes = np.unique(labels[partitions[0].order], return_counts=True)
    fold_sizes = np.concatenate([np.diff(partition.bounds) for partition in partitions])
    split_of = np.repeat(np.arange(len(fold_sizes)), fold_sizes)
    class_of = np.searchsorted(classes, labels[np.concatenate([partition.tested for partition in partitions])])
    pairs, counts = np.unique(split_of * len(classes) + class_of, return_counts=True)
    splits, members = np.divmod(pairs, len(classes))
    tested = np.bincount(class_of, minlength=len(classes))

    # Knowing only the counts, the best guess for a split is the class of which it tests the largest share.
    best_shares = np.zeros(len(fold_sizes))
    most_tested = np.zeros(len(classes), np.int64)
    np.maximum.at(best_shares, splits, counts / tested[members])
    np.maximum.at(most_tested, members, counts)
    leak = (best_shares.sum() - 1) / max(int(np.count_nonzero(tested)) - 1, 1)

    usually_tested = tested / np.count_nonzero(fold_sizes)
    dropped, trained = most_tested - usually_tested, sizes - usually_tested
    share = float(dropped.sum() / trained.sum())
    starved = (dropped > _MOST_DROPPED_OF_A_CLASS * trained) & (most_tested > 1)
    is_costly = bool(most_tested.max() > 1 and (share > _MOST_DROPPED or starved.any()))
    return Imbalance(float(leak), classes, most_tested, share, is_costly)


def rebalanced(partition: Partition, labels: Floats, imbalance: Imbalance) -> Partition:
    """The same folds, each with seeded rows dropped until it lacks `most_tested` rows of every class."""
    random = np.random.RandomState(partition.seed)
    fold_of = np.full(len(labels), -1)
    fold_of[partition.tested] = np.repeat(np.arange(partition.folds), np.diff(partition.bounds))
    dropped: list[list[Ints]] = [[] for _ in range(partition.folds)]
    for label, quota in zip(imbalance.classes, imbalance.most_tested, strict=True):
        rows = random.permutation(partition.order[labels[partition.order] == label])
        tested = np.bincount(fold_of[rows] + 1, minlength=partition.folds + 1)[1:]
        # Each fold looks at `quota` rows from a random place on. Enough of those are not its test rows.
        for fold, start in enumerate(random.randint(len(rows), size=partition.folds).tolist()):
            window = rows.take(np.arange(start, start + quota), mode="wrap")
            dropped[fold].append(window[fold_of[window] != fold][: quota - tested[fold]])
    return partition.training_only_on(np.bincount(np.concatenate(own), minlength=len(labels)) == 0 for own in dropped)
