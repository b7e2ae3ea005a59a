"""Result records as tables, JSON, CSV, progress bars and plots."""
