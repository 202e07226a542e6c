"""Reads each version of each file that may name a class or a queue, once, from the newest release back."""

import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import chain
from typing import NamedTuple

from queuesafe import limits
from queuesafe.change.scope import Scope
from queuesafe.git.history import steps
from queuesafe.history.writers import Writers
from queuesafe.settings import Settings

_READ = (".php", ".yaml", ".yml", ".ini", ".toml", ".conf", ".sh", ".env", ".env.example")
_DATA = (".json", ".xml", ".csv")
_GENERATED = ("rector.", "phpstan", "psalm")
_FILES_AT_ONCE = 2000


class OldFile(NamedTuple):
    # In the timeline: the last release that has this version.
    position: int
    path: str
    # None where that release has no such file, though the next one has.
    content: bytes | None


def old_files(writers: Writers, first: int = 0) -> Iterator[OldFile]:
    """All those of the release at a position, and then what each older one has instead."""
    search = writers.search
    for batch in _batches(writers, first):
        missing = [blob for _, path, blob in batch if blob and not search.has(path, blob)]
        with closing(writers.contents(missing)) as contents:
            for position, path, blob in batch:
                is_at_hand = search.has(path, blob)
                content = search.content(path, blob) if is_at_hand else next(contents) if blob else None
                if is_at_hand and len(content or b"") > limits.FILE_BYTES:
                    [content] = writers.contents([blob])
                yield OldFile(position, path, content)


def departures(writers: Writers, marks: Callable[[OldFile, bytes], Iterable[Hashable]]) -> Iterator[int]:
    """The position of each release in which a file has a mark that no newer version of it has.

    `marks` is given the file and its text in lower case.
    """
    seen: set[tuple[str, Hashable]] = set()
    last = 0
    for file in old_files(writers):
        fresh = (
            {(file.path, mark) for mark in marks(file, file.content.lower())} - seen if file.content else None
        )
        if fresh:
            seen |= fresh
            if file.position > last:
                yield (last := file.position)


def _batches(writers: Writers, first: int) -> Iterator[list[tuple[int, str, str]]]:
    base, is_read = writers.change.base, _chooser(Scope(writers.change, Settings()))
    commits = [release.commit for release in writers.timeline.releases[first:]]
    newest = base.blobs | dict(steps([base.revision, commits[0]])).get(1, {})
    seen: set[tuple[str, str]] = set()
    batch: list[tuple[int, str, str]] = []
    with closing(steps(commits)) as older:
        for offset, files in chain([(0, newest)], older):
            fresh = [file for file in files.items() if is_read(file[0]) and not (file[1] and file in seen)]
            seen.update(fresh)
            # Deletions go first, since they may end a search before the rest is read.
            batch += [(first + offset, *file) for file in sorted(fresh, key=lambda file: bool(file[1]))]
            if len(batch) >= _FILES_AT_ONCE:
                yield batch
                batch = []
    yield batch


def _chooser(scope: Scope) -> Callable[[str], bool]:
    """Code, views, settings and seed data; not tests, documents, translations or what tools generate."""

    @cache
    def endings(folder: str) -> tuple[str, ...]:
        names = set(folder.split("/"))
        if not scope.is_code(posixpath.join(folder, "a.php")) or (
            "lang" in names and not names & {"app", "src"}
        ):
            return ()
        return _READ + _DATA if names & {"config", "database"} else _READ

    def is_read(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name.endswith(endings(folder)) and not name.startswith(_GENERATED) and scope.is_own(path)

    return is_read
