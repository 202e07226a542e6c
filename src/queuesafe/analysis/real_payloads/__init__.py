"""A real payload in place of what the source says is stored."""
