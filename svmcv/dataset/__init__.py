"""Rows and labels: reading, writing, scaling and splitting them."""
