"""Scoring a procedure on rows that it has not seen, and how sure that score is."""
