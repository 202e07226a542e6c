"""The main loop, from a change to its findings."""
