"""Kernel values: the products behind them, and the matrices that LIBSVM reads."""
