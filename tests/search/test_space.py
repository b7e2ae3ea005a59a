"""The axes of a search."""

from itertools import product

import pytest

from tests.samples import blobs, write_rows
from tests.support import IRIS, note_codes, points, refusal, result

NUS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]


@pytest.fixture
def grid(tmp_path):
    path = write_rows(tmp_path / "data", *blobs((10, 10), apart=3))
    return lambda options: result("grid", path, "-k", 2, *options.split())


def test_the_default_ranges_are_those_of_grid_py(grid):
    assert points(grid("")) == list(product(range(-5, 16, 2), range(-15, 4, 2)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-1,3,2", [-1, 1, 3]),
        ("3,-1,-2", [-1, 1, 3]),
        ("3,-1,2", [-1, 1, 3]),
        ("0,5,2", [0, 2, 4]),
        ("5,0,-2", [1, 3, 5]),
        ("0,0.3,0.1", [0, 0.1, 0.2, 0.3]),
        ("0.3,-0.3,-0.3", [-0.3, 0, 0.3]),
        ("-2,2", [-2, 0, 2]),
        ("4", [4]),
        ("4,4,0", [4]),
    ],
)
def test_a_range_holds_both_its_ends(grid, text, expected):
    cells = grid(f"--log2c {text} --log2g 0")["cells"]
    assert [(cell["log2c"], cell["c"]) for cell in cells] == [(at, 2.0**at) for at in expected]


@pytest.mark.parametrize(
    ("options", "key", "expected", "fixed"),
    [
        ("-log2c null -log2g 0,1,1", "log2g", [0, 1], {"log2c": None, "c": 1}),
        ("-c 8 -log2g 0,1,1", "log2g", [0, 1], {"log2c": None, "c": 8}),
        ("-c 8 -log2c null -log2g 0,1,1", "log2g", [0, 1], {"log2c": None, "c": 8}),
        ("-log2g null -log2c 0,1,1", "log2c", [0, 1], {"log2g": None, "gamma": 1 / 3}),
        ("-t linear -log2c 0,1,1", "log2c", [0, 1], {"log2g": None}),
        ("-s nu-svc -g 1", "nu", NUS, {"log2c": None}),
        ("-s one-class -g 1", "nu", NUS, {"log2c": None}),
        ("-s nu-svc -g 1 --nu-range 0.2,0.6,0.2", "nu", [0.2, 0.4, 0.6], {"log2c": None}),
        ("-s nu-svr -g 1 -log2c 0,1,1", "log2c", [0, 1], {"nu": 0.5}),
        ("-s epsilon-svr -g 1 -log2c 0,1,1", "log2c", [0, 1], {"p": 0.1}),
        ("-s epsilon-svr -g 1 -c 1 -log2p -3,-1,1", "p", [0.125, 0.25, 0.5], {"log2c": None}),
    ],
)
def test_only_the_axes_that_the_model_has_and_the_user_leaves_free_are_searched(grid, options, key, expected, fixed):
    found = grid(options)
    assert [cell[key] for cell in found["cells"]] == expected
    assert all(cell.items() >= fixed.items() for cell in found["cells"])
    assert "ignored-option" not in note_codes(found)


def test_three_axes_give_every_combination(grid):
    cells = grid("-s 3 --log2c 0,1,1 --log2g -1,0,1 --log2p -2,-1,1")["cells"]
    assert [(c["log2c"], c["log2g"], c["log2p"]) for c in cells] == list(product((0, 1), (-1, 0), (-2, -1)))


@pytest.mark.parametrize("options", ["-t linear", "-s nu-svc -n 0.3"])
def test_a_range_for_an_axis_that_the_model_ignores_gets_a_note(grid, options):
    found = grid(f"{options} --log2c 0,1,1 --log2g 0,1,1")
    assert len(found["cells"]) == 2
    assert "ignored-option" in note_codes(found)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--log2c 0,1,0", "--log2c"),
        ("--log2c 1,2,3,4", "--log2c"),
        ("--log2c a,b", "--log2c"),
        ("--log2g 0,nan,1", "--log2g"),
        ("--log2c 0,2000,1", "--log2c"),
        ("-s 1 --nu-range 0,1,0.5", "--nu-range"),
        ("--log2c null --log2g null", "nothing is left"),
        ("-t 0 -c 1", "nothing is left"),
        ("-c 2 --log2c 0,1,1", "-c fixes"),
        ("--log2p -3,-1,1", "--log2p does not apply"),
        ("--nu-range 0.1,0.5,0.1", "--nu-range does not apply"),
        ("--log2c 0,1000,1 --log2g 1,100,1", "100,100 cells are past the limit of 100,000"),
        ("--log2c 0,1,1e-320", "100,000"),
        ("--search evolve --budget 100001", "100,000"),
        ("--budget 10", "--search evolve"),
    ],
)
def test_a_space_that_makes_no_sense_is_refused(options, words):
    assert words in refusal("grid", IRIS, *options.split())
