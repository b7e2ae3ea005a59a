"""The step that scales each feature to a range, with svm-scale's arithmetic."""

from dataclasses import dataclass

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints
from svmcv.recipe.scaler import FittedScaler, Ranges, Scaler, ranges_to_scale
from svmcv.words import number_text

Interval = tuple[float, float]


@dataclass(frozen=True)
class ScaleToRange(Scaler):
    key = "scale"
    lower: float = -1.0
    upper: float = 1.0

    def fit(self, rows: Dataset) -> "RangeScaling":
        return self.with_ranges(ranges_to_scale(rows))

    def with_ranges(self, ranges: Ranges) -> "RangeScaling":
        varies = ranges.lows != ranges.highs
        return RangeScaling(self, ranges.features.indices[varies], ranges.lows[varies], ranges.highs[varies])

    def describe(self) -> str:
        return f"scaled to [{self.lower:g}, {self.upper:g}]"

    def options(self) -> list[str]:
        return (
            ["--scale"]
            if self == ScaleToRange()
            else ["--scale-range", f"{number_text(self.lower)},{number_text(self.upper)}"]
        )


@dataclass(eq=False, repr=False)
class RangeScaling(FittedScaler):
    """Maps each feature's range onto the step's."""

    step: ScaleToRange

    @property
    def target(self) -> Interval:
        return self.step.lower, self.step.upper

    def scaled(self, values: Floats, positions: Ints) -> Floats:
        return stretch(values, self.lows[positions], self.highs[positions], self.target)


def stretch(values: Floats, low: Floats | float, high: Floats | float, target: Interval) -> Floats:
    """Map `low` and `high` exactly onto the ends of `target`, and all else in proportion."""
    lower, upper = target
    with np.errstate(all="ignore"):
        between = lower + (upper - lower) * (values - low) / (high - low)
    return np.where(values == low, lower, np.where(values == high, upper, between))


CLASSES = ScaleToRange, RangeScaling
