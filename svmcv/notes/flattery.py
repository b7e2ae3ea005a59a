"""Signs, in the data alone, that a score will be higher than new rows can bear out.

Both rest on one measure: put the rows in some order, and see how often neighbours have different labels. In a
meaningless order they differ as often as any two rows do.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints, Mask, ranks_within_classes
from svmcv.formats.source import ROWS
from svmcv.notes.note import Code, Note
from svmcv.words import listed

_SAMPLE_ROWS = 400
_FEWEST_CHANGES = 20  # along a series, that chance would give; with fewer, luck can explain anything
_LEAK, _LEAK_OF_QUANTITIES, _FOLLOWING = 0.04, 0.005, 0.45  # as shares of what chance would give
_UNLIKELY = 14  # the logarithm of the odds against any column sorting the labels by luck
_MOSTLY_TIED = 0.9
_RUNS_A_CLASS = 3  # a few files that are each sorted by class may have been joined
_MOST_CELLS = 1 << 22


class Series(NamedTuple):
    """An order of the rows in which labels follow their neighbours."""

    time: str  # as --time would name it
    unlikeness: float


def telling_columns(data: Dataset, *, regression: bool) -> Iterator[Note]:
    """A column that alone decides the label has most likely been made from it, or after it."""
    sample = data.take(_balanced_sample(data.labels, regression=regression))
    if not regression and 4 * len(sample.classes) > len(sample):
        return
    if len(sample) * len(sample.used) > _MOST_CELLS and not sample.is_full:
        return
    table, labels = sample.table if data.schema.columns else sample.compact(), sample.labels
    if not isinstance(table, np.ndarray) or _log_orders(labels) < _UNLIKELY + math.log(table.shape[1]):
        return
    if regression:  # by ranks, since a long tail would outweigh all else
        labels = np.searchsorted(np.sort(labels), labels).astype(float)
    table = np.nan_to_num(table.T, nan=np.inf)
    orders = np.argsort(table, axis=1, kind="stable")
    ordered = np.take_along_axis(table, orders, axis=1)
    # Among categories, only neighbours of one category count.
    tied = ordered[:, 1:] == ordered[:, :-1]
    counted = tied | (tied.mean(axis=1, keepdims=True) < _MOSTLY_TIED)
    # A number that decides among many classes must still pass from each class to the next.
    unavoidable = 0 if regression else (len(sample.classes) - 1) / len(labels) * counted.all(axis=1)
    unlikeness = (_unlikeness(labels[orders], counted, regression) - unavoidable) / _chance(labels, regression)
    telling = np.flatnonzero(unlikeness < (_LEAK_OF_QUANTITIES if regression else _LEAK)).tolist()
    columns = data.schema.columns
    if names := [columns[place].name if columns else f"feature {sample.used.indices[place]}" for place in telling]:
        remedy = f"add --drop {','.join(names[:3])}" if columns else "leave it out"
        yield Note(
            Code.LEAK,
            f"{'Each of ' if len(names) > 1 else ''}{listed(names, 3)} gives the label away on its own. If it was made "
            f"from the label, or is not yet known when you need a prediction, the score is too high: {remedy}.",
        )


def time_order(data: Dataset, copy_of: Ints, *, regression: bool) -> Iterator[Note]:
    if series := find_series(data, copy_of, regression=regression):
        order = "in the file" if series.time == ROWS else f"by {series.time}"
        yield Note(
            Code.TIME_ORDER,
            f"Rows that are neighbours {order} have like labels, so these splits train on the test rows' neighbours "
            f"and future. If the rows are a series in time, the score is too high: add --time {series.time}. If "
            "neighbours share a subject, use --groups.",
        )


def find_series(data: Dataset, copy_of: Ints, *, regression: bool) -> Series | None:
    """The order in time, if any, in which labels follow their neighbours. A file sorted by its labels has none."""
    labels, steps = data.labels, np.diff(data.labels)
    if regression:
        is_sorted = (steps >= 0).all() or (steps <= 0).all()
    else:
        is_sorted = np.count_nonzero(steps) < _RUNS_A_CLASS * len(data.classes)
    orders = {} if is_sorted else {ROWS: np.arange(len(data))}
    chance = _chance(labels, regression)
    if chance * len(data) < _FEWEST_CHANGES:
        return None
    found = (
        Series(time, float(_unlikeness(labels[order], np.diff(copy_of[order]) != 0, regression)) / chance)
        for time, order in orders.items()
    )
    return next((series for series in found if series.unlikeness < _FOLLOWING), None)


def _unlikeness(labels: Floats, counted: Mask, regression: bool) -> Floats:
    """How much the `counted` pairs of neighbours differ on average, along the last axis."""
    steps = np.diff(labels)
    changes = steps**2 / (2 * labels.var() or 1) if regression else steps != 0
    return np.asarray((changes * counted).sum(axis=-1) / counted.sum(axis=-1))


def _chance(labels: Floats, regression: bool) -> float:
    """The same for any two rows."""
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return float(len(shares) > 1) if regression else float(1 - shares @ shares)


def _log_orders(labels: Floats) -> float:
    """The logarithm of the odds against a random order of these labels being sorted."""
    sizes = np.unique(labels, return_counts=True)[1].tolist()
    return math.lgamma(len(labels) + 1) - sum(math.lgamma(size + 1) for size in sizes)


def _balanced_sample(labels: Floats, *, regression: bool) -> Ints:
    """A few hundred rows in a scrambled order, with as many of each class as it can give."""
    rows = np.argsort(np.sin(np.arange(len(labels)) ** 2.0))  # numpy.random is slow to load
    if regression:
        return rows[:_SAMPLE_ROWS]
    return rows[ranks_within_classes(labels[rows]) < max(_SAMPLE_ROWS // len(np.unique(labels)), 2)]
