"""Files that hold a kernel matrix."""

import pytest

from svmcv.errors import DataError
from svmcv.formats.svmlight.parser import Parser
from svmcv.formats.svmlight.precomputed import kernel_rows, looks_precomputed
from tests.samples import MEMORY, kernel_text, random_rows, rows_of, shifted, text_of

ROWS = random_rows(12, 4, 4)


def dataset(text):
    [block] = Parser("data.txt").parse([text])
    return block


def test_a_kernel_is_told_from_zero_based_features():
    assert looks_precomputed(dataset(kernel_text(ROWS, ROWS)))
    assert not looks_precomputed(dataset(shifted(text_of(ROWS), -1)))
    assert not looks_precomputed(dataset("1 0:1 1:5 2:6\n2 0:2 1:7 2:8\n"))


def test_zeros_that_were_left_out_are_filled_in():
    found = kernel_rows(dataset("1 0:1 1:4\n2 0:2 2:9\n"), MEMORY)
    assert rows_of(found) == [(1, [(0, 1), (1, 4), (2, 0)]), (2, [(0, 2), (1, 0), (2, 9)])]


@pytest.mark.parametrize("serial", ["", "0:0", "0:3", "0:1.5", "0:-1"])
def test_a_serial_number_outside_the_matrix_is_refused(serial):
    with pytest.raises(DataError, match="line 2: with -t 4"):
        kernel_rows(dataset(f"1 0:1 1:4 2:1\n2 {serial} 1:1 2:9\n"), MEMORY)


def test_a_matrix_beyond_the_memory_limit_is_refused():
    with pytest.raises(DataError, match="--memory"):
        kernel_rows(dataset("1 0:1 1:4\n2 0:2 2000000000:9\n"), MEMORY)
