"""Min-max scaling with svm-scale's arithmetic, and its range file."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.dataset.rows import MAX_INDEX, Dataset, FeatureSet, Floats, Ints
from svmcv.errors import DataError

Interval = tuple[float, float]
SCALING_BYTES = 100  # for each entry, while it is scaled


class Ranges(NamedTuple):
    """The lowest and highest value of each feature. An entry that is left out counts as 0."""

    features: FeatureSet
    lows: Floats
    highs: Floats


def measure_ranges(data: Dataset) -> Ranges:
    lows, highs = np.full(len(data.used), np.inf), np.full(len(data.used), -np.inf)
    counts = np.zeros(len(data.used), np.int64)
    for block in data.blocks():
        positions = data.used.positions(block.indices).astype(np.intp)
        np.minimum.at(lows, positions, block.values)
        np.maximum.at(highs, positions, block.values)
        np.add.at(counts, positions, 1)
    gaps = counts < len(data)
    lows[gaps], highs[gaps] = np.minimum(lows[gaps], 0), np.maximum(highs[gaps], 0)
    return Ranges(data.used, lows, highs)


class Scaling:
    """Maps each range onto `target`. Constant and unknown features are dropped, and nothing is clipped."""

    def __init__(self, ranges: Ranges, target: Interval, labels: tuple[Interval, Interval] | None = None) -> None:
        varies = ranges.lows != ranges.highs
        self.features = FeatureSet(ranges.features.indices[varies])
        self.lows, self.highs = ranges.lows[varies], ranges.highs[varies]
        self.target = target
        self.labels = labels  # the labels' target, then their range
        zeros = _stretch(np.zeros(len(self.lows)), self.lows, self.highs, target)
        # Where 0 moves, every row gets an entry.
        self.filled = FeatureSet(self.features.indices[zeros != 0])
        self._filling = zeros[zeros != 0]

    def entries(self, data: Dataset) -> int:
        """How many entries the scaled rows have, at most."""
        kept = np.count_nonzero(self.filled.positions(data.indices) < 0)
        return len(data) * len(self.filled) + int(kept)

    def blocks(self, data: Dataset) -> Iterator[Dataset]:
        return map(self.apply, data.blocks(padding=len(self.filled) + 1))

    def apply(self, data: Dataset) -> Dataset:
        positions = self.features.positions(data.indices)
        known = positions >= 0
        rows, indices, positions = data.owners()[known], data.indices[known], positions[known]
        values = _stretch(data.values[known], self.lows[positions], self.highs[positions], self.target)
        if len(self.filled):
            rows, indices, values = self._fill(len(data), rows, indices, values)
        kept = values != 0
        scaled = data.with_entries(np.bincount(rows[kept], minlength=len(data)), indices[kept], values[kept])
        if self.labels:
            target, (low, high) = self.labels
            scaled = replace(scaled, labels=_stretch(data.labels, low, high, target))
        overflowing = np.isfinite(data.labels) & ~np.isfinite(scaled.labels)
        overflowing[rows[~np.isfinite(values)]] = True
        if overflowing.any():
            line = data.lines[overflowing.argmax()]
            raise DataError(f"{data.name}, line {line}: a number overflows when it is scaled. Check it and its range.")
        return scaled

    def _fill(self, count: int, rows: Ints, indices: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
        columns = self.filled.positions(indices)
        inside = columns >= 0
        table = np.tile(self._filling, (count, 1))
        table[rows[inside], columns[inside]] = values[inside]
        rows = np.concatenate((np.repeat(np.arange(count), len(self.filled)), rows[~inside]))
        indices = np.concatenate((np.tile(self.filled.indices.astype(np.int32), count), indices[~inside]))
        values = np.concatenate((table.ravel(), values[~inside]))
        order = slice(None) if inside.all() else np.argsort(rows << 32 | indices, kind="stable")
        return rows[order], indices[order], values[order]


def _stretch(values: Floats, low: Floats | float, high: Floats | float, target: Interval) -> Floats:
    lower, upper = target
    with np.errstate(all="ignore"):
        between = lower + (upper - lower) * (values - low) / (high - low)
    return np.where(values == low, lower, np.where(values == high, upper, between))


def format_ranges(scaling: Scaling) -> Iterator[str]:
    if scaling.labels:
        yield "y\n" + "".join(f"{low:.17g} {high:.17g}\n" for low, high in scaling.labels)
    yield "x\n{:.17g} {:.17g}\n".format(*scaling.target)
    for index, low, high in zip(scaling.features.indices, scaling.lows, scaling.highs, strict=True):
        yield f"{index} {low:.17g} {high:.17g}\n"


def parse_ranges(text: str, name: str) -> Scaling:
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
    return Scaling(Ranges(FeatureSet(indices.astype(np.int64)), lows, highs), target, labels)
