"""What the revisions of one change share: the search, the files that are the same in both, and facts."""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar, cast

from queuesafe.git.search import Search
from queuesafe.git.snapshot import Snapshot
from queuesafe.php.declarations import Class, read_classes
from queuesafe.php.parser import METER
from queuesafe.php.source import Source

# A smaller file is parsed whole.
LAZY_FROM_BYTES = 1200
# A tree takes about 130 bytes a node. At this many the trees are let go, bar so many of outlines.
MOST_NODES = 500_000
OUTLINE_NODES = 260_000
# What is worked out about a file takes about as much room as this.
_NODES_PER_FILE = 100
_ANNEX_SHARE = 0.3
Answer = TypeVar("Answer")
Key = tuple[str, str]


class File(NamedTuple):
    source: Source
    classes: list[Class]


class _Outlines:
    """The files that were last asked for, without the bodies of their functions."""

    def __init__(self) -> None:
        self._sources: dict[Key, Source] = {}
        self.nodes, self.most = 0, OUTLINE_NODES

    def get(self, key: Key, parse: Callable[[], Source]) -> Source:
        source = self._sources.pop(key, None)
        if source is None:
            source = parse()
            self.nodes += source.root.descendant_count
        self._sources[key] = source
        while self.nodes > self.most:
            self.nodes -= self._sources.pop(next(iter(self._sources))).root.descendant_count
        return source.without_bodies()


class Library:
    def __init__(self, search: Search, stub: Callable[[str], Class | None], exhaustive: bool) -> None:
        self.search = search
        self.stub = stub
        # Turns off every shortcut, to show that none changes a verdict.
        self.exhaustive = exhaustive
        self.parsed: dict[Key, File] = {}
        # Answers that hold no syntax tree, and so outlive the trees.
        self.facts: dict[Hashable, object] = {}
        self._outlines = _Outlines()
        self._most, self._share, self._taken_before = MOST_NODES, 1.0, self._taken
        # How each user forgets what it has worked out from the trees.
        self.users: list[Callable[[], None]] = []

    def file(self, path: str, snapshot: Snapshot) -> File:
        def parse() -> Source:
            content = self.search.read(path, snapshot)
            return Source(path, content, lazy=len(content) >= LAZY_FROM_BYTES and not self.exhaustive)

        key = path, snapshot.blobs[path]
        if key not in self.parsed:
            source = self._outlines.get(key, parse)
            self.parsed[key] = File(source, read_classes(source))
        return self.parsed[key]

    @property
    def is_full(self) -> bool:
        return self._taken - self._taken_before > (self._most - self._outlines.nodes) * self._share

    def make_room(self) -> None:
        """Whoever calls this must hold no class, shape or node, and nor may its callers."""
        if self.is_full:
            self.empty()

    def empty(self) -> None:
        for forget in self.users:
            forget()
        for key in list(self.parsed):
            self.let_go(key)
        self._taken_before = self._taken

    def let_go(self, key: Key) -> None:
        """Frees a file's bodies now, without waiting for the garbage collector."""
        source, classes = self.parsed.pop(key)
        source.release()
        for declared in classes:
            declared.release()

    def annex(self) -> "Library":
        """A smaller one with the same outlines and facts, which can be emptied while this one is in use."""
        library = Library(self.search, self.stub, self.exhaustive)
        library.facts, library._outlines, library._share = self.facts, self._outlines, _ANNEX_SHARE
        library._most, library._taken_before = self._most, library._taken
        return library

    def share_with_fork(self) -> None:
        """Each of the two processes then keeps fewer trees, so that together they take little more room."""
        self._most, self._outlines.most = self._most // 2, self._outlines.most * 3 // 5
        self.search.build_index()

    def fact(self, key: Hashable, work_out: Callable[[], Answer]) -> Answer:
        if key not in self.facts:
            self.facts[key] = work_out()
        return cast("Answer", self.facts[key])

    @property
    def _taken(self) -> int:
        return METER.nodes - self._outlines.nodes + len(self.parsed) * _NODES_PER_FILE
