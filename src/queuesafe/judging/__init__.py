"""One class on its way from the revision that wrote it to the one that reads it, and what rules share."""
