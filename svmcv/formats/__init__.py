"""The files that svmcv reads and writes."""
