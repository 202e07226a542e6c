"""A change, the revisions that wrote what may be waiting, and its restorations."""
