"""Counts a job once, though it may move while its store is read, or have failed into two stores."""

import json
from collections.abc import Hashable
from typing import Any


class Sightings:
    def __init__(self) -> None:
        self._seen: dict[int, int] = {}

    def if_new(self, payload: str, reading: Hashable) -> Any:
        """The payload, decoded if it can be. One `reading` passes a job only once, so there a copy counts."""
        content: Any = payload
        try:
            # Laravel's Redis scripts write the JSON anew, with another `attempts`.
            content = json.loads(payload)
            job = hash((content["uuid"], content["data"]["command"]))
        except (ValueError, RecursionError, LookupError, TypeError):
            job = hash(payload)
        sighting = hash((payload, reading))
        if self._seen.setdefault(job, sighting) != sighting:
            return None
        return content if type(content) is dict else payload
