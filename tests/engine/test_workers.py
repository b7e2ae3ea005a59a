"""Real runs that are interrupted, killed, or too slow."""

import os
import signal
import time

import pytest

from tests.engine.processes import (
    ENDLESS,
    QUICK_AND_ENDLESS,
    alive,
    finish,
    journal_cells,
    solving,
    started,
    wait_for,
    workers_of,
    write_noise,
)
from tests.support import CANCER, note_codes, result, run

PROMPTLY = 10  # generous for a loaded machine, and far less than the endless cell takes


@pytest.fixture
def noise(tmp_path):
    return write_noise(tmp_path / "noise")


def statuses(document):
    return [(cell["log2c"], cell["status"]) for cell in document["cells"]]


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)  # a terminal signals the whole group


def terminate(process):
    process.terminate()


def terminate_all(process):
    os.killpg(process.pid, signal.SIGTERM)  # as a batch system does


@pytest.mark.parametrize("stop", [press_ctrl_c, terminate, terminate_all])
def test_an_interrupted_grid_shows_what_finished_and_leaves_no_worker(noise, tmp_path, stop):
    journal = tmp_path / "journal"
    with started("grid", noise, *QUICK_AND_ENDLESS, "-j", 2, "--resume", journal) as process:
        wait_for(lambda: journal_cells(journal) and solving(process))
        workers = workers_of(process)
        stop(process)
        found = finish(process, 130, PROMPTLY)
        assert not any(map(alive, workers))
    assert statuses(found) == [(-5, "ok")]
    assert not found["complete"]
    assert "interrupted" in note_codes(found)
    assert journal_cells(journal) == 1


def test_an_interrupt_during_the_shuffles_keeps_the_score_and_writes_no_model(tmp_path):
    journal, model = tmp_path / "journal", tmp_path / "model"
    options = "--log2c", 1, "--log2g", -3, "--permutations", 100_000, "--refit", model, "--resume", journal
    with started("grid", CANCER, *options) as process:
        wait_for(lambda: journal_cells(journal) > 2)
        press_ctrl_c(process)
        found = finish(process, 130, PROMPTLY)
    assert found["best"]["score"] > 0.9 and "permutations" not in found and not model.exists()


@pytest.mark.parametrize("command", ["cv", "nested", "compare", "train"])
def test_every_command_can_be_interrupted_inside_libsvm(noise, tmp_path, command):
    options = {
        "cv": ENDLESS,
        "nested": QUICK_AND_ENDLESS,
        "compare": ("--model", " ".join(ENDLESS), "--model", "-t rbf"),
        "train": (*ENDLESS, "-o", tmp_path / "model"),
    }
    with started(command, noise, *options[command], "-j", 2) as process:
        wait_for(lambda: solving(process))
        workers = workers_of(process)
        press_ctrl_c(process)
        assert process.status_at_end(PROMPTLY) == 130 and "Interrupted" in process.errors
        assert not any(map(alive, workers))
    assert list(tmp_path.iterdir()) == [noise]


def test_workers_end_when_the_parent_is_killed(noise):
    with started("cv", noise, *ENDLESS, "--engine", "folds", "-j", 3) as process:
        wait_for(lambda: len(solving(process, 0.1)) == 3)
        workers = workers_of(process)
        process.kill()
        try:
            wait_for(lambda: not any(map(alive, workers)), PROMPTLY)
        finally:
            for worker in filter(alive, workers):
                worker.kill()


def test_a_cell_whose_worker_is_killed_once_is_computed_again():
    arguments = ("grid", CANCER, "--log2g", "-7,1,2", "-j", 1)
    with started(*arguments) as process:
        wait_for(lambda: workers_of(process))[0].kill()
        found = finish(process)
    assert found["cells"] == result(*arguments)["cells"]
    assert "worker-died" in note_codes(found)


def test_a_cell_whose_workers_keep_dying_is_reported_and_not_journalled(noise, tmp_path):
    journal = tmp_path / "journal"
    with started("grid", noise, *QUICK_AND_ENDLESS, "-j", 1, "--resume", journal) as process:
        for _ in range(3):
            [worker] = wait_for(lambda: solving(process))
            worker.kill()
            wait_for(lambda worker=worker: not alive(worker))
        found = finish(process)
    assert statuses(found) == [(-5, "ok"), (25, "failed")]
    [message] = (note["message"] for note in found["notes"] if note["code"] == "worker-died")
    assert f"C = {2**25:.6g}" in message
    assert "signal 9" in message
    assert journal_cells(journal) == 1


@pytest.mark.parametrize("options", [("-j", 1), ("-j", 2, "--engine", "folds")])
def test_a_slow_cell_is_stopped_and_the_search_goes_on(noise, options):
    found = result("grid", noise, *QUICK_AND_ENDLESS, "--cell-timeout", 0.5, *options)
    assert statuses(found) == [(-5, "ok"), (25, "timeout")]
    assert found["cells"][1]["score"] is None
    assert found["best"]["log2c"] == -5
    assert "timeout" in note_codes(found)
    assert "worker-died" not in note_codes(found)


def test_cv_past_its_time_limit_is_a_failed_run(noise):
    done = run("cv", noise, *ENDLESS, "--cell-timeout", 0.2, status=1)
    assert "--cell-timeout" in done.stderr
    assert not done.stdout


def test_time_spent_suspended_does_not_count_against_the_limit(noise):
    with started("cv", noise, "-t", 0, "-c", 2**4, "--cell-timeout", 1, "-j", 1) as process:
        wait_for(lambda: solving(process, 0.05))
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(1)
        os.killpg(process.pid, signal.SIGCONT)
        assert finish(process)["complete"]
