"""Real workers that serve one run after another, since forking a test process takes longer than a small run does.

They are sent their rows as on macOS and Windows.
"""

import os
from contextlib import contextmanager

import pytest

from svmcv.engine.workers import process

_idle = []


class KeptWorker(process.Worker):
    is_busy = False

    def start(self, task, kernels):
        self.is_busy = True
        super().start(task, kernels)

    def receive(self):
        message = super().receive()
        self.is_busy = isinstance(message, str)
        return message

    def kill(self):
        """One that has finished its task is kept for the next run."""
        if self.is_busy or not self.alive:
            super().kill()
        else:
            _idle.append(self)


@contextmanager
def kept_workers():
    new_worker, owner = process.Worker, os.getpid()

    def worker(kernels, method):
        shares_matrices = not kernels.holds((), keep=1, shared=False)  # which only a fork can inherit
        if method != "fork" or shares_matrices or os.getpid() != owner:
            return new_worker(kernels, method)
        return _idle.pop() if _idle else KeptWorker(kernels, "forkserver")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(process, "Worker", worker)
        yield
