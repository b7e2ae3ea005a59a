"""A pool without processes, for tests of statistics. Their tasks are so small that sending them costs a third more."""

import os
from contextlib import contextmanager

import numpy as np
import pytest

from svmcv.engine.workers.pool import LocalPool
from svmcv.engine.workers.process import run_task
from svmcv.learners.libsvm.log import worker_log
from tests.support import as_descriptor

_logs = []  # C's stdout goes on using the buffer of the latest


@contextmanager
def no_workers():
    # The log takes over both descriptors, which this process needs back between tasks.
    with as_descriptor(1, 1), as_descriptor(2, 2):
        _logs.append(worker_log())
        log_descriptor = os.dup(1)

    class Pool(LocalPool):
        def __init__(self, kernels, machine):
            super().__init__(kernels, machine)
            self.kernels, self.answers = kernels, []

        def start(self, slot, task):
            assert task.time_limit is None, "a time limit would end this process"
            assert task.threads == 1 or task.ladder, "OpenMP's threads would make it unsafe to fork"
            with as_descriptor(1, log_descriptor), as_descriptor(2, log_descriptor), np.errstate(all="ignore"):
                self.answers.append((slot, run_task(task, self.kernels, lambda _: None)))

        def collect(self):
            answers, self.answers = self.answers, []
            return answers

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("svmcv.engine.runner.LocalPool", Pool)
        yield
    os.close(log_descriptor)
    worker_log.cache_clear()  # a worker that is forked later must make its own
    del _logs[:-1]
