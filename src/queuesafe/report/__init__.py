"""A verdict as text: one module a format."""
