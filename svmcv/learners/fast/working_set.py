"""The outer loop: solve a block of the worst rows, update all outputs at once, and repeat.

This is the working-set method of SVMlight and ThunderSVM. LIBSVM passes over all rows in each of its steps. Here a
step passes over a block that fits the processor's cache, and all rows are visited once for hundreds of steps.
"""

import math
from collections.abc import Callable

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.learners.fast import smo
from svmcv.learners.fast.dual import Dual
from svmcv.learners.fast.kernel import ComputedKernel, Kernel

_BLOCK_TOLERANCE = 0.05  # as a share of the gap: to solve a block further is wasted, as the next block changes it
_STEPS_A_ROW = 100  # in one block
_MOST_STEPS = 50_000_000  # LIBSVM gives up after ten million of its far slower ones
_SET_ASIDE_BELOW = 0.6  # the share of the rows that are near the margin
_MOST_KEPT = 1400  # free rows, in a block
_SINGLE_ROUNDING, _DOUBLE_ROUNDING = 2.0**-24, 2.0**-53
_LARGEST_TARGET = 1e12  # gap² / curvature must fit single precision


class BeyondPrecision(Exception):
    """Single precision cannot solve this problem, so LIBSVM must."""


def solve(
    dual: Dual, kernel: Kernel, tolerance: float, on_gap: Callable[[float], None], most_steps: int = _MOST_STEPS
) -> int:
    """Improve the dual in place, until it passes LIBSVM's stopping test. Returns what is left of `most_steps`."""
    scale = max(np.abs(dual.targets).max(), tolerance)
    if scale > _LARGEST_TARGET or tolerance < 100 * _DOUBLE_ROUNDING * scale:
        raise BeyondPrecision
    first_gap = None
    block = candidates = everything = np.arange(len(dual.targets))
    while True:
        state = dual.coefficients, dual.residuals, dual.lower, dual.upper, dual.epsilon
        gap, dual.bias, free = smo.measure(*state)
        if not _rounding_error(dual, kernel) < scale:
            raise BeyondPrecision
        if gap < tolerance or most_steps <= 0:
            return most_steps
        on_gap(gap)
        first_gap = first_gap or gap
        if isinstance(kernel, ComputedKernel) and gap < first_gap / 2:
            near = smo.near_margin(*state, dual.bias, gap / 2)
            if len(near) < _SET_ASIDE_BELOW * len(dual.targets):
                most_steps = _solve_only(near, dual, kernel, tolerance, on_gap, most_steps)
                continue
        if free <= _MOST_KEPT:
            candidates = everything
        else:  # the last block's, the newcomers first
            is_new = np.isin(block, candidates, invert=True)
            candidates = np.concatenate((block[is_new], candidates[np.isin(candidates, block)]))
        kept = min(free, _MOST_KEPT)
        count = max(kernel.block_rows - kept, kept // 2) // 2
        block = smo.choose_block(*state, dual.bias, count, kept, candidates)
        enough = max(0.9 * tolerance, _BLOCK_TOLERANCE * gap)
        changes, steps = smo.solve_block(
            *state, dual.bias, block, *kernel.block_values(block), enough, _STEPS_A_ROW * len(block)
        )
        if not changes.any():
            raise BeyondPrecision
        kernel.add(dual.outputs, block, changes)
        most_steps -= steps


def _rounding_error(dual: Dual, kernel: Kernel) -> float:
    """About how far an output Σ βK is off. Each K is rounded on its own, so the errors add up as 2⁻²⁴ |K| √Σβ²."""
    return _SINGLE_ROUNDING * kernel.typical_value * math.sqrt(dual.coefficients @ dual.coefficients)


def start_near(solved: Dual, dual: Dual, kernel: Kernel) -> None:
    """Move the dual as near to the solution of a similar one, on the same rows, as its bounds allow."""
    dual.coefficients, dual.outputs = dual.feasible_start(solved), solved.outputs.copy()
    moved = np.flatnonzero(dual.coefficients != solved.coefficients)
    kernel.add(dual.outputs, moved, (dual.coefficients - solved.coefficients)[moved])


def _solve_only(
    rows: Ints, dual: Dual, kernel: ComputedKernel, tolerance: float, on_gap: Callable[[float], None], most_steps: int
) -> int:
    """Solve with all other rows set aside, and then bring their outputs up to date in one pass."""
    part = dual.take(rows)
    most_steps = solve(part, kernel.take(rows), tolerance, on_gap, most_steps)
    others = np.delete(np.arange(len(dual.targets)), rows)
    dual.outputs[others] += kernel.sums(others, rows, part.coefficients - dual.coefficients[rows])
    dual.coefficients[rows], dual.outputs[rows] = part.coefficients, part.outputs
    return most_steps
