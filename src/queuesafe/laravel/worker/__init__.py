"""What the worker reads, and which workers exist."""
