"""Reads the stores themselves, and writes nothing to them. Its libraries are the extra `live`."""
