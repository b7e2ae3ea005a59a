"""--format libsvm prints the lines of svm-train and grid.py."""

import re
import subprocess

import pytest

from tests.support import CANCER, DIABETES, IRIS, SMALL_GRID, WINE, needs_libsvm_tools, result, run

pytestmark = needs_libsvm_tools


def svm_train(*arguments):
    command = ["svm-train", "-q", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


@pytest.mark.parametrize(
    ("path", "options"),
    [
        (CANCER, "-v 5"),
        (CANCER, "-v 3 -s 2 -n 0.2"),
        (CANCER, "-v 4 -t 1 -d 2 -r 1 -w1 10 -w-1 0.5 -h 0 -m 10 -e 0.01"),
        (IRIS, "-v 10 -s 1 -n 0.3 -t 0"),
        (IRIS, "-v 150"),
        (IRIS, "-v 5 -b 1"),
        (WINE, "-v 7 -c 8 -g 0.0001"),
        (DIABETES, "-v 5 -s 3 -c 64 -p 2"),
        (DIABETES, "-v 5 -s 4 -c 64"),
    ],
)
def test_cv_prints_what_svm_train_prints_for_the_same_words(path, options):
    assert run("cv", *options.split(), path, "-f", "libsvm").stdout == svm_train(*options.split(), path)


@pytest.mark.parametrize(("path", "svm_type", "pick"), [(IRIS, 0, max), (DIABETES, 3, min)])
def test_grid_prints_a_line_for_each_cell_and_then_c_g_rate(path, svm_type, pick):
    *cells, last = run("grid", path, "-s", svm_type, *SMALL_GRID, "-f", "libsvm").stdout.splitlines()
    rates = {
        (c, g): float(re.search(r"= ([\d.]+)", svm_train("-s", svm_type, "-v", 5, "-c", 2**c, "-g", 2**g, path))[1])
        for c in (-1, 1, 3)
        for g in (-3, -1, 1)
    }
    assert cells == [f"log2c={c} log2g={g} rate={rate}" for (c, g), rate in rates.items()]
    c, g = pick(rates, key=rates.get)
    assert last == f"{2.0**c} {2.0**g} {rates[c, g]}"


def test_an_axis_that_is_not_searched_is_left_out_as_in_grid_py():
    rate = float(re.search(r"= ([\d.]+)", svm_train("-v", 5, "-c", 2, IRIS))[1])
    printed = run("grid", IRIS, "-log2c", "1,1,1", "-log2g", "null", "-f", "libsvm").stdout
    assert printed == f"log2c=1 rate={rate}\n2.0 {rate}\n"


def test_nested_prints_its_outer_score():
    arguments = "nested", IRIS, *SMALL_GRID, "-k", 2
    score = result(*arguments)["score"]
    assert run(*arguments, "-f", "libsvm").stdout == f"Cross Validation Accuracy = {100 * score:g}%\n"
