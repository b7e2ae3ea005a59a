"""--resume: a rerun computes only what is missing, and gives the result of an unbroken run."""

import errno
import random
import signal
import time
from contextlib import closing

import portalocker
import pytest

from svmcv.errors import DataError, RunError
from svmcv.learners.learner import Status, Verdict
from svmcv.learners.libsvm.svm import Svm
from svmcv.scoring.assessment import MetricScores
from svmcv.search.journal import Journal
from svmcv.search.scope import Scope
from tests.engine.processes import (
    QUICK_AND_ENDLESS,
    alive,
    finish,
    journal_cells,
    solving,
    started,
    wait_for,
    write_noise,
)
from tests.engine.running import command
from tests.support import CANCER, IRIS, WINE, refusal, run

GRID = ("--log2c", "-3,1,2", "--log2g", "-4,0,2")
SEARCHES = {"grid": (), "climb": ("--search", "climb"), "evolve": ("--search", "evolve", "--budget", 20)}
COMMANDS = {"grid": (), "nested": ("-k", 2, "--inner", 3)}
SCORES = MetricScores(0.1 + 0.2, (0.5, None), Verdict(capped=True))


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal"


def cells_computed(calls):
    return sorted((call["c"], call["gamma"]) for call in calls.take() if call["nr_fold"])


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("name", COMMANDS)
def test_a_rerun_computes_only_the_missing_cells(calls, journal, name, search):
    arguments = (name, IRIS, *GRID, *COMMANDS[name], *SEARCHES[search])
    expected = command(*arguments)
    assert command(*arguments, "--resume", journal) == expected
    whole = journal.read_bytes()
    calls.take()

    assert command(*arguments, "--resume", journal) == expected
    assert not cells_computed(calls)
    assert journal.read_bytes() == whole

    *kept, torn, lost = whole.splitlines(keepends=True)
    journal.write_bytes(b"".join(kept) + torn[:-9])
    assert command(*arguments, "--resume", journal) == expected
    assert len(cells_computed(calls)) == 2
    assert sorted(journal.read_bytes().splitlines(keepends=True)) == sorted([*kept, torn, lost])


@pytest.mark.parametrize(("name", "searches"), [("grid", 1), ("nested", 2)])
def test_a_wider_and_finer_grid_computes_only_its_new_cells(calls, journal, name, searches):
    arguments = (name, IRIS, *COMMANDS[name], "--log2g", "-2,0,2")
    expected = command(*arguments, "--log2c", "-3,0,1")
    command(*arguments, "--log2c", "-3,-1,2", "--resume", journal)
    calls.take()
    assert command(*arguments, "--log2c", "-3,0,1", "--resume", journal) == expected
    assert cells_computed(calls) == sorted([(c, gamma) for c in (0.25, 1) for gamma in (0.25, 1)] * searches)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("grid", WINE), "data (was 150 rows"),
        (("grid", IRIS, "-k", 4), "folds (was 5, now 4)"),
        (("grid", IRIS, "--seed", 2), "seed (was 1, now 2)"),
        (("grid", IRIS, "-t", "sigmoid"), "kernel (was rbf, now sigmoid)"),
        (("grid", IRIS, "-e", 0.1), "tolerance"),
        (("grid", IRIS, "-w1", 2), "weights"),
        (("grid", IRIS, "--scale"), "scale"),
        (("grid", IRIS, "--metric", "macro-f1"), "metric (was accuracy, now macro-f1)"),
        (("nested", IRIS), "command (was grid, now nested)"),
    ],
)
def test_another_runs_journal_is_refused_by_name_and_left_untouched(journal, arguments, named):
    command("grid", IRIS, *GRID, "--resume", journal)
    journal.write_bytes(before := journal.read_bytes() + b'{"cell": ["torn')
    assert named in refusal(*arguments, *GRID, "--resume", journal, status=1)
    assert journal.read_bytes() == before


def test_the_data_is_known_by_its_values_and_not_its_name(calls, journal, tmp_path):
    command("grid", IRIS, *GRID, "--resume", journal)
    calls.take()
    (copy := tmp_path / "copy").write_text(IRIS.read_text() + "\n# a comment\n")
    command("grid", copy, *GRID, "--resume", journal)
    assert not cells_computed(calls)
    copy.write_text(IRIS.read_text().replace(":0.", ":0.1", 1))
    assert "What differs: data" in refusal("grid", copy, *GRID, "--resume", journal, status=1)


