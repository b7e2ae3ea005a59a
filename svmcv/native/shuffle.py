"""Replays the folds that svm_cross_validation draws from C's rand(), which it does not reveal."""

import sys
from collections import Counter

import numpy as np

from svmcv.dataset.rows import Floats, Ints, count_labels, first_seen_codes
from svmcv.dataset.splits import Partition, by_fold
from svmcv.native.library import libc


def seed_rand(seed: int) -> None:
    """Start C's rand() at this seed. Each seed has a sequence of its own."""
    libc().srand(seed or _stand_in_for_zero(sys.platform))


def _stand_in_for_zero(platform: str) -> int:
    """glibc treats seed 0 as seed 1. So does macOS with 2³² − 1, because it takes seeds modulo 2³¹ − 1."""
    return 2**32 - 4 if platform == "darwin" else 2**32 - 1


def skip_rand(draws: int) -> None:
    rand = libc().rand
    for _ in range(draws):
        rand()


def replay_folds(rows: Ints, labels: Floats, folds: int, seed: int, *, stratified: bool) -> Partition:
    """`rows` ascend, and `labels` are theirs."""
    codes = np.zeros(len(rows), np.int64)
    if stratified and folds < len(rows):
        codes = first_seen_codes(labels)
        if labels[0] == -1 and codes.max() == 1 and labels[codes.argmax()] == 1:
            codes = 1 - codes
    seed_rand(seed)
    rand = libc().rand
    shuffled, fold_of = [], []
    for code in range(codes.max() + 1):
        group = rows[codes == code].tolist()
        size = len(group)
        for i in range(size):
            j = i + rand() % (size - i)
            group[i], group[j] = group[j], group[i]
        shuffled += group
        fold_of.append(np.repeat(np.arange(folds), np.diff(np.arange(folds + 1) * size // folds)))
    # LIBSVM computes its fold bounds in a C int.
    fits = folds * int(np.bincount(codes).max()) < 2**31
    return by_fold(np.array(shuffled), np.concatenate(fold_of), folds, seed, by_libsvm=fits)


def draws_before(partition: Partition, labels: Floats) -> list[int]:
    """How often svm_cross_validation with -b 1 has called rand() when each fold starts, and at the end.

    It draws once for each row to make the folds, and once for each row of each pair of classes that it trains.
    """
    sizes, draws = count_labels(labels[partition.order]), [len(partition.order)]
    for fold in range(partition.folds):
        tested = Counter(labels[partition.test(fold)].tolist())
        classes = len(sizes) - sum(sizes[label] == count for label, count in tested.items())
        draws.append(draws[-1] + (classes - 1) * (len(partition.order) - tested.total()))
    return draws


def rand_signature() -> list[int]:
    """Equal on two machines only if they draw the same folds."""
    seed_rand(1)
    return [libc().rand() for _ in range(4)]
