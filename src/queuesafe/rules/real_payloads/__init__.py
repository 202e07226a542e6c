"""Runs the rules over a real payload, from a queue or a fixture."""
