"""Replays the folds that svm_cross_validation draws from C's rand(), which it does not reveal."""

import numpy as np

from svmcv.data.dataset import Floats, Ints, first_seen_codes
from svmcv.data.partition import Partition
from svmcv.learners.libsvm.rand import seed_rand, shuffled


def replay_folds(rows: Ints, labels: Floats, folds: int, seed: int, *, stratified: bool) -> Partition:
    """The folds of svm-train -v on these rows. `rows` ascend, and `labels` are theirs."""
    codes = np.zeros(len(rows), np.int64)
    if stratified and folds < len(rows):
        codes = first_seen_codes(labels)
        if labels[0] == -1 and codes.max() == 1 and labels[codes.argmax()] == 1:
            codes = 1 - codes  # LIBSVM puts +1 before -1
    seed_rand(seed)
    order, fold_of = [], []
    for code in range(codes.max() + 1):
        group = rows[codes == code].tolist()
        size = len(group)
        order += shuffled(group)
        fold_of.append(np.repeat(np.arange(folds), np.diff(np.arange(folds + 1) * size // folds)))
    # LIBSVM computes its fold bounds in a C int.
    fits = folds * int(np.bincount(codes).max()) < 2**31
    return Partition.by_fold(np.array(order), np.concatenate(fold_of), folds, seed, by_libsvm=fits)


def is_stratified_k_fold(labels: Floats, partition: Partition) -> bool:
    """Whether these are LIBSVM's own folds, with every class in each."""
    smallest = np.unique(labels[partition.order], return_counts=True)[1].min()
    return bool(partition.by_libsvm and smallest >= partition.folds)
