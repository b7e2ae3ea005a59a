"""Settings and splits in, predictions out, on every core and within the memory budget."""
