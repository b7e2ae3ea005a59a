"""A final model: trained on all rows, applied to new ones, and scored on a test file."""
