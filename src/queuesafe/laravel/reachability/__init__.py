"""What is queued, and what it holds."""
