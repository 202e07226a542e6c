"""Whose payloads may be waiting: the base, and the releases before it for a while."""
