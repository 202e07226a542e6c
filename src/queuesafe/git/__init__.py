"""Commits, the index and the work tree as one kind of snapshot."""
