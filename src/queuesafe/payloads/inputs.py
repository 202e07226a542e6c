"""What the command line names: the deployed app, exports and URLs."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import TextIO

from queuesafe.errors import CannotCheck
from queuesafe.payloads.exports import records
from queuesafe.payloads.live.address import parse
from queuesafe.payloads.live.deployed_app import DeployedApp
from queuesafe.payloads.live.stores import stored_records
from queuesafe.payloads.record import Record


class Inputs:
    """One reading of them all."""

    def __init__(self, via: str | None, files: list[str], urls: list[str], allow_empty: bool) -> None:
        if not (via or files or urls):
            raise CannotCheck("name what to read: `--via COMMAND`, `--from URL`, or an exported file.")
        if any("://" in name for name in files):
            raise CannotCheck("a URL goes after --from.")
        self._addresses, self._allow_empty = [*dict.fromkeys(map(parse, urls))], allow_empty
        with ExitStack() as stack:
            self._streams = {name: stack.enter_context(_open(name)) for name in dict.fromkeys(files)}
            self.deployed = stack.enter_context(closing(DeployedApp(via))) if via else None
            self.app = self.deployed.app if self.deployed else None
            self.close = stack.pop_all().close

    @property
    def stores(self) -> list[str]:
        """The labels of the live stores, once they are read."""
        named = (address.label for address in self._addresses)
        return [*dict.fromkeys([*(self.deployed.stores if self.deployed else ()), *named])]

    def records(self, notes: list[str]) -> Iterator[tuple[str, Record]]:
        """Each with what goes before its id, to tell where it is from."""
        has_several = len(self._streams) + len(self._addresses) + bool(self.deployed) > 1
        for name, stream in self._streams.items():
            for record in records(stream, "standard input" if name == "-" else name, self._allow_empty):
                yield f"{name}:" if has_several else "", record
        asked = self.deployed.records() if self.deployed else ()
        for record in _once_each(chain(asked, stored_records(self._addresses, notes, self._allow_empty))):
            table = record.place and record.place.source.table
            yield f"{table}:" if table else "", record


def _open(name: str) -> TextIO:
    if name == "-" and sys.stdin.isatty():
        raise CannotCheck("`-` stands for standard input; pipe an export into the command, or name a file.")
    file = sys.stdin.fileno() if name == "-" else name
    return open(file, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=name != "-")


def _once_each(records: Iterable[Record]) -> Iterator[Record]:
    """A job may move while its store is read, or have failed into two stores. This also decodes the JSON.

    One that is both queued and failed counts twice: a retry runs it again.
    """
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
