"""Numbers have the very bits that Python's float gives."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmcv.errors import DataError
from tests.samples import parse

HARD = """0 -0 -0.0 +1 .5 -.5 5. 007 0.1 0.3 1e5 1E-5 1e+05 -1.5e-300 1e-400 5e-324 2.2250738585072011e-308
1.7976931348623157e308 99999999 100000000 999999999999999 9999999999999999 9007199254740992 9007199254740993
0.9007199254740993 900719925474099.3 18446744073709551617 0.10000000000000001 0.00000000000000001
10000000000000000.5 100000000000000001.5 1.00000000000000011102230246251565404236316680908203126"""


def assert_read_exactly(words):
    rows = parse("".join(f"{word} 1:{word}\n" for word in words))
    assert [entries[0][1].hex() for _, entries in rows] == [float(word).hex() for word in words]
    assert [label for label, _ in rows] == [float(word) for word in words]


def test_hard_numbers_are_exact():
    assert_read_exactly(HARD.split())


def test_every_length_of_whole_part_and_fraction_is_exact():
    draw = random.Random(1)

    def digits(count):
        return "".join(draw.choices(draw.choice(["0123456789", "0001", "9"]), k=count))

    lengths = [(whole, fraction) for whole in range(22) for fraction in range(22) if whole + fraction] * 30
    assert_read_exactly([f"{draw.choice(['', '-', '+'])}{digits(a)}.{digits(b)}" for a, b in lengths])
    assert_read_exactly([f"{draw.choice(['', '-', '+'])}{digits(a)}" for a, _ in lengths if a])


@given(st.lists(st.floats(-1e308, 1e308), min_size=1), st.sampled_from(["%r", "%g", "%.17g", "%.8g", "%f", "%+.3E"]))
def test_printed_doubles_are_exact(values, form):
    assert_read_exactly([form % value for value in values])


def test_a_value_is_read_only_if_it_is_a_finite_number():
    draw = random.Random(2)
    for _ in range(1000):
        word = "".join(draw.choices("0123456789..--+eE_x", k=draw.randint(1, 6)))
        try:
            expected = math.nan if "_" in word else float(word)
        except ValueError:
            expected = math.nan
        if math.isfinite(expected):
            assert parse(f"1 1:{word}\n") == [(1, [(1, expected)])]
        else:
            with pytest.raises(DataError, match="line 1"):
                parse(f"1 1:{word}\n")
