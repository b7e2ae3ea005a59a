import gc
import multiprocessing
import os
from contextlib import chdir, nullcontext

import pytest
from hypothesis import HealthCheck, settings

# As in svmcv's own process: tests fork workers, which is unsafe once BLAS or OpenMP has started threads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
# A bug then shows as a traceback, which no test accepts, and not as a tidy message.
os.environ["SVMCV_DEBUG"] = "1"
multiprocessing.set_forkserver_preload(["tests.preloaded"])

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Collecting garbage among the loaded modules finds none, and makes each forked worker copy their pages."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(autouse=True)
def _kept_workers(request):
    from tests.kept_workers import kept_workers

    with nullcontext() if "new_workers" in request.fixturenames else kept_workers():
        yield


@pytest.fixture
def new_workers():
    """Asking for this turns `_kept_workers` off. Only a new worker inherits a test's patches and descriptors."""


@pytest.fixture
def no_workers():
    """Tasks run in the test's own process."""
    from tests.no_workers import no_workers

    with no_workers():
        yield


@pytest.fixture
def no_rivals(monkeypatch):
    """`fit` runs as it does without scikit-learn, for tests that look only at its SVM."""
    monkeypatch.setattr("svmcv.resampling.rivals.find_spec", lambda _: None)


@pytest.fixture
def rough_interval(monkeypatch):
    """Intervals come from few resamples, for tests of `fit` that do not read where they end."""
    monkeypatch.setattr("svmcv.resampling.interval.RESAMPLES", 40)


@pytest.fixture
def in_own_folder(tmp_path):
    with chdir(tmp_path):
        yield


@pytest.fixture
def calls(tmp_path, monkeypatch, new_workers):
    """A record of what the workers ask of LIBSVM."""
    from tests.engine.running import Calls

    return Calls(tmp_path / "calls", monkeypatch)
