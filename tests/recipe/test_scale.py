"""Min-max scaling, and the range file."""

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import MinMaxScaler

from svmcv.errors import DataError
from svmcv.formats.ranges import RangeFile, format_ranges, parse_ranges
from svmcv.formats.svmlight.parser import Parser
from svmcv.recipe.scale import ScaleToRange
from tests.samples import random_rows, rows_of, text_of, write


def dataset(text):
    [block] = Parser("data.txt").parse([text])
    return block


@pytest.mark.parametrize("target", [(-1, 1), (0, 1), (2, 5)])
@pytest.mark.parametrize("filled", [2, 8])
def test_scaling_equals_scikit_learns_with_missing_entries_as_zeros(tmp_path, target, filled):
    text = text_of(random_rows(60, 8, filled))
    scaled = ScaleToRange(*target).fit(dataset(text)).apply(dataset(text))
    found = load_svmlight_file(write(tmp_path / "scaled", text_of(rows_of(scaled))))[0].toarray()
    raw = load_svmlight_file(write(tmp_path / "raw", text))[0].toarray()
    np.testing.assert_allclose(found, MinMaxScaler(target).fit_transform(raw), atol=1e-14)


def test_constant_and_unseen_features_and_zeros_are_dropped_and_nothing_is_clipped():
    scaling = ScaleToRange().fit(dataset("1 1:2 2:7 3:4\n2 1:4 2:7\n"))
    assert rows_of(scaling.apply(dataset("1 1:3 2:9 3:8 4:1\n2\n"))) == [(1, [(3, 3)]), (2, [(1, -3), (3, -1)])]


def test_a_value_that_overflows_is_refused_with_its_line():
    scaling = ScaleToRange(0, 1).fit(dataset("1 1:1e-300\n2\n"))
    with pytest.raises(DataError, match="line 2: a number overflows"):
        scaling.apply(dataset("1 1:0\n1 1:1e300\n"))


def test_the_range_file_keeps_every_bit():
    data = dataset(f"0.1 0:{1 / 3} {2**31 - 1}:1e-7\n0.7 0:{2 / 3}\n0.3 0:0.5\n")
    saved = RangeFile(ScaleToRange(-0.1, 0.7).fit(data), ((0, 1 / 3), (0.1, 0.7)))
    read = parse_ranges("".join(format_ranges(saved)), "ranges")
    assert rows_of(read.scaling.apply(read.scale_labels(data))) == rows_of(
        saved.scaling.apply(saved.scale_labels(data))
    )


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 1),
        ("1 1:0.5\n", 1),
        ("x\n", 2),
        ("x\n1 -1\n", 2),
        ("y\n0 1\nx\n-1 1\n", 3),
        *((f"x\n-1 1\n1 0 1\n{row}\n", 4) for row in ("2 0", "2 0 nan", "2 5 1", "1 0 2", "-2 0 1", "2.5 0 1")),
    ],
)
def test_a_damaged_range_file_is_refused_with_its_line(text, line):
    with pytest.raises(DataError, match=f"ranges, line {line}: expected"):
        parse_ranges(text, "ranges")
