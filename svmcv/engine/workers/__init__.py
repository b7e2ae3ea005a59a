"""Where tasks run: a process, the local pool of them, and a Dask cluster."""
