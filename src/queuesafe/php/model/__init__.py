"""Files, declarations, shapes, types and values."""
