"""A real Dask scheduler and real workers, all on the loopback interface."""

import json
import signal
import socket
from contextlib import ExitStack, contextmanager

import distributed
import pytest

from tests.engine.processes import (
    ENDLESS,
    QUICK_AND_ENDLESS,
    QUICK_AND_SLOW_FOR_FAST,
    alive,
    finish,
    launched,
    solving,
    started,
    wait_for,
    workers_of,
    write_noise,
)
from tests.support import CANCER, DIABETES, IRIS, result, run, spawn

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
GRID = ("--log2c", "-1,5,2", "--log2g", "-5,1,2")
OTHER_RAND = "from svmcv.learners.libsvm.library import libc\nlibc().rand = libc().lrand48\n"


class Cluster:
    def __init__(self, folder, stack):
        self._stack, self._names = stack, 0
        card = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("\n}"))
        self.address = json.loads(card.read_text())["address"]
        self.option = ("--scheduler", self.address)

    def _start(self, *arguments):
        return self._stack.enter_context(launched("dask", *arguments, *LOOPBACK))

    def add_worker(self, *options, threads=2):
        self._names += 1
        return self._start("worker", self.address, "--nthreads", threads, "--name", self._names, *options)

    def wait_for_workers(self, count):
        with distributed.Client(self.address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == count)
            return set(client.nthreads())


