"""Work on the side, and `fit`'s rivals, which use it."""

import os
import time

import psutil
import pytest

from svmcv.engine.workers.aside import aside
from tests.engine.processes import alive, started, wait_for, write_noise
from tests.samples import blobs, write_rows
from tests.support import needs_linux, result

pytestmark = needs_linux  # only Linux forks


def test_the_work_runs_in_another_process():
    with aside(os.getpid, lambda: None) as wait:
        assert wait() != os.getpid()


def test_work_that_dies_is_done_again_here():
    here = os.getpid()
    with aside(lambda: "done" if os.getpid() == here else os._exit(1), lambda: None) as wait:
        assert wait() == "done"


def test_an_error_is_raised_here_and_printed_nowhere(capfd):
    with aside(lambda: 1 / 0, lambda: None) as wait, pytest.raises(ZeroDivisionError):
        wait()
    assert capfd.readouterr().err == ""


def test_leaving_the_block_stops_the_work():
    before = set(psutil.Process().children())
    with aside(lambda: time.sleep(600), lambda: None):
        [child] = set(psutil.Process().children()) - before
    assert not alive(child)


def test_rivals_score_the_same_beside_the_search_and_after_it(tmp_path, rough_interval):
    rows = write_rows(tmp_path / "rows", *blobs((30, 30)))
    beside, after = (result("fit", rows, "-o", tmp_path / "model", *jobs)["rivals"] for jobs in ([], ["-j", 1]))
    assert beside == after and len(after) == 2


def test_no_process_outlives_a_killed_fit(tmp_path):
    with started("fit", write_noise(tmp_path / "noise", 3000), "-o", tmp_path / "model") as process:
        family = wait_for(lambda: len(found := process.children(recursive=True)) > 1 and found)
        process.kill()
        wait_for(lambda: not any(map(alive, family)))
