"""One thing that an export or a store holds."""

from typing import Any, NamedTuple


class Place(NamedTuple):
    """Where a live store has it."""

    store: str
    # Laravel's name for the queue driver.
    driver: str
    # The table, `horizon`, or nothing for a Redis queue.
    table: str
    queue: str
    # waiting, delayed, reserved, failed or batch.
    state: str

    @property
    def is_queued(self) -> bool:
        return self.state not in ("failed", "batch")


class Record(NamedTuple):
    """A payload's text or decoded JSON, a table's row, or why there is none."""

    content: Any
    # Where to find it, as `line 7`, should it have no id.
    unit: str
    number: int
    id: str | None = None
    place: Place | None = None
    # The `created_at` of a live store's row.
    queued_at: Any = None
