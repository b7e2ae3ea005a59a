"""--permutations: the same division again and again, each time with shuffled labels."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from svmcv.errors import DataError
from svmcv.resampling.division import Division
from svmcv.splits.libsvm_folds import is_stratified_k_fold
from svmcv.splits.shuffles import shuffled_by_group, shuffled_within


def shuffled_divisions(real: Division) -> Iterator[Division | None]:
    """An endless series of shuffles, each with the splits that its labels call for, or None if they allow none.

    Stratified folds need no new splits: shuffling within each fold keeps them stratified, and so also keeps their
    fitted recipes and kernel matrices.
    """
    splitter, first, rows = real.splitter, real.partitions[0], real.rows
    random = np.random.RandomState(real.resampling.seed)
    by_fold = len(real.partitions) == 1 and splitter.stratified and is_stratified_k_fold(real.labels, first)
    blocks = [np.sort(first.test(fold)) for fold in range(first.folds)] if by_fold else [rows]
    same_folds = [replace(first, by_libsvm=False)]  # svm_cross_validation would draw others for shuffled labels
    for number in count(1):
        if splitter.groups is None:
            labels = shuffled_within(real.labels, blocks, random)
        else:
            labels = shuffled_by_group(
                real.labels, rows, splitter.groups, random, quantities=real.scorer.metric.regression
            )
        shuffled = real._replace(
            splitter=splitter._replace(data=splitter.data.relabelled(labels)),
            scope=real.scope._replace(shuffle=number, by_group=splitter.groups is not None),
        )
        try:
            made = (
                shuffled._replace(partitions=same_folds, with_outliers=same_folds)
                if by_fold
                else shuffled.made(rows, lenient=True)
            )
            yield made._replace(scorer=made.scorer.for_choosing())
        except DataError:
            yield None
