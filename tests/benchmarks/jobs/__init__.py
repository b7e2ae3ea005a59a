"""One job a module: a docstring (the caption), `SETS`, and `run(bench, table, sets)`."""
