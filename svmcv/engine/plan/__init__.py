"""Pure functions that decide how the work is done: the engine, the use of memory, and the order of tasks."""
