"""LIBSVM: its shared library, its log, and the ways in which svmcv calls it."""
