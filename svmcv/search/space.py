"""The settings that a search may try."""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from svmcv.errors import UsageError
from svmcv.learners.libsvm.svm import LETTERS, SYMBOLS, Svm

MAX_CELLS = 100_000
MAX_EXPONENT = 1000
_TYPICAL_CLIMB, _TYPICAL_REFINEMENT = 18, 24  # cells
Point = tuple[float, ...]  # a coordinate for each axis


def tidied(at: float) -> float:
    """A coordinate without the rounding errors of the sums that led to it."""
    return round(at, 10) + 0.0


class AxisRange(NamedTuple):
    begin: float
    end: float
    step: float  # its sign is ignored

    @property
    def size(self) -> int:
        # The allowance keeps the end of a range such as 0,0.3,0.1.
        return 1 + math.floor(min(abs((self.end - self.begin) / self.step), 1e18) + 1e-9)

    def values(self) -> list[float]:
        step = math.copysign(self.step, self.end - self.begin)
        return sorted({tidied(self.begin + i * step) for i in range(self.size)})


class Axis(NamedTuple):
    field: str  # of Svm
    key: str  # in JSON and CSV
    option: str
    steps: AxisRange

    @property
    def logarithmic(self) -> bool:
        return self.key.startswith("log2")

    @property
    def title(self) -> str:
        return f"log2 {SYMBOLS[self.field]}" if self.logarithmic else SYMBOLS[self.field]

    def allows(self, at: float) -> bool:
        """Whether LIBSVM can take the value at this coordinate."""
        return abs(at) <= MAX_EXPONENT if self.logarithmic else 0 < at <= 1

    def is_tick(self, at: float) -> bool:
        """Whether the steps reach this coordinate, or would if they went on."""
        steps = (at - self.steps.begin) / self.steps.step
        return abs(steps - round(steps)) < 1e-6

    @property
    def bounds(self) -> tuple[float, float]:
        return min(self.steps[:2]), max(self.steps[:2])


# In the order in which they break ties.
AXES = (
    Axis("c", "log2c", "--log2c", AxisRange(-5, 15, 2)),
    Axis("nu", "nu", "--nu-range", AxisRange(0.1, 0.9, 0.1)),
    Axis("gamma", "log2g", "--log2g", AxisRange(3, -15, -2)),
    Axis("p", "log2p", "--log2p", AxisRange(-8, -1, 1)),
)


class SearchOptions(NamedTuple):
    """What the user asked for. `ranges` has the steps that were given for a field, or None for `null`."""

    ranges: Mapping[str, AxisRange | None] = {}
    strategy: str = "grid"
    budget: int | None = None
    resume: str | None = None
    sample: int | None = None
    refine: bool = False
    time_limit: float | None = None


