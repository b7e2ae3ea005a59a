"""Remarks on the splits of a run, and the refusal of splits that cannot give an honest score."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from svmcv.data.dataset import Dataset, count_labels
from svmcv.data.partition import Partition
from svmcv.errors import UsageError
from svmcv.notes.note import Code, Note
from svmcv.splits.options import SplitOptions
from svmcv.splits.rebalance import Imbalance
from svmcv.words import counted

_MANY_SMALL = 20


def about_splits(
    data: Dataset, resampling: SplitOptions, partitions: Sequence[Partition], *, classifies: bool
) -> Iterator[Note]:
    first = partitions[0]
    one_by_one = first.folds == len(first.order)
    if one_by_one and not resampling.loo and resampling.folds > len(first.order):
        yield Note(
            Code.LEAVE_ONE_OUT, f"There are only {len(first.order):,} rows, so this is leave-one-out, as in LIBSVM."
        )
    if empty := np.count_nonzero(np.diff(first.bounds) == 0):
        yield Note(
            Code.EMPTY_FOLDS,
            f"LIBSVM leaves {empty:,} of the {first.folds:,} folds empty. They have no score. "
            "Use a smaller -k, or --loo.",
        )
    if not classifies:
        return
    if small := list(
        _small_classes(
            data,
            count_labels(data.labels[first.order]),
            2 if one_by_one or resampling.loo or resampling.holdout else first.folds,
        )
    ):
        yield from small
    elif resampling.groups or resampling.time or not resampling.shuffle:
        yield from islice(_untrained_classes(data, partitions), 1)


def _small_classes(data: Dataset, sizes: dict[float, int], needed: int) -> Iterator[Note]:
    if small := {label: size for label, size in sizes.items() if size < needed}:
        label = min(small, key=small.__getitem__)
        others = f" (one of {len(small):,} such classes)" if len(small) > 1 else ""
        remedy = "Add rows, or use a smaller -k." if small[label] > 1 else "Add rows, or check the label."
        if len(small) > min(len(data) / 10, _MANY_SMALL) and not data.schema.classes:
            remedy = "If the labels are quantities, use -s epsilon-svr."
        yield Note(
            Code.SMALL_CLASS,
            f"Class {data.schema.class_text(label)} has only {counted(small[label], 'row')}{others}, "
            f"too few to be in every fold. {remedy}",
        )


def _untrained_classes(data: Dataset, partitions: Sequence[Partition]) -> Iterator[Note]:
    for partition in partitions:
        for fold in range(partition.folds):
            for label in np.setdiff1d(data.labels[partition.test(fold)], data.labels[partition.train(fold)]).tolist():
                yield Note(
                    Code.UNTRAINED_CLASS,
                    f"Fold {fold + 1} tests class {data.schema.class_text(label)}, but trains on no row of it. Check "
                    "that the file is not sorted, or grouped, by the label.",
                )


def require_two_tested_classes(data: Dataset, partitions: Sequence[Partition], metric: str) -> None:
    """A metric that weighs classes against each other would be perfect for always predicting the only one tested."""
    tested = {label for partition in partitions for label in count_labels(data.labels[partition.tested])}
    if len(tested) == 1:
        raise UsageError(
            f"these test rows are all of class {data.schema.class_text(tested.pop())}, so --metric {metric} would say "
            "nothing. Hold out more rows, or use -k."
        )


def rebalanced_by_itself(cause: str, partitions: Sequence[Partition]) -> Note:
    most = max(int((len(each.order) - np.diff(each.bounds) - each.train_sizes).max()) for each in partitions)
    return Note(
        Code.REBALANCED,
        f"With {cause}, the class counts of these training sets would give away the test labels. So each "
        f"drops up to {counted(most, 'row')}, to make the counts equal. Report it as rebalanced.",
    )


def too_costly_to_rebalance(cause: str | None, resampling: SplitOptions, imbalance: Imbalance) -> UsageError:
    """`cause` is what needs the rebalancing, or None if the user asked for it."""
    if not resampling.shuffle:
        splits = "leave out --no-shuffle"
    elif resampling.groups:
        splits = "use groups or folds that mix the classes more evenly (--stratify, or a larger -k)"
    else:
        splits = "use -k 5"
    cost = f"would drop {imbalance.dropped_share:.0%} of the training rows, or most of a class"
    if cause is None:
        return UsageError(
            f"--rebalance {cost}, because the folds differ so much in their classes. Leave it out, or {splits}."
        )
    instead = "weight the classes by hand (-w1 3)" if cause == "--balanced" else f"leave out {cause}"
    return UsageError(
        f"{cause} cannot be combined with these splits: the class counts of each training set would give away its "
        f"test labels, and to rebalance them {cost}. Either {instead}, or {splits}."
    )


def cannot_pool(option: str) -> UsageError:
    return UsageError(
        f"{option} needs folds that hold both classes. These folds differ in their settings or their sizes, so their "
        "decision values cannot be ranked together. Use -k with fewer folds, or --metric balanced-accuracy."
    )
