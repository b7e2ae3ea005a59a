"""Whole-process benchmarks of svmcv beside its peers: `python -m tests.benchmarks --help`."""
