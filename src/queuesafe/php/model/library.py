"""What the revisions of one change share: the search, the files that are the same in both, and facts."""

import gc
from collections.abc import Callable, Hashable
from typing import NamedTuple

from queuesafe.git.snapshot import Snapshot
from queuesafe.php.index.search import Search, Stock
from queuesafe.php.model.declarations import Class, read_classes
from queuesafe.php.model.source import Fact, Source, once

# A smaller file is parsed whole.
LAZY_FROM_BYTES = 1200
# So much PHP may stay parsed that no revision in use has. Its trees take some 50 MB.
_SPARE_BYTES = 600_000
Key = tuple[str, str]


class File(NamedTuple):
    source: Source
    classes: list[Class]


class Shared:
    """What follows from a file's content alone, and so carries over from one check to the next."""

    def __init__(self, parsed: dict[Key, File] | None = None, stock: Stock | None = None) -> None:
        self.parsed = parsed or {}
        self.facts: dict[Hashable, object] = {}
        self.stock = stock


class Library:
    def __init__(
        self, search: Search, stub: Callable[[str], Class | None], exhaustive: bool, shared: Shared
    ) -> None:
        self.search = search
        self.stub = stub
        # Turns off every shortcut, to show that none changes a verdict.
        self.exhaustive = exhaustive
        self.parsed, self._file_facts = shared.parsed, shared.facts
        self._facts: dict[Hashable, object] = {}

    def file(self, path: str, snapshot: Snapshot) -> File:
        key = path, snapshot.blobs[path]
        if key not in self.parsed:
            content = self.search.read(path, snapshot)
            source = Source(path, content, lazy=len(content) >= LAZY_FROM_BYTES and not self.exhaustive)
            self.parsed[key] = File(source, read_classes(source))
        return self.parsed[key]

    def forget_all_but(self, *snapshots: Snapshot) -> None:
        """Lets go of the files that none of these has, once there are many."""
        others = [key for key in self.parsed if all(each.blobs.get(key[0]) != key[1] for each in snapshots)]
        if sum(len(self.parsed[key].source.content) for key in others) > _SPARE_BYTES:
            for key in others:
                del self.parsed[key]
            gc.collect()

    def fact_about(self, file: Key, question: Hashable, work_out: Callable[[], Fact]) -> Fact:
        return once(self._file_facts, (question, file), work_out)

    def fact(self, key: Hashable, work_out: Callable[[], Fact]) -> Fact:
        return once(self._facts, key, work_out)
