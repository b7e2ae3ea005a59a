"""The compiled loops behind kernel values. A tile is a part of the kernel matrix that fits the processor's cache."""

import math

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Floats, Ints
from svmcv.learners.fast.compiler import compiled, inlined

Singles = NDArray[np.float32]
Table = NDArray[np.floating]
_LOWEST_EXPONENT = -50.0  # lower values would lead to subnormal numbers, on which processors are slow
_LN2_HIGH = 0.693359375  # it has so few digits that its multiples are exact
_LN2_LOW = math.log(2) - _LN2_HIGH
_ENTRIES = "i8[::1], i4[::1], f8[::1]"  # sparse rows: where each starts, and the entries' features and values


@inlined
def _exp_minus_offset(exponent: np.float32, offset: np.float32) -> np.float32:
    """exp(exponent) − offset, without a call, so that it is vectorised.

    With exponent = n ln 2 + r, it is 2ⁿ (exp(r) − 1) + (2ⁿ − offset). Taylor's series gives exp(r) − 1, as |r| < 0.35.
    Near 0 and with an offset of 1, n is 0 and no digit is lost.
    """
    single = np.float32
    clipped = min(max(exponent, single(_LOWEST_EXPONENT)), single(0))
    n = np.floor(clipped * single(1 / math.log(2)) + single(0.5))
    r = clipped - n * single(_LN2_HIGH) - n * single(_LN2_LOW)
    series = single(1 / 120) + r * (single(1 / 720) + r * single(1 / 5040))
    series = single(1 / 2) + r * (single(1 / 6) + r * (single(1 / 24) + r * series))
    power = np.int32(np.int32(np.int32(n) + 127) << 23).view(np.float32)
    power = power if exponent > single(_LOWEST_EXPONENT) else single(0)
    return single(power * (r + r * r * series) + (power - offset))


@compiled("(f4[:, ::1], f4, f4, f4[:, ::1], i8)")
def put_rbf(distances: Singles, gamma: np.float32, offset: np.float32, into: Singles, column: int) -> None:
    """Write exp(−γ distance) − offset into the columns from `column` on."""
    for row in range(len(distances)):
        source, target = distances[row], into[row, column:]
        for place in range(len(source)):
            target[place] = _exp_minus_offset(-gamma * source[place], offset)


@compiled("(f4[:, ::1], f4, f4, f8[::1], f8[::1])")
def add_rbf_sums(distances: Singles, gamma: np.float32, offset: np.float32, weights: Floats, sums: Floats) -> None:
    """Add each row's weighted sum of those values, without storing them."""
    for row in range(len(distances)):
        source, total = distances[row], 0.0
        for place in range(len(source)):
            total += weights[place] * _exp_minus_offset(-gamma * source[place], offset)
        sums[row] += total


@compiled("(f4[:, ::1], i8[::1], i8[::1], f4[:, ::1])")
def gather(matrix: Singles, rows: Ints, columns: Ints, into: Singles) -> None:
    """into[a, b] = matrix[rows[a], columns[b]]"""
    unsigned = columns.astype(np.uint32)  # which spares the test for a negative index
    for row in range(len(rows)):
        source, target = matrix[rows[row]], into[row]
        for place in range(len(unsigned)):
            target[place] = source[unsigned[place]]


@compiled("(f4[:, ::1], i8[::1], f8[::1], i8[:, ::1], f8[::1])")
def add_rows(matrix: Singles, rows: Ints, weights: Floats, spans: Ints, outputs: Floats) -> None:
    """outputs += Σ weight × row, where a row is these spans of a matrix's row, end to end.

    It takes four rows at a time, so that the outputs are read and written a quarter as often.
    """
    moved = np.flatnonzero(weights)
    lines, factors = np.full(len(moved) + 3, rows[moved[0]] if len(moved) else 0), np.zeros(len(moved) + 3)
    for place, each in enumerate(moved):
        lines[place], factors[place] = rows[each], weights[each]
    for n in range(0, len(moved), 4):
        done = 0
        for start, end in spans:
            a, b = matrix[lines[n], start:end], matrix[lines[n + 1], start:end]
            c, d = matrix[lines[n + 2], start:end], matrix[lines[n + 3], start:end]
            for_a, for_b, for_c, for_d = factors[n], factors[n + 1], factors[n + 2], factors[n + 3]
            target = outputs[done:]
            for k in range(len(a)):
                target[k] += for_a * a[k] + for_b * b[k] + for_c * c[k] + for_d * d[k]
            done += len(a)


@compiled(f"({_ENTRIES}, i8[::1], i8)")
def by_feature(starts: Ints, features: Ints, values: Floats, rows: Ints, width: int) -> tuple[Ints, Ints, Floats]:
    """These sparse rows, transposed: for each feature, the places of the rows that have it, and their values."""
    ends = np.zeros(width + 2, np.int64)
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            ends[features[entry] + 2] += 1
    for feature in range(width + 1):
        ends[feature + 1] += ends[feature]
    places, own = np.empty(ends[-1], np.int32), np.empty(ends[-1])
    for place, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            at = ends[features[entry] + 1]
            places[at], own[at], ends[features[entry] + 1] = place, values[entry], at + 1
    return ends, places, own


@compiled(*(f"({_ENTRIES}, i8[::1], {_ENTRIES}, f8, {kind}[:, ::1])" for kind in ("f4", "f8")))
def add_sparse_products(
    starts: Ints,
    features: Ints,
    values: Floats,
    rows: Ints,
    column_starts: Ints,
    columns: Ints,
    column_values: Floats,
    factor: float,
    tile: Table,
) -> None:
    """Add `factor` times the dot products of these sparse rows with others, which `by_feature` has transposed."""
    for place, row in enumerate(rows):
        target = tile[place]
        for entry in range(starts[row], starts[row + 1]):
            feature, value = features[entry], factor * values[entry]
            for other in range(column_starts[feature], column_starts[feature + 1]):
                target[np.uint32(columns[other])] += value * column_values[other]
