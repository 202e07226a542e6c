"""What the worker reads and calls."""
