"""Signs, in the data alone, that a score will be higher than new rows can bear out.

Most rest on one measure: put the rows in some order, and see how often neighbours have different labels. In a
meaningless order they differ as often as any two rows do.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints, Mask, first_seen_codes, ranks_within_classes
from svmcv.data.schema import ColumnType
from svmcv.formats.groups import QID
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
_REPEATING = 0.9  # distinct ids, as a share of the rows
_FEWEST_SUBJECTS = 10
_MANY_COPIES, _FEWEST_ORIGINALS = 0.05, 50


class Series(NamedTuple):
    """An order of the rows in which labels follow their neighbours."""

    time: str  # as --time would name it
    place: int | None  # of its column, unless it is the file's own order


class Subjects(NamedTuple):
    """Rows that seem to belong together, as one patient's do."""

    name: str  # as --groups would name it
    codes: Ints
    place: int | None = None  # of its column, if that is a feature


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
    unlikeness[data.places_of(ColumnType.TEXT)] = np.inf  # its numbers are only keys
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


def tested_on_the_past(training: Dataset, test: Dataset) -> Iterator[Note]:
    if training.times is None or test.times is None:
        return
    if early := np.count_nonzero(test.times <= training.times.max()):
        yield Note(
            Code.TIME_ORDER,
            f"{early:,} of the {len(test):,} rows of {test.name} are no later than the last training row, so the model "
            "has seen their future and the test score may be too high. Test on later rows.",
        )


def find_series(data: Dataset, copy_of: Ints, *, regression: bool) -> Series | None:
    """The order in time, if any, in which labels follow their neighbours. One that merely sorts them is none."""
    chance = _chance(data.labels, regression)
    if chance * len(data) < _FEWEST_CHANGES:
        return None
    for series, order in _orders_in_time(data):
        labels, steps = data.labels[order], np.diff(data.labels[order])
        if regression:
            is_sorted = (steps >= 0).all() or (steps <= 0).all()
        else:
            is_sorted = np.count_nonzero(steps) < _RUNS_A_CLASS * len(data.classes)
        if not is_sorted and _unlikeness(labels, np.diff(copy_of[order]) != 0, regression) < _FOLLOWING * chance:
            return series
    return None


def _orders_in_time(data: Dataset) -> Iterator[tuple[Series, Ints]]:
    """The orders in which rows may be a series: by each column of dates, and then the file's own."""
    for place in data.places_of(ColumnType.DATE).tolist():
        rows = _scrambled(len(data))
        rows = rows[~np.isnan(data.table[rows, place])]
        if 2 * len(rows) > len(data):
            yield (
                Series(data.schema.columns[place].name, place),
                rows[np.argsort(data.table[rows, place], kind="stable")],
            )
    yield Series(ROWS, None), np.arange(len(data))


def find_subjects(data: Dataset) -> Iterator[Subjects]:
    """Qids or ids that repeat, and any column with many categories of which each has only one label."""
    name = data.remarks.repeated_id if data.schema.columns else QID
    if name and not np.isnan(data.group_codes).any():
        codes = first_seen_codes(data.group_codes)
        if 0 < codes.max() < _REPEATING * len(data):
            yield Subjects(name, codes)
    for place, column in enumerate(data.schema.columns):
        if _FEWEST_SUBJECTS <= len(column.categories or ()) <= len(data) / 2:
            categories = np.nan_to_num(data.table[:, place], nan=-1)
            _, firsts, codes = np.unique(categories, return_index=True, return_inverse=True)
            if (data.labels == data.labels[firsts][codes]).all():
                yield Subjects(column.name, codes, place)


def has_made_copies(labels: Floats, copy_of: Ints, *, regression: bool) -> bool:
    """Whether many rows have been copied. Rows that are alike by chance often differ in their labels; these do not."""
    order = np.argsort(copy_of, kind="stable")
    are_copies = np.diff(copy_of[order]) == 0
    if are_copies.sum() < _MANY_COPIES * len(labels) or copy_of.max() < _FEWEST_ORIGINALS:
        return False
    return bool(_unlikeness(labels[order], are_copies, regression) < _LEAK * _chance(labels, regression))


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


def _scrambled(count: int) -> Ints:
    return np.argsort(np.sin(np.arange(count) ** 2.0))  # numpy.random is slow to load


def _balanced_sample(labels: Floats, *, regression: bool) -> Ints:
    """A few hundred rows in a scrambled order, with as many of each class as it can give."""
    rows = _scrambled(len(labels))
    if regression:
        return rows[:_SAMPLE_ROWS]
    return rows[ranks_within_classes(labels[rows]) < max(_SAMPLE_ROWS // len(set(labels.tolist())), 2)]
