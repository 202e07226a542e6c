"""Runs the rules over a real payload, from a queue or a fixture, in place of what the source stores."""