class Space(NamedTuple):
    """The axes of a search, and how they are searched."""

    axes: tuple[Axis, ...]
    strategy: str = "grid"
    budget: int = 60
    ignored: tuple[str, ...] = ()  # options that name an axis which the model does not have
    refine: bool = False
    starts: tuple[Point, ...] = ()  # of a climb, in place of its own; the first is scored even when time has run out
    apart: tuple[str, ...] = ()  # the fields that a climb changes only while all others stay
    relative_gamma: bool = False  # γ counts in units that the rows will set

    def narrowed_to(self, points: Collection[Point]) -> "Space":
        """The space with ranges that just hold these points."""
        axes = (
            axis._replace(steps=AxisRange(min(used), max(used), axis.steps.step))
            for axis, used in zip(self.axes, zip(*points, strict=True), strict=True)
        )
        return self._replace(axes=tuple(axes))

    def with_gamma_unit(self, log2_unit: int) -> "Space":
        """The same space, in which γ is no longer relative."""
        shifts = [log2_unit * (axis.field == "gamma") for axis in self.axes]
        axes = (
            axis._replace(steps=AxisRange(axis.steps.begin + shift, axis.steps.end + shift, axis.steps.step))
            for axis, shift in zip(self.axes, shifts, strict=True)
        )
        starts = (tuple(at + shift for at, shift in zip(point, shifts, strict=True)) for point in self.starts)
        return self._replace(axes=tuple(axes), starts=tuple(starts), relative_gamma=False)

    @property
    def fields(self) -> list[str]:
        return [axis.field for axis in self.axes]

    @property
    def continuous(self) -> bool:
        """Whether it tries points between the steps, as many as its budget."""
        return self.strategy == "evolve"

    @property
    def cells(self) -> int:
        """The most that it scores."""
        return self.budget if self.continuous else math.prod(axis.steps.size for axis in self.axes)

    def is_beyond(self, point: Point) -> bool:
        """Whether --refine has left the ranges to reach it."""
        return self.refine and any(
            not axis.bounds[0] <= at <= axis.bounds[1] for axis, at in zip(self.axes, point, strict=True)
        )

    @property
    def expected_cells(self) -> int:
        cells = min(self.cells, _TYPICAL_CLIMB) if self.strategy == "climb" else self.cells
        return cells + _TYPICAL_REFINEMENT if self.refine else cells

    def extent(self, axis: Axis) -> tuple[float, float]:
        """The lowest and the highest coordinate that the strategy can try."""
        ticks = axis.bounds if self.continuous else axis.steps.values()
        return ticks[0], ticks[-1]

    def edge(self, axis: Axis, at: float, extent: tuple[float, float] | None = None) -> int:
        """-1 at the lower end of an axis that varies, 1 at its upper end, and otherwise 0."""
        low, high = extent or self.extent(axis)
        margin = (high - low) / 100 if self.continuous else 0
        return 0 if low == high else -1 if at - low <= margin else 1 if high - at <= margin else 0

    def svm_at(self, base: Svm, point: Point) -> Svm:
        pairs = zip(self.axes, point, strict=True)
        values: dict[str, Any] = {axis.field: 2.0**at if axis.logarithmic else at for axis, at in pairs}
        return base._replace(**values)

    def layout(self) -> tuple[Axis, Axis | None, list[Axis]]:
        """The two axes of a map, C and γ where they vary, and the axes that need a map for each value."""
        first, *others = sorted(self.axes, key=lambda axis: (axis.steps.size == 1, axis.field not in ("c", "gamma")))
        if not others:
            return first, None, []
        first, second = sorted((first, others[0]), key=self.axes.index)
        return first, second, others[1:]


def choose_space(options: SearchOptions, svm: Svm, fixed: Collection[str], *, may_be_empty: bool = False) -> Space:
    """`fixed` names the fields that were given one value."""
    axes, ignored = [], []
    for axis in AXES:
        by_default = axis.field in ("c", "gamma") or (axis.field == "nu" and not svm.uses("c"))
        steps = options.ranges.get(axis.field, axis.steps if by_default and axis.field not in fixed else None)
        if steps and axis.field in fixed:
            raise UsageError(f"{LETTERS[axis.field]} fixes what {axis.option} would search. Give one of them.")
        if steps and svm.uses(axis.field):
            axes.append(axis._replace(steps=steps))
        elif steps and axis.field in options.ranges:
            if not by_default:
                raise UsageError(f"{axis.option} does not apply to -s {svm.svm_type.word}.")
            ignored.append(axis.option)
    if not (axes or may_be_empty):
        raise UsageError("nothing is left to search. To score one setting use `svmcv cv`.")
    space = Space(tuple(axes), options.strategy, ignored=tuple(ignored), refine=options.refine)
    if options.budget and not space.continuous:
        raise UsageError("--budget applies only to --search evolve.")
    space = space._replace(budget=options.budget or space.budget)
    if space.cells > MAX_CELLS:
        raise UsageError(f"{space.cells:,} cells are past the limit of {MAX_CELLS:,}. Search fewer, in larger steps.")
    return space
