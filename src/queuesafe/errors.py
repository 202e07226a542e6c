"""The one kind of failure that queuesafe expects."""


class CannotCheck(Exception):
    """Ends the run with exit status 2. The message names the cause and the next step."""
