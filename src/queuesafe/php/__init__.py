"""PHP source as declarations, values, types, reads and writes. Knows no Laravel."""
