"""svm-scale's range file."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import MAX_INDEX, Dataset, FeatureSet
from svmcv.errors import DataError
from svmcv.recipe.scale import Interval, RangeScaling, ScaleToRange, stretch
from svmcv.recipe.scaler import Ranges, refuse_overflow


class RangeFile(NamedTuple):
    scaling: RangeScaling
    labels: tuple[Interval, Interval] | None = None  # with -y: the labels' target, then their range

    def scale_labels(self, rows: Dataset) -> Dataset:
        if self.labels is None:
            return rows
        target, (low, high) = self.labels
        labels = stretch(rows.labels, low, high, target)
        refuse_overflow(rows, np.isfinite(rows.labels) & ~np.isfinite(labels))
        return replace(rows, labels=labels)


def format_ranges(ranges: RangeFile) -> Iterator[str]:
    scaling = ranges.scaling
    if ranges.labels:
        yield "y\n" + "".join(f"{low:.17g} {high:.17g}\n" for low, high in ranges.labels)
    yield "x\n{:.17g} {:.17g}\n".format(*scaling.target)
    for index, low, high in zip(scaling.indices, scaling.lows, scaling.highs, strict=True):
        yield f"{index} {low:.17g} {high:.17g}\n"


def parse_ranges(text: str, name: str) -> RangeFile:
    lines = [(number, words) for number, line in enumerate(text.split("\n"), 1) if (words := line.split())]
    lines.reverse()

    def refusal(number: int, expected: str) -> DataError:
        return DataError(
            f"{name}, line {number}: expected {expected}. This is not a whole range file "
            "from `svmcv scale -s` or `svm-scale -s`."
        )

    def numbers(form: str) -> list[float]:
        """The next line, whose last two numbers are an interval."""
        number, words = lines.pop() if lines else (text.count("\n") + 1, [])
        try:
            found = [float(word) for word in words]
        except ValueError:
            found = []
        if len(found) != len(form.split()) or not all(map(math.isfinite, found)) or found[-2] > found[-1]:
            raise refusal(number, f"'{form}'")
        if len(found) == 3 and (found[0] % 1 or not 0 <= found[0] <= MAX_INDEX or found[0] in table):
            raise refusal(number, "a new feature index")
        return found

    def interval(form: str) -> Interval:
        low, high = numbers(form)
        return low, high

    labels = None
    table: dict[float, list[float]] = {}
    if lines and lines[-1][1] == ["y"]:
        lines.pop()
        labels = interval("lower upper"), interval("min max")
    if not lines or lines[-1][1] != ["x"]:
        raise refusal(lines[-1][0] if lines else 1, "'x'")
    lines.pop()
    target = interval("lower upper")
    while lines:
        row = numbers("index min max")
        table[row[0]] = row
    indices, lows, highs = np.array(sorted(table.values())).reshape(-1, 3).T
    return RangeFile(
        ScaleToRange(*target).with_ranges(Ranges(FeatureSet(indices.astype(np.int64)), lows, highs)), labels
    )
