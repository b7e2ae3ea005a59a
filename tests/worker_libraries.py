"""What a worker inherits from svmcv's own process, loaded once for all kept workers."""

import gc

import sklearn.ensemble  # noqa: F401

import svmcv.engine.workers.process  # noqa: F401
from svmcv.learners.solvers import load_fast_solver

load_fast_solver(lambda: None)
gc.freeze()
gc.set_threshold(20_000)
