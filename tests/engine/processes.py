"""Starting, watching and ending real processes."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress

import numpy as np
import psutil

from tests.support import SVMCV

PATIENCE = 60
# On noise, the first of these two cells takes a moment and the second many minutes.
QUICK_AND_ENDLESS = ("-t", "linear", "-h", "0", "--log2c", "-5,25,30")
ENDLESS = ("-t", "linear", "-h", "0", "-c", "2^25")
# The same for the fast solver, which would hand so large a C to LIBSVM.
QUICK_AND_SLOW_FOR_FAST = ("--fast", "-t", "linear", "-k", "20", "--log2c", "-5,15,20")


def write_noise(path, rows=600):
    random = np.random.RandomState(0)
    features = random.uniform(-1, 1, (rows, 20)).round(3)
    lines = (" ".join(f"{index}:{value}" for index, value in enumerate(row, 1)) for row in features)
    path.write_text("".join(f"{number % 2} {line}\n" for number, line in enumerate(lines)))
    return path


def wait_for(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def workers_of(parent):
    """Its living children, without the helper that Python starts beside spawned processes."""
    found = []
    for child in parent.children():
        with suppress(psutil.NoSuchProcess):
            if alive(child) and "resource_tracker" not in " ".join(child.cmdline()):
                found.append(child)
    return found


def solving(parent, seconds=0.3):
    """The workers that have computed for so long that they are inside LIBSVM."""
    found = []
    for worker in workers_of(parent):
        with suppress(psutil.NoSuchProcess):
            if worker.cpu_times().user > seconds:
                found.append(worker)
    return found


@contextmanager
def launched(*command, **options):
    """A process that is ended, with its descendants, when the block is left."""
    with psutil.Popen(list(map(str, command)), start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            family = [*process.children(recursive=True), process] if alive(process) else []
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()


def started(*arguments):
    return launched(SVMCV, *arguments, "--format", "json", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process, status=0, seconds=PATIENCE):
    """The result of a started run."""
    output, errors = process.communicate(timeout=seconds)
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return json.loads(output)


def journal_cells(path):
    return max(path.read_bytes().count(b"\n") - 1, 0) if path.exists() else 0
