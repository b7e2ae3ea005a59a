"""Scores from predictions: the metrics, and the baselines and tests that put them in context."""
