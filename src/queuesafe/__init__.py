"""Stops edits that break Laravel jobs already waiting in the queue."""
