"""The compiled core: the stopping test, the choice of a block of rows, and the solving of that block.

Raising a row's coefficient pays at the rate `residual + rise`, and lowering it costs at the rate `residual + fall`.
The two offsets hold the slope of ε|β| and, for a row at its bound, a value that rules the row out. They take the place
of branches, so that every loop over rows becomes vector instructions.

    gap = the highest rate of rising − the lowest rate of falling

While the gap is positive, raising the one row and lowering the other improves the objective. LIBSVM stops when it is
below the tolerance, and so does this solver.
"""

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Floats, Ints
from svmcv.learners.fast.compiler import UNREACHABLE, compiled, inlined
from svmcv.learners.fast.tiles import Singles

LARGEST_BLOCK = 4096  # so that a place in it fits the low bits of a key
_PLACE = LARGEST_BLOCK - 1
_LANES = 32
_LEAST_CURVATURE = 1e-12  # as in LIBSVM, for copies of a row
_DUAL = "f8[::1], f8[::1], f8[::1], f8[::1], f8"  # coefficients, residuals, lower, upper and epsilon


@inlined
def _rise(coefficient: float, upper: float, epsilon: float) -> float:
    return -UNREACHABLE if coefficient >= upper else -epsilon if coefficient >= 0 else epsilon


@inlined
def _fall(coefficient: float, lower: float, epsilon: float) -> float:
    return UNREACHABLE if coefficient <= lower else epsilon if coefficient <= 0 else -epsilon


@inlined
def _key(value: float | np.float32, place: int) -> np.int32:
    """An integer that sorts as the value does, with a place in its low bits.

    The largest key then gives the place of (very nearly) the largest value. A compiler vectorises the maximum of
    integers, but not the search for the place of a float.
    """
    bits = np.float32(value).view(np.int32)
    ordered = np.int32(bits ^ np.int32(np.int32(bits >> 31) & 0x7FFFFFFF))  # negative floats sort backwards
    return np.int32(np.int32(ordered & ~_PLACE) | np.int32(place & _PLACE))


@inlined
def _copy(source: Singles, places: NDArray[np.uint32], target: Singles) -> bool:
    for k in range(len(places)):
        target[k] = source[places[k]]
    return True


@compiled(f"({_DUAL})")
def measure(
    coefficients: Floats, residuals: Floats, lower: Floats, upper: Floats, epsilon: float
) -> tuple[float, float, int]:
    """The gap, LIBSVM's bias, and the number of free rows: those whose coefficients are neither 0 nor at a bound."""
    highest, lowest, free, total = -UNREACHABLE, UNREACHABLE, 0, 0.0
    for row in range(len(coefficients)):
        rise, fall = _rise(coefficients[row], upper[row], epsilon), _fall(coefficients[row], lower[row], epsilon)
        highest, lowest = max(highest, residuals[row] + rise), min(lowest, residuals[row] + fall)
        is_free = (coefficients[row] != 0) & (rise == fall)
        free += is_free
        total += is_free * (residuals[row] + rise)
    return highest - lowest, total / free if free else (highest + lowest) / 2, free


