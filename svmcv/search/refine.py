"""--refine: after any strategy, go on past an edge while the score improves, then look closer at the winner."""

from collections.abc import Callable, Sequence
from itertools import product

from svmcv.search.space import Point, Space, tidied
from svmcv.search.strategies import Losses

# In steps of the grid. They reach half way to the neighbours, which have been scored already.
_FINE_OFFSETS = (-0.5, -0.25, 0, 0.25, 0.5)
_FINE_OFFSETS_OF_MANY_AXES = (-0.5, 0, 0.5)


def refine(space: Space, losses: Losses, winner: Callable[[], Point]) -> None:
    """`winner` gives the best point so far."""
    extents = [space.extent(axis) for axis in space.axes]
    steps = [abs(axis.steps.step) if low < high else 0 for axis, (low, high) in zip(space.axes, extents, strict=True)]
    while True:
        best = winner()
        ends = [space.edge(axis, at, extent) for axis, at, extent in zip(space.axes, best, extents, strict=True)]
        extents = [
            (tidied(min(low, at + end * step)), tidied(max(high, at + end * step)))
            for (low, high), at, end, step in zip(extents, best, ends, steps, strict=True)
        ]
        inside = [
            point
            for point in _around(space, best, steps, (-1, 0, 1))
            if all(low <= at <= high for at, (low, high) in zip(point, extents, strict=True))
        ]
        if not any(ends) or min(losses(inside)) >= losses([best])[0]:
            break
    offsets = _FINE_OFFSETS if sum(map(bool, steps)) <= 2 else _FINE_OFFSETS_OF_MANY_AXES
    losses(_around(space, winner(), steps, offsets))


def _around(space: Space, point: Point, steps: Sequence[float], offsets: Sequence[float]) -> list[Point]:
    coordinates = (
        sorted(filter(axis.allows, {tidied(at + offset * step) for offset in offsets}))
        for axis, at, step in zip(space.axes, point, steps, strict=True)
    )
    return list(product(*coordinates))
