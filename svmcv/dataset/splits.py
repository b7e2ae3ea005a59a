"""Splits as row numbers. LIBSVM's own folds are replayed in native/shuffle.py; the other kinds are made here."""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import Dataset, Floats, Ints, first_seen_codes
from svmcv.dataset.text import display_name, read_text
from svmcv.errors import DataError
from svmcv.words import counted

_KEYS = count()


class Partition(NamedTuple):
    """One repeat's splits. Fold f tests order[bounds[f]:bounds[f + 1]] and trains on the rest, in order.

    A hold-out has one fold. Rows past the last bound are never tested.
    """

    order: Ints
    bounds: Ints
    seed: int
    by_libsvm: bool  # svm_cross_validation draws these very folds from the rows in ascending order
    key: int  # tells partitions apart across processes

    @property
    def folds(self) -> int:
        return len(self.bounds) - 1

    @property
    def leaves_one_out(self) -> bool:
        return self.folds == len(self.order)

    def place(self, fold: int) -> slice:
        return slice(self.bounds[fold], self.bounds[fold + 1])

    def test(self, fold: int) -> Ints:
        return self.order[self.place(fold)]

    def train(self, fold: int) -> Ints:
        return np.concatenate((self.order[: self.bounds[fold]], self.order[self.bounds[fold + 1] :]))


def partition(order: Ints, sizes: Ints | list[int], seed: int, *, by_libsvm: bool = False) -> Partition:
    return Partition(order, np.concatenate(([0], np.cumsum(sizes))), seed, by_libsvm, next(_KEYS))


def by_fold(rows: Ints, fold_of: Ints, folds: int, seed: int, *, by_libsvm: bool = False) -> Partition:
    """Rows whose fold number is `folds` or more only train."""
    sizes = np.bincount(fold_of, minlength=folds)[:folds]
    return partition(rows[np.argsort(fold_of, kind="stable")], sizes, seed, by_libsvm=by_libsvm)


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
    fold_of, smallest = np.empty(len(sizes), np.int64), [(0, fold) for fold in range(folds)]
    for group in shuffled.tolist():
        size, fold = smallest[0]
        fold_of[group] = fold
        heapq.heapreplace(smallest, (size + int(sizes[group]), fold))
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


def read_groups(source: str, data: Dataset, memory: int) -> Ints:
    """Each row's group, from its qid or from a file with one group name a line."""
    if source == "qid":
        if len(missing := np.flatnonzero(~(np.abs(data.qids) < 2**53))):
            raise DataError(
                f"{data.name}, line {data.lines[missing[0]]}: --groups qid needs a qid of at most 15 digits "
                "in every row. Write qid:N after the label, or give a file of groups."
            )
        return first_seen_codes(data.qids)
    names = [name for line in read_text(source, memory).split("\n") if (name := line.strip())]
    if len(names) != len(data):
        raise DataError(
            f"{display_name(source)} has {counted(len(names), 'line')}, but {data.name} has "
            f"{counted(len(data), 'row')}. Give one group name for each row, and no header."
        )
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(name, len(codes)) for name in names])
