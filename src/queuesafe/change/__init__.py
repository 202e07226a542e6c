"""Both sides of a change, and the classes that it edits."""
