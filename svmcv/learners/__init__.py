"""What a worker calls to learn from training rows and predict test rows."""
