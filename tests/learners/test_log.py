"""What LIBSVM's printing tells about a solution."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from svmcv.kernels.nodes import SparseNodes
from svmcv.learners.libsvm.calls import Problem
from svmcv.learners.libsvm.log import LogCapture, SolverLog
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType
from tests import official

DATA = official.blobs([10, 10, 10])


def _train_each(data, settings):
    capture, nodes, found = LogCapture(), SparseNodes(data), []
    for setting in settings:
        with Problem(setting, 1, nodes.addresses, data.labels).train() as model:
            found.append((capture.take(), model.decide(nodes.addresses)[0]))
    assert capture.take() == SolverLog()
    return found


def train_each(data, *settings):
    """In another process, because the capture takes over stdout and stderr."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_train_each, data, settings).result()


def test_the_log_tells_bounded_from_free_vectors(capfd):
    tight, mixed, loose, looser = (
        log for log, _ in train_each(DATA, *(Svm(gamma=1.0, c=c) for c in (1e-4, 2, 1e6, 1e7)))
    )
    assert tight == SolverLog(all_have_free=False)
    assert mixed == SolverLog(all_have_free=True)
    assert loose.unbounded_trace is not None
    assert loose == looser
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("data", "setting"),
    [
        (DATA, Svm(kernel=Kernel.POLYNOMIAL, gamma=1e6, degree=9)),
        (official.blobs([2, 20]), Svm(SvmType.NU_SVC, gamma=1.0, nu=0.9)),
    ],
    ids=["overflow", "infeasible"],
)
def test_only_the_log_shows_a_broken_solution(data, setting):
    [(log, predictions)] = train_each(data, setting)
    assert log.broken
    assert set(predictions) <= set(data.labels)


def test_the_iteration_limit_shows_in_the_log():
    data = official.dataset([1, 2] * 4, np.random.RandomState(0).normal(size=(8, 1)))
    [(log, _)] = train_each(data, Svm(kernel=Kernel.LINEAR, c=1e12))
    assert log.capped
    assert not log.broken
