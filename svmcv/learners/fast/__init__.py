"""The solver of --fast: LIBSVM's problem and stopping test, by a path that vector instructions can take.

Read it from the inside out:

    dual.py         the problem, its optimality conditions, and ways to start near its solution
    smo.py          solves one small block of rows
    working_set.py  chooses block after block until all rows pass the test
    kernel.py       gives the kernel values: from a stored matrix, or computed as they are needed (tiles.py)
    pair.py         one pair of classes, or a regression, in every fold
    solve.py        a whole lesson: all pairs, their votes, and LIBSVM's kind of model

Only `scope.py` can be imported without loading numba.
"""
