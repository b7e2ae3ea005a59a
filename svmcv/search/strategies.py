"""Ways to search. Each only asks for the losses of points; scoring and choosing the winner are not its job."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.search.space import Point, Space

Losses = Callable[[Sequence[Point]], list[float]]
_CLIMB_START = {"c": 3, "nu": 0.2, "p": -3}
_EVOLVE_DECIMALS = 3


def full_grid(space: Space, losses: Losses, seed: int) -> None:
    losses(list(product(*(axis.steps.values() for axis in space.axes))))


def climb(space: Space, losses: Losses, seed: int) -> None:
    """Start from C = 2³ at every other γ, then move to the best neighbour until none is better."""

    def best_of(points: Sequence[Point]) -> tuple[float, Point]:
        return min(zip(losses(points), points, strict=True))

    best, previous = best_of(climb_starts(space)), None
    while best != previous:
        best, previous = best_of(neighbours(space, best[1])), best


def climb_starts(space: Space) -> list[Point]:
    if space.starts:
        return list(space.starts)
    starts = []
    for axis in space.axes:
        ticks = axis.steps.values()
        if axis.field == "gamma":
            starts.append(ticks[-2:0:-2] or ticks[:1])
        else:
            starts.append([ticks[int(np.abs(np.subtract(ticks, _CLIMB_START[axis.field])).argmin())]])
    return list(product(*starts))


def neighbours(space: Space, point: Point) -> list[Point]:
    """A point of the grid, and those that are at most one step from it on every axis."""
    around = []
    for axis, at in zip(space.axes, point, strict=True):
        ticks = axis.steps.values()
        around.append(ticks[max(ticks.index(at) - 1, 0) : ticks.index(at) + 2])

    def is_allowed(other: Point) -> bool:
        changed = [field for field, old, new in zip(space.fields, point, other, strict=True) if old != new]
        return len(changed) == 1 or set(changed).isdisjoint(space.apart)

    return list(filter(is_allowed, product(*around)))


def evolve(space: Space, losses: Losses, seed: int) -> None:
    """Differential evolution, a generation at a time, so that the number of workers changes nothing."""
    from scipy.optimize import differential_evolution

    lows, highs = np.transpose([axis.bounds for axis in space.axes])
    random = np.random.default_rng(seed)
    size = max(5, min(space.budget // 6, 15 * len(lows)))
    # A Latin hypercube: each axis is cut into equal parts, and each part gets one member.
    parts = random.permuted(np.tile(np.arange(size), (len(lows), 1)), axis=1).T
    first = lows + (parts + random.random(parts.shape)) / size * (highs - lows)
    known: dict[Point, float] = {}

    def generation(members: Floats) -> Floats:
        points = list(map(tuple, (members.T.round(_EVOLVE_DECIMALS).clip(lows, highs) + 0.0).tolist()))
        new = [point for point in dict.fromkeys(points) if point not in known][: space.budget - len(known)]
        known.update(zip(new, losses(new), strict=True))
        return np.array([known.get(point, np.inf) for point in points])

    differential_evolution(
        generation,
        np.column_stack((lows, highs)),
        init=first,
        rng=random,
        maxiter=space.budget,
        callback=lambda *_, **__: len(known) >= space.budget,
        tol=0,
        atol=-1,  # equal scores are a plateau, not convergence
        polish=False,
        vectorized=True,
        updating="deferred",
    )


STRATEGIES = {"grid": full_grid, "climb": climb, "evolve": evolve}
