"""Starting, watching and ending real processes."""

import json
import multiprocessing
import os
import runpy
import signal
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.config
import numpy as np
import psutil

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


class Script(psutil.Process):
    """`python -m` in its own process group. It comes from the fork server, and so starts at once."""

    def __init__(self, command, folder):
        self._output, self._errors = folder / "output", folder / "errors"
        self._output.touch(), self._errors.touch()
        arguments = list(map(str, command)), dict(os.environ), self._output, self._errors
        self._forked = multiprocessing.get_context("forkserver").Process(target=_run_script, args=arguments)
        self._forked.start()
        super().__init__(self._forked.pid)

    @property
    def output(self):
        return self._output.read_text()

    @property
    def errors(self):
        return self._errors.read_text()

    def status_at_end(self, seconds=PATIENCE):
        self._forked.join(seconds)
        return self._forked.exitcode


def _run_script(command, environment, output, errors):
    os.setsid()
    signal.pthread_sigmask(signal.SIG_SETMASK, [])  # svmcv holds Ctrl-C back while it starts the first kept worker
    for descriptor, path in ((1, output), (2, errors)):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    os.environ.update(environment, DASK_TEMPORARY_DIRECTORY=str(output.parent))
    dask.config.refresh()  # it has read the environment of the fork server
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__", alter_sys=True)


@contextmanager
def launched(*command):
    """A script that is ended, with its descendants, when the block is left."""
    with TemporaryDirectory() as folder:
        script = Script(command, Path(folder))
        try:
            yield script
        finally:
            with suppress(psutil.NoSuchProcess):
                for member in [script, *script.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
            script.status_at_end()


def started(*arguments):
    return launched("svmcv", *arguments, "--format", "json")


def finish(process, status=0, seconds=PATIENCE):
    """The result of a started run."""
    assert process.status_at_end(seconds) == status and "Traceback" not in process.errors, process.errors
    return json.loads(process.output)


def journal_cells(path):
    return max(path.read_bytes().count(b"\n") - 1, 0) if path.exists() else 0
