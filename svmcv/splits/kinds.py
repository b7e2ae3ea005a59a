"""Each row's fold, for the kinds of split that are not LIBSVM's own. Those are replayed in libsvm_folds.py."""

import heapq

import numpy as np

from svmcv.data.dataset import Floats, Ints, first_seen_codes


def consecutive_folds(groups: Ints, folds: int) -> Ints:
    """Each row's fold, when the groups are cut into blocks as they come. The first blocks are the larger."""
    total = int(groups.max()) + 1
    return np.repeat(np.arange(folds), total // folds + (np.arange(folds) < total % folds))[groups]


def group_folds(groups: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold, when whole groups go in random order to the smallest fold. Labels play no part."""
    sizes = np.bincount(groups)
    shuffled = np.random.RandomState(seed).permutation(len(sizes))
    # A group that would unbalance the folds if it came last goes first.
    shuffled = shuffled[np.argsort(sizes[shuffled] * folds * 2 < len(groups), kind="stable")]
    fold_of = np.empty(len(sizes), np.int64)
    smallest = [(0, fold) for fold in range(folds)]
    for group in shuffled.tolist():
        size, fold = smallest[0]
        fold_of[group] = fold
        heapq.heapreplace(smallest, (size + int(sizes[group]), fold))
    return fold_of[groups]


def stratified_group_folds(groups: Ints, labels: Floats, shares: Floats, seed: int) -> Ints:
    """Each row's fold, when whole groups go where their classes are shortest. The folds aim at these `shares`."""
    classes = first_seen_codes(labels)
    total = int(groups.max()) + 1
    pairs, counts = np.unique(groups * (classes.max() + 1) + classes, return_counts=True)
    owners, members = np.divmod(pairs, classes.max() + 1)
    weights = counts / np.bincount(classes)[members]
    starts = np.searchsorted(owners, np.arange(total + 1))
    shuffled = np.random.RandomState(seed).permutation(total)
    sizes = np.bincount(groups)
    # A group that would unbalance the folds if it came last goes first.
    is_light = np.maximum.reduceat(weights, starts[:-1]) * 4 < shares.min()
    filled = np.zeros((len(shares), classes.max() + 1))
    rows = np.zeros(len(shares))
    fold_of = np.empty(total, np.int64)
    for left, group in zip(range(total, 0, -1), shuffled[np.argsort(is_light[shuffled], kind="stable")], strict=True):
        own = slice(starts[group], starts[group + 1])
        crowding = (filled[:, members[own]] + weights[own] / 2) @ weights[own] / shares
        if left <= np.count_nonzero(rows == 0):
            crowding[rows > 0] = np.inf
        fold_of[group] = fold = np.lexsort((rows / shares, crowding.round(12)))[0]
        filled[fold, members[own]] += weights[own]
        rows[fold] += sizes[group]
    return fold_of[groups]


def held_out_groups(groups: Ints, size: int, seed: int | None) -> Ints:
    """0 for the test rows, which are whole groups with about `size` rows. Without a seed they are the last."""
    sizes = np.bincount(groups)
    order = np.arange(len(sizes))[::-1] if seed is None else np.random.RandomState(seed).permutation(len(sizes))
    taken = 1 + int(np.argmin(np.abs(np.cumsum(sizes[order])[:-1] - size)))
    return np.isin(groups, order[taken:]).astype(np.int64)


def held_out_rows(strata: Floats, size: int, seed: int) -> Ints:
    """0 for `size` random test rows, to which each stratum gives its share."""
    random = np.random.RandomState(seed)
    codes = first_seen_codes(strata)
    sizes = np.bincount(codes)
    quotas, remainders = np.divmod(sizes * size, len(strata))
    # The largest remainders get the rows that are left, unless that leaves a stratum nothing to train on.
    ranking = np.lexsort((random.random_sample(len(sizes)), -remainders, quotas + 1 == sizes))
    quotas[ranking[: size - quotas.sum()]] += 1
    order = np.lexsort((random.random_sample(len(strata)), codes))
    ranks = np.empty(len(strata), np.int64)
    ranks[order] = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return (ranks >= quotas[codes]).astype(np.int64)
