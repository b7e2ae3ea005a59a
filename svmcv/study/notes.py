"""The closed set of notes. Each says what was seen and what to do, and comes only when it matters."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import Dataset, Floats, Ints, count_labels
from svmcv.dataset.scaling import Ranges, measure_ranges
from svmcv.dataset.splits import Partition
from svmcv.settings import Kernel, Resampling, Setting, SvmType
from svmcv.study.metrics import Metric
from svmcv.study.scores import Baseline
from svmcv.words import SYMBOLS, counted, number_text


class Code(StrEnum):
    SKIPPED_LINES = "skipped-lines"
    UNSCALED = "unscaled"
    DENSE = "dense"
    ONE_CLASS_LABELS = "one-class-labels"
    SMALL_CLASS = "small-class"
    UNTRAINED_CLASS = "untrained-class"
    EMPTY_FOLDS = "empty-folds"
    LEAVE_ONE_OUT = "leave-one-out"
    LONE_GROUPS = "lone-groups"
    BASELINE = "baseline"
    ITERATION_LIMIT = "iteration-limit"
    IGNORED_OPTION = "ignored-option"
    EDGE = "edge"
    TIES = "ties"
    OPTIMISTIC = "optimistic"
    TEST_OVERLAP = "test-overlap"
    FAILED = "failed"
    TIMEOUT = "timeout"
    WORKER_DIED = "worker-died"
    WORKER_REFUSED = "worker-refused"
    MISSING_EXTRA = "missing-extra"
    UNSEEN_FEATURES = "unseen-features"
    OUT_OF_RANGE = "out-of-range"
    UNSEEN_LABELS = "unseen-labels"
    UNSCORED = "unscored"
    INTERRUPTED = "interrupted"


class Note(NamedTuple):
    code: Code
    message: str


def skipped_lines(data: Dataset) -> Iterator[Note]:
    if lines := data.skipped:
        which = f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"
        yield Note(
            Code.SKIPPED_LINES,
            f"Skipped {which} of {data.name} as a title or counts above the first row. Start such lines with #.",
        )


def unscaled(data: Dataset, setting: Setting, ranges: Ranges | None = None) -> Iterator[Note]:
    if setting.scale or setting.kernel is Kernel.PRECOMPUTED:
        return
    ranges = ranges or measure_ranges(data)
    widths = np.sort(ranges.highs - ranges.lows)
    widths = widths[widths > 0]
    if len(widths) and (widths[-1] > 10 * max(widths[0], 1) or widths[-1] > 1000 * widths[len(widths) // 2]):
        option = "--scale-range 0,1" if 10 * len(data.values) < len(data) * len(data.used) else "--scale"
        yield Note(
            Code.UNSCALED,
            f"The features' ranges are between {widths[0]:.5g} and {widths[-1]:.5g} wide, "
            f"so the widest drown out the rest. Try {option}.",
        )


def dense(before: int, after: int) -> Note:
    return Note(
        Code.DENSE,
        f"Scaling moves the zeros, so {before:,} entries become {after:,}. "
        "A range that starts at 0 keeps non-negative features sparse.",
    )


def about_splits(
    data: Dataset, svm_type: SvmType, resampling: Resampling, partitions: Sequence[Partition]
) -> Iterator[Note]:
    first = partitions[0]
    if svm_type is SvmType.ONE_CLASS and not data.classes.keys() <= {-1, 1}:
        yield Note(
            Code.ONE_CLASS_LABELS,
            "A one-class SVM predicts +1 (normal) or -1 (outlier), so rows with other labels always count as "
            "wrong. Relabel them.",
        )
    if first.leaves_one_out and not resampling.loo and resampling.folds > len(data):
        yield Note(Code.LEAVE_ONE_OUT, f"There are only {len(data):,} rows, so this is leave-one-out, as in LIBSVM.")
    if empty := np.count_nonzero(np.diff(first.bounds) == 0):
        yield Note(
            Code.EMPTY_FOLDS,
            f"LIBSVM leaves {empty:,} of the {first.folds:,} folds empty. They have no score. "
            "Use a smaller -k, or --loo.",
        )
    needed = 2 if first.leaves_one_out or resampling.holdout else first.folds
    small = {label: size for label, size in data.classes.items() if size < needed} if svm_type.classifies else {}
    if small:
        label = min(small, key=small.__getitem__)
        others = f" (one of {len(small):,} such classes)" if len(small) > 1 else ""
        remedy = "Add rows, or use a smaller -k." if small[label] > 1 else "Add rows, or check the label."
        if len(small) > len(data) / 10:
            remedy = "If the labels are quantities, use -s epsilon-svr."
        yield Note(
            Code.SMALL_CLASS,
            f"Class {number_text(label)} has only {counted(small[label], 'row')}{others}, "
            f"too few to be in every fold. {remedy}",
        )
    elif svm_type.classifies and (resampling.groups or not resampling.shuffle):
        yield from islice(_untrained_classes(data, partitions), 1)


def _untrained_classes(data: Dataset, partitions: Sequence[Partition]) -> Iterator[Note]:
    for partition in partitions:
        for fold in range(partition.folds):
            for label, size in count_labels(data.labels[partition.test(fold)]).items():
                if size == data.classes[label]:
                    yield Note(
                        Code.UNTRAINED_CLASS,
                        f"Fold {fold + 1} tests every row of class {number_text(label)}, so its model never sees "
                        "that class. Shuffle a sorted file, and do not group by the label.",
                    )


def iteration_limit(where: str) -> Note:
    return Note(
        Code.ITERATION_LIMIT,
        f"LIBSVM stopped at its iteration limit {where}, short of the optimum. Try --scale or a smaller C.",
    )


def describe(setting: Setting) -> str:
    """What tells one cell from the others."""
    shown = (f"{name} = {getattr(setting, field):.6g}" for field, name in SYMBOLS.items() if setting.uses(field))
    return setting.rival or ", ".join(shown)


def about_groups(groups: Ints | None) -> Iterator[Note]:
    if groups is not None and groups.max() == len(groups) - 1:
        message = "Every row is a group of its own, so --groups keeps nothing together. Give only the group's name."
        yield Note(Code.LONE_GROUPS, message)


def against_baseline(score: float | None, trivial: Baseline, metric: Metric, setting: Setting) -> Iterator[Note]:
    # Always predicting the positive class has a recall of 1, which nothing beats.
    if score is None or metric.name == "recall" or metric.loss(score) < metric.loss(trivial.score):
        return
    remedy = "other values of " + " or ".join(symbol for field, symbol in SYMBOLS.items() if setting.uses(field))
    if not (setting.scale or setting.kernel is Kernel.PRECOMPUTED):
        remedy = f"--scale, or {remedy}"
    if metric.name == "accuracy" and setting.svm_type is SvmType.C_SVC and not setting.balanced:
        remedy += "; for skewed classes, --balanced with --metric balanced-accuracy"
    yield Note(Code.BASELINE, f"The score is no better than the baseline, {trivial.how}. Try {remedy}.")


def overlap(trained: Dataset, tested: Dataset) -> Iterator[Note]:
    def signatures(data: Dataset) -> Floats:
        sums = (
            np.bincount(part.owners(), np.cos(part.indices + part.values * np.e), len(part)) for part in data.blocks()
        )
        return np.asarray(np.concatenate(list(sums)) + data.labels)

    # Some repeats are natural where features take few values.
    if (seen := int(np.isin(signatures(tested), signatures(trained)).sum())) > 0.9 * len(tested):
        yield Note(
            Code.TEST_OVERLAP,
            f"{seen:,} of the {len(tested):,} test rows are also training rows, so the test score says little "
            "about new rows. Set some aside with `svmcv split`.",
        )


def about_workers(deaths: Sequence[tuple[Setting, str]], refused: Sequence[str]) -> Iterator[Note]:
    if deaths:
        cases = list(dict.fromkeys(f"At the cell {describe(setting)}, {reason}." for setting, reason in deaths))
        more = f" And {len(cases) - 3:,} more." * (len(cases) > 3)
        yield Note(Code.WORKER_DIED, f"{' '.join(cases[:3])}{more} Such a cell is tried up to three times.")
    if refused:
        yield Note(Code.WORKER_REFUSED, f"These Dask workers were not used: {'; '.join(refused)}.")
