"""Counts a job once, though it may move while its store is read, or have failed into two stores."""

import json
from collections.abc import Iterable, Iterator

from queuesafe.payloads.record import Record


def once_each(records: Iterable[Record]) -> Iterator[Record]:
    """Also decodes the JSON. A job that is both queued and failed counts twice: a retry runs it again."""
    seen: dict[int, int] = {}
    for record in records:
        assert record.place
        payload = content = record.content
        try:
            # Laravel's Redis scripts write the JSON anew, with another `attempts`.
            content = json.loads(payload)
            job = hash((record.place.is_queued, content["uuid"], content["data"]["command"]))
        except (ValueError, RecursionError, LookupError, TypeError):
            job = hash((record.place.is_queued, str(payload)))
        sighting = hash((str(payload), record.reading))
        if seen.setdefault(job, sighting) == sighting:
            yield Record(content, *record[1:]) if type(content) is dict else record
