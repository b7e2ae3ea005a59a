"""The dataset, with the names of its columns and classes, and its partitions into training and test rows."""
