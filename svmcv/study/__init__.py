"""What the commands compute: scores, searches, comparisons, final models and notes."""
