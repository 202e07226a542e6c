"""One thing that an export or a store holds."""

import time
from base64 import b64decode
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from queuesafe.php.model.source import decode

STATES = ("waiting", "delayed", "reserved", "failed", "batch")
HORIZON = "horizon"


class Table(NamedTuple):
    """A table, or the part of a Redis that stands for one."""

    # Empty for an export.
    store: str
    # Laravel's name for the queue driver.
    driver: str
    # The table's name, HORIZON, or nothing for Redis's queues.
    table: str
    # Which of Laravel's tables it is like: jobs, failed_jobs or job_batches.
    holds: str


class QueuePlace(NamedTuple):
    source: Table
    queue: str
    # One of STATES.
    state: str

    @property
    def is_queued(self) -> bool:
        return self.source.holds == "jobs"


class Record(NamedTuple):
    """A payload's text or decoded JSON, a table's row, or why there is none."""

    content: Any
    # Where to find it, as `line 7`, should it have no id.
    unit: str
    number: int
    id: str | None = None
    place: QueuePlace | None = None
    # When it was queued, and when a delayed job is due, in seconds. 0 where that is not known.
    queued_at: float = 0
    due_at: float = 0
    # What differs between two sightings of a job that has moved, and not between two copies of a job.
    reading: Hashable = None
    # What the app's own encrypter made of the job: empty if nothing, and None if no app was asked.
    decrypted: bytes | None = None


def row_record(
    source: Table, row: Mapping[str, Any], unit: str = "job", number: int = 0, decrypted: bytes | None = None
) -> Record:
    """From a row with the columns of Laravel's tables. A failed job gets the id that `queue:retry` takes."""
    content, id_, due_at = row["payload"], row.get("id"), 0.0
    content = decode(content) if type(content) is bytes else content
    if source.holds == "job_batches":
        state, content = "batch", _without_base64(content or "")
    elif source.holds == "failed_jobs":
        state, id_ = "failed", row.get("uuid") or id_
    elif _seconds(row.get("reserved_at")):
        state = "reserved"
    elif (available_at := _seconds(row.get("available_at"))) > time.time():
        state, due_at = "delayed", available_at
    else:
        state = "waiting"
    place = QueuePlace(source, _text(row.get("queue")), state)
    reading = place, row.get("attempts"), row.get("reading")
    queued_at = _seconds(row.get("created_at"))
    return Record(content, unit, number, _text(id_), place, queued_at, due_at, reading, decrypted)


def _seconds(value: Any) -> float:
    """An export spells null in many ways."""
    try:
        return float(value or 0)
    except (ValueError, TypeError):
        return 0


def _without_base64(options: str) -> str:
    """PostgreSQL cannot store NUL bytes, so Laravel encodes the options there."""
    with suppress(ValueError):
        return decode(b64decode(options, validate=True)) or "a:0:{}"
    return options


def _text(value: Any) -> str:
    return decode(value) if isinstance(value, bytes) else "" if value is None else str(value)