@contextmanager
def cluster_in(folder):
    with ExitStack() as stack:
        yield Cluster(folder, stack)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two workers: one with two threads under a nanny, as is the default, and one with one thread and no nanny."""
    with cluster_in(tmp_path_factory.mktemp("dask")) as cluster:
        nanny, plain = cluster.add_worker(), cluster.add_worker("--no-nanny", threads=1)
        cluster.wait_for_workers(2)
        cluster.hosts = [*workers_of(nanny), plain]
        yield cluster


@pytest.fixture
def empty_cluster(tmp_path):
    with cluster_in(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def victim(cluster):
    """A third worker in the cluster, for one test to mistreat."""
    others = cluster.wait_for_workers(2)
    worker = cluster.add_worker("--no-nanny", threads=1)
    [worker.address] = cluster.wait_for_workers(3) - others
    yield worker
    if alive(worker):
        worker.kill()
    cluster.wait_for_workers(2)


def children(cluster):
    return [child for host in cluster.hosts for child in workers_of(host)]


@pytest.mark.parametrize(
    "arguments",
    [
        ("cv", DIABETES, "-s", "epsilon-svr", "--scale"),
        ("grid", IRIS, *GRID, "-b", 1, "--test", IRIS),
        ("nested", IRIS, *GRID, "-k", 3, "--inner", 3),
        ("compare", CANCER, "--model", "-t linear", "--model", "naive-bayes", "-j", 1),
        ("grid", IRIS, *GRID, "-b", 1, "--test", IRIS, "--fast"),
    ],
    ids=["cv", "grid", "nested", "compare", "fast"],
)
def test_a_cluster_gives_the_local_result_and_keeps_no_process(cluster, arguments):
    with started(*arguments, *cluster.option) as client:
        wait_for(lambda: children(cluster) or not alive(client))
        assert alive(client), client.errors
        assert finish(client) == result(*arguments)
    wait_for(lambda: not children(cluster))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda ending: ending.name)
def test_no_process_outlives_a_client_that_is_stopped(cluster, tmp_path, ending):
    wait_for(lambda: not children(cluster))
    with started("cv", write_noise(tmp_path / "noise"), *ENDLESS, "-j", 1, *cluster.option) as client:
        wait_for(lambda: any(solving(host, 1) for host in cluster.hosts))
        client.send_signal(ending)
        if ending == signal.SIGINT:
            assert not finish(client, 130)["complete"]
        wait_for(lambda: not children(cluster), 20)


def test_a_slow_cell_is_stopped_on_a_cluster(cluster, tmp_path):
    found = result("grid", write_noise(tmp_path / "noise"), *QUICK_AND_ENDLESS, "--cell-timeout", 0.5, *cluster.option)
    assert [cell["status"] for cell in found["cells"]] == ["ok", "timeout"]


def test_loading_the_fast_solver_does_not_count_against_a_cells_time(cluster, tmp_path):
    options = *QUICK_AND_SLOW_FOR_FAST, "--cell-timeout", 0.15, *cluster.option
    found = result("grid", write_noise(tmp_path / "noise"), *options)
    assert [cell["status"] for cell in found["cells"]] == ["ok", "timeout"]


def test_the_cells_of_a_killed_worker_run_again(cluster, victim):
    with started("grid", CANCER, *GRID, "-j", 3, *cluster.option) as client:
        orphans = wait_for(lambda: workers_of(victim))
        victim.kill()
        found = finish(client)
    assert found["cells"] == result("grid", CANCER, *GRID)["cells"]
    assert any("was lost" in note["message"] for note in found["notes"])
    wait_for(lambda: not any(map(alive, orphans)))


def test_a_worker_that_restarts_at_the_same_address_is_used_again(empty_cluster):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    nanny = empty_cluster.add_worker("--worker-port", port, threads=1)
    empty_cluster.wait_for_workers(1)
    [victim] = workers_of(nanny)
    with started("grid", CANCER, *GRID, *empty_cluster.option) as client:
        wait_for(lambda: workers_of(victim))
        victim.kill()
        assert finish(client)["cells"] == result("grid", CANCER, *GRID)["cells"]


def test_a_worker_that_would_draw_other_folds_is_left_out(empty_cluster, tmp_path):
    (preload := tmp_path / "other_rand.py").write_text(OTHER_RAND)
    stranger = empty_cluster.add_worker("--no-nanny", "--preload", preload)
    empty_cluster.wait_for_workers(1)
    assert "no worker of" in run("cv", IRIS, *empty_cluster.option, status=1).stderr

    empty_cluster.add_worker("--no-nanny", threads=1)
    empty_cluster.wait_for_workers(2)
    found = result("grid", IRIS, *GRID, *empty_cluster.option)
    assert found["cells"] == result("grid", IRIS, *GRID)["cells"]
    assert any("other folds" in note["message"] for note in found["notes"])
    assert not stranger.children()


def test_a_scheduler_that_dies_ends_the_run_and_its_processes(empty_cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_SVMCV__CONNECT_SECONDS", "1")
    host = empty_cluster.add_worker("--no-nanny", threads=1)
    with started("cv", write_noise(tmp_path / "noise"), *ENDLESS, *empty_cluster.option) as client:
        [child] = wait_for(lambda: solving(host, 1))
        empty_cluster.scheduler.kill()
        assert client.status_at_end(30) == 1
        assert f"{empty_cluster.address} was lost" in client.errors and "Traceback" not in client.errors
    wait_for(lambda: not alive(child))


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setenv("DASK_SVMCV__CONNECT_SECONDS", "0.2")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = spawn("cv", IRIS, "--scheduler", address, status=1, timeout=25)
    assert f"{address} cannot be reached" in done.stderr
    assert "Traceback" not in done.stderr
    assert not done.stdout


def retire(cluster, address):
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.retire_workers([address])


def pause(cluster, address):
    def set_status(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = False  # or the memory monitor would resume it
        dask_worker.status = distributed.Status.paused

    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.run(set_status, workers=[address])


@pytest.mark.parametrize("trouble", [retire, pause, "freeze"])
def test_a_worker_that_stops_taking_tasks_does_not_hang_the_run(cluster, victim, trouble, monkeypatch):
    if trouble == "freeze":
        monkeypatch.setenv("DASK_SVMCV__SILENT_SECONDS", "3")
    with started("grid", CANCER, *GRID, "-j", 3, *cluster.option) as client:
        wait_for(lambda: workers_of(victim))
        victim.suspend() if trouble == "freeze" else trouble(cluster, victim.address)
        assert alive(client)
        assert finish(client)["cells"] == result("grid", CANCER, *GRID)["cells"]
