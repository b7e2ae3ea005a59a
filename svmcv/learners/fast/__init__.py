"""The solver of --fast: LIBSVM's problem and stopping test, by a path that vector instructions can take.

Read it from the inside out:

    dual.py         the problem
    smo.py          the stopping test, and the solving of one small block of rows
    working_set.py  block after block, until all rows pass the test
    kernel.py       kernel values, computed (points.py, tiles.py) or stored (store.py decides)
    pair.py         one pair of classes, or a regression, in every fold (folds.py), each from a warm start
    ladder.py       all pairs, for one C after another
    results.py      from the pairs' solutions to predictions, and to LIBSVM's kind of model

Only `scope.py` can be imported without loading numba.
"""
