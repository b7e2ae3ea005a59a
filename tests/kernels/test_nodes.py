"""LIBSVM reads svmcv's memory layouts as it reads its own."""

import numpy as np
import pytest

from svmcv.kernels.nodes import KernelMatrix, SparseNodes
from svmcv.learners.libsvm.calls import Problem
from svmcv.learners.libsvm.rand import seed_rand
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType
from tests import official

LINEAR = Svm(SvmType.EPSILON_SVR, Kernel.LINEAR)
PRECOMPUTED = LINEAR._replace(kernel=Kernel.PRECOMPUTED)


def sample(rows):
    """Whole values, whose products are exact, and a row without features."""
    random = np.random.RandomState(rows)
    table = random.randint(-2, 3, (rows, 5)).astype(float)
    table[1] = 0
    return official.dataset(random.normal(size=rows), table), table


def matrix_of(table, reuse=None):
    matrix = KernelMatrix(len(table), reuse)
    matrix.put(0, 0, table @ table.T)
    return matrix


def cross_validate(setting, addresses, labels):
    seed_rand(1)
    return Problem(setting, 1, addresses, labels).cross_validate(3).tolist()


def test_sparse_nodes_give_the_official_predictions():
    data, _ = sample(30)
    expected, nodes = official.cross_validate(data, LINEAR, 3).tolist(), SparseNodes(data)
    assert cross_validate(LINEAR, nodes.addresses, data.labels) == expected


@pytest.mark.parametrize("rows", [4, 5, 6, 7, 33])
@pytest.mark.parametrize("earlier", [0, 3, 50])
def test_interleaved_rows_are_read_as_a_precomputed_kernel(rows, earlier):
    data, table = sample(rows)
    expected = official.cross_validate(data, LINEAR, 3).tolist()
    matrix = matrix_of(table, matrix_of(sample(earlier)[1]) if earlier else None)
    assert cross_validate(PRECOMPUTED, matrix.addresses, data.labels) == expected


def test_a_subset_of_rows_needs_only_their_addresses():
    data, table = sample(40)
    rows, matrix = np.random.RandomState(0).permutation(40)[:25], matrix_of(table)
    expected = official.cross_validate(data.take(rows), LINEAR, 3).tolist()
    assert cross_validate(PRECOMPUTED, matrix.addresses[rows], data.labels[rows]) == expected


def test_a_matrix_takes_about_eight_bytes_a_value():
    assert np.ptp(KernelMatrix(1000).addresses) < 8.1 * 1000**2
