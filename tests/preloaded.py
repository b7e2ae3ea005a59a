"""The slow libraries, which the fork server loads once for all the processes that the tests start through it."""

import gc

import distributed  # noqa: F401
import sklearn.ensemble  # noqa: F401

import svmcv.cli.grid
import svmcv.cli.main  # noqa: F401
from svmcv.learners.solvers import load_fast_solver

load_fast_solver(lambda: None)
gc.freeze()
gc.set_threshold(200_000)