def opened(path, time_limit=None):
    return closing(Journal(str(path), {"data": "rows"}, time_limit))


def two_cells(path):
    with opened(path) as journal:
        journal.record(Scope(), Svm(c=1.0), SCORES)
        journal.record(Scope(), Svm(c=2.0), SCORES)
    return path.read_bytes()


def test_a_journal_cut_at_any_byte_keeps_its_whole_lines(journal):
    whole = two_cells(journal)
    for size in range(len(whole) + 1):
        journal.write_bytes(whole[:size])
        lines = max(whole[:size].count(b"\n"), 1)
        with opened(journal) as read:
            assert [read.find(Scope(), Svm(c=c)) for c in (1.0, 2.0)] == [SCORES] * (lines - 1) + [None] * (3 - lines)
        assert journal.read_bytes() == b"".join(whole.splitlines(keepends=True)[:lines])


def test_a_damaged_journal_is_refused_untouched_and_never_gives_a_wrong_score(journal):
    whole, chance = two_cells(journal), random.Random(1)
    for _ in range(500):
        place = chance.randrange(len(whole))
        damaged = whole[:place] + bytes([chance.choice(b'09e-.,"[]{}\n\0\xff ')]) + whole[place + 1 :]
        journal.write_bytes(damaged)
        try:
            with opened(journal) as read:
                assert {read.find(Scope(), Svm(c=c)) for c in (1.0, 2.0)} <= {SCORES, None}
        except DataError:
            assert journal.read_bytes() == damaged


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 1:0.5", "not a journal"), ('{"format": "svmcv-journal", "version": 99}\n', "newer svmcv")],
)
def test_a_file_of_another_kind_is_left_alone(journal, text, message):
    journal.write_text(text)
    with pytest.raises(DataError, match=message):
        opened(journal)
    assert journal.read_text() == text


@pytest.mark.parametrize(("limit", "kept"), [(1.0, True), (2.0, True), (3.0, False), (None, False)])
def test_a_cell_that_timed_out_is_tried_again_only_with_more_time(journal, limit, kept):
    with opened(journal, 2.0) as first:
        first.record(Scope(), Svm(), MetricScores(verdict=Verdict(Status.TIMEOUT)))
    with opened(journal, limit) as second:
        assert second.find(Scope(), Svm()) == (MetricScores(verdict=Verdict(Status.TIMEOUT)) if kept else None)


def test_a_second_run_is_refused_while_the_first_holds_the_journal(journal, tmp_path):
    arguments = ("grid", write_noise(tmp_path / "noise"), *QUICK_AND_ENDLESS, "-j", 2, "--resume", journal)
    with started(*arguments) as first:
        wait_for(lambda: journal_cells(journal))
        before = journal.read_bytes()
        assert "another run is using" in run(*arguments, status=1).stderr
        first.terminate()
        finish(first, 130)
    assert journal.read_bytes() == before


def test_a_lingering_worker_of_a_killed_run_does_not_hold_the_journal(journal, tmp_path):
    arguments = ("grid", write_noise(tmp_path / "noise"), "--resume", journal)
    with started(*arguments, *QUICK_AND_ENDLESS, "-j", 1) as first:
        [worker] = wait_for(lambda: solving(first))
        worker.suspend()
        try:
            first.kill()
            first.wait()
            assert command(*arguments, *QUICK_AND_ENDLESS[:-1], "-5,-5,1")["complete"]
        finally:
            worker.kill()


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("name", COMMANDS)
def test_runs_killed_at_random_moments_add_up_to_an_unbroken_run(journal, name, search):
    arguments = (name, CANCER, "--log2c", "-3,7,2", "--log2g", "-6,0,2", *COMMANDS[name], *SEARCHES[search])
    expected, chance = command(*arguments), random.Random(name + search)
    for _ in range(2):
        goal = journal_cells(journal) + chance.randint(1, 4)
        with started(*arguments, "-j", 2, "--resume", journal) as process:
            wait_for(lambda goal=goal: journal_cells(journal) >= goal or not alive(process))
            time.sleep(chance.uniform(0, 0.01))
            process.kill()
            assert process.status_at_end() in (0, -signal.SIGKILL) and "error" not in process.errors
    assert journal_cells(journal)
    assert command(*arguments, "--resume", journal) == expected


def test_a_file_system_without_locks_is_not_blamed_on_another_run(journal, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(portalocker.portalocker, "LOCKER", refuse)
    with pytest.raises(RunError, match="cannot be locked: No locks available"):
        opened(journal)