@compiled(f"({_DUAL}, f8, i8, i8, i8[::1])")
def choose_block(
    coefficients: Floats,
    residuals: Floats,
    lower: Floats,
    upper: Floats,
    epsilon: float,
    bias: float,
    count: int,
    most_kept: int,
    candidates: Ints,
) -> Ints:
    """About `count` rows that most want to rise, as many that most want to fall, and the free `candidates`.

    Free rows lie on the margin, so every step disturbs them. Without them, blocks would undo each other's work.
    """
    size = len(coefficients)
    keys, chosen = np.empty((2, size), np.int32), np.zeros(size, np.bool_)
    for row in candidates:
        if most_kept and coefficients[row] != 0 and lower[row] < coefficients[row] < upper[row]:
            chosen[row], most_kept = True, most_kept - 1
    ruled_out = _key(-UNREACHABLE / 2, 0)
    for row in range(size):
        rise, fall = _rise(coefficients[row], upper[row], epsilon), _fall(coefficients[row], lower[row], epsilon)
        scrambled = row * 2531  # at the start all rows of a class tie, and the first ones may be all alike
        keys[0, row] = ruled_out if chosen[row] else _key(residuals[row] - bias + rise, scrambled)
        keys[1, row] = ruled_out if chosen[row] else _key(bias - residuals[row] - fall, scrambled)
    for side in range(2):
        # Bisection for a key that about `count` rows exceed, since counting is far quicker than sorting.
        own, low, high = keys[side], int(ruled_out), 2**31 - 1
        while high - low > 1:
            middle, above = np.int32((low + high) // 2), np.int32(0)
            for row in range(size):
                above = np.int32(above + np.int32(own[row] > middle))
            low, high = (int(middle), high) if above >= count else (low, int(middle))
            if count <= above <= count + count // 8:
                break
        room = count + count // 8
        for row in range(size):
            if own[row] > low and (own[row] > high or room > 0):
                chosen[row], room = True, room - 1
    return np.flatnonzero(chosen)


@compiled(f"({_DUAL}, f8, f8)")
def near_margin(
    coefficients: Floats, residuals: Floats, lower: Floats, upper: Floats, epsilon: float, bias: float, reach: float
) -> Ints:
    """The rows that want to move, or would if their residuals changed by `reach`."""
    is_near = np.empty(len(coefficients), np.bool_)
    for row in range(len(coefficients)):
        rise, fall = _rise(coefficients[row], upper[row], epsilon), _fall(coefficients[row], lower[row], epsilon)
        is_near[row] = (residuals[row] + rise > bias - reach) | (residuals[row] + fall < bias + reach)
    return np.flatnonzero(is_near)


@compiled(f"({_DUAL}, f8, i8[::1], f4[:, ::1], i8[::1], i8[::1], f8, i8)")
def solve_block(
    coefficients: Floats,
    residuals: Floats,
    lower: Floats,
    upper: Floats,
    epsilon: float,
    bias: float,
    block: Ints,
    matrix: Singles,
    lines: Ints,
    columns: Ints,
    tolerance: float,
    most_steps: int,
) -> tuple[Floats, int]:
    """Sequential minimal optimisation of the block's coefficients, in place. Returns their changes, and its steps.

    Each step raises row i and lowers row j by the same amount, so that Σβ stays 0. Row i is the one that most wants
    to rise. Row j gains most with it, by LIBSVM's rule: gap² / curvature, where the curvature is Kii + Kjj − 2 Kij.

    The kernel value of the block's rows a and b is matrix[lines[a], columns[b]]. The values of a row are copied
    together when it first moves.

    The rates are a copy of the residuals in single precision. They only guide the steps: the caller updates the true
    outputs, so rounding errors do not add up from block to block. A free row's residual ends at bias ± ε, so each rate
    is measured from the nearer of those two edges, where single precision is finest. The offsets make up for that.
    """
    zero, two = np.float32(0), np.float32(2)
    size = -(-len(block) // _LANES) * _LANES  # filled up with rows that cannot move, so that no loop has a slow tail
    own, edges, rates, diagonal = np.empty(size), np.empty(size), np.zeros(size, np.float32), np.zeros(size, np.float32)
    rises, falls = np.full(size, -UNREACHABLE, np.float32), np.full(size, UNREACHABLE, np.float32)
    kernel, is_copied, places = np.empty((size, size), np.float32), np.zeros(size, np.bool_), np.zeros(size, np.uint32)
    best = np.int32(-(2**31))
    for k, row in enumerate(block):
        own[k], places[k], diagonal[k] = coefficients[row], columns[k], matrix[lines[k], columns[k]]
        edges[k] = epsilon if residuals[row] > bias else -epsilon
        rates[k] = residuals[row] - bias - edges[k]
        rises[k] = edges[k] + _rise(own[k], upper[row], epsilon)
        falls[k] = edges[k] + _fall(own[k], lower[row], epsilon)
        best = max(best, _key(rates[k] + rises[k], k))

    steps = 0
    while steps < most_steps:
        i = np.uint32(best & _PLACE)
        if i >= len(block):  # only an overflow or underflow picks a row of the filling
            break
        is_copied[i] = is_copied[i] or _copy(matrix[lines[i]], places, kernel[i])
        highest, own_diagonal = rates[i] + rises[i], diagonal[i]
        best, widest = np.int32(0), np.int32(0)
        for k in range(size):
            gap = np.float32(max(highest - rates[k] - falls[k], zero))
            curvature = max(own_diagonal + diagonal[k] - two * kernel[i, k], np.float32(_LEAST_CURVATURE))
            best, widest = max(best, _key(gap * gap / curvature, k)), max(widest, gap.view(np.int32))
        j = np.uint32(best & _PLACE)
        if np.int32(widest).view(np.float32) < tolerance or j >= len(block):
            break
        is_copied[j] = is_copied[j] or _copy(matrix[lines[j]], places, kernel[j])

        # The step ends at a bound, or at 0, where the slope of ε|β| changes.
        end_i = upper[block[i]] if own[i] >= 0 else 0.0
        end_j = lower[block[j]] if own[j] <= 0 else 0.0
        curvature = max(diagonal[i] + diagonal[j] - two * kernel[i, j], np.float32(_LEAST_CURVATURE))
        step = min(float((highest - rates[j] - falls[j]) / curvature), end_i - own[i], own[j] - end_j)
        own[i] = end_i if step >= end_i - own[i] else own[i] + step
        own[j] = end_j if step >= own[j] - end_j else own[j] - step
        for moved in (i, j):
            rises[moved] = edges[moved] + _rise(own[moved], upper[block[moved]], epsilon)
            falls[moved] = edges[moved] + _fall(own[moved], lower[block[moved]], epsilon)

        best, single = np.int32(-(2**31)), np.float32(step)
        for k in range(size):
            rates[k] -= single * (kernel[i, k] - kernel[j, k])
            best = max(best, _key(rates[k] + rises[k], k))
        steps += 1

    changes = np.empty(len(block))
    for k, row in enumerate(block):
        changes[k], coefficients[row] = own[k] - coefficients[row], own[k]
    return changes, steps


@compiled("(f8[::1], f8[::1], f8[::1], f8[::1], f8)")
def raise_cost(coefficients: Floats, outputs: Floats, lower: Floats, upper: Floats, factor: float) -> None:
    """Turn a solution, in place, into a start for a C that is `factor` times as large.

    Coefficients at their bounds mostly stay there. So if they are over a third of the support vectors, all
    coefficients grow with C, which keeps Σβ at 0.
    """
    vectors = bounded = 0
    for row in range(len(coefficients)):
        vectors += coefficients[row] != 0
        bounded += (coefficients[row] != 0) & ((coefficients[row] == lower[row]) | (coefficients[row] == upper[row]))
    growth = factor if 3 * bounded > vectors else 1.0
    for row in range(len(coefficients)):
        lower[row], upper[row], coefficients[row] = lower[row] * factor, upper[row] * factor, coefficients[row] * growth
        outputs[row] *= growth
