"""The few releases in which a class was stored otherwise than in the release after."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from queuesafe.git.history import steps
from queuesafe.history.writers import Writers
from queuesafe.php.model.source import encode

# What decides how any property is stored.
_HEADING = rb"\n(?:(?:\w+ )*class [^{]*|[ \t]++use [^;(]*)", rb"function __s(?:erialize|leep).*"


class Watch(NamedTuple):
    """A stored name, the files that decide its payloads, and the words in them that matter."""

    name: str
    paths: tuple[str, ...]
    # None where every edit matters.
    words: frozenset[str] | None


class Version(NamedTuple):
    watch: Watch
    # In the timeline: the last release that had it.
    position: int
    is_as_base: bool
    # Of the watched files, in their order. Empty where the release has no such file.
    blobs: tuple[str, ...]


def versions(writers: Writers, watches: Collection[Watch]) -> Iterator[Version]:
    """Newest first."""
    base, paths = writers.change.base, {path for watch in watches for path in watch.paths}
    commits = [base.revision, *(release.commit for release in writers.timeline.releases)]
    edits: dict[int, dict[str, str]] = {0: {}}
    edits |= {position - 1: step for position, step in steps(commits, sorted(paths))}
    state = {path: base.blobs.get(path, "") for path in paths}
    marks = _marks(writers, watches, [state, *edits.values()])

    def mark(watch: Watch) -> tuple[object, ...]:
        return tuple(marks.get((state[path], watch.words), state[path]) for path in watch.paths)

    at_base, seen = {watch: mark(watch) for watch in watches}, set()
    for position, step in edits.items():
        state |= step
        for watch in watches:
            if (watch, found := mark(watch)) not in seen:
                seen.add((watch, found))
                yield Version(
                    watch, position, found == at_base[watch], tuple(map(state.__getitem__, watch.paths))
                )


def _marks(
    writers: Writers, watches: Collection[Watch], states: list[dict[str, str]]
) -> dict[tuple[str, frozenset[str] | None], int]:
    """For each blob and set of words, a number that is the same where the lines that matter are."""
    asked: dict[str, set[frozenset[str]]] = {}
    for watch in watches:
        edited = [path for path in watch.paths if any(path in state for state in states[1:])]
        for blob in (state[path] for path in edited for state in states if state.get(path)):
            if watch.words is not None:
                asked.setdefault(blob, set()).add(watch.words)
    contents = writers.contents(list(asked)) if asked else iter(())
    marks: dict[tuple[str, frozenset[str] | None], int] = {}
    for blob, content in zip(asked, contents, strict=True):
        heading = [b"".join(found.split()) for pattern in _HEADING for found in re.findall(pattern, content)]
        lines = {word: [*_lines(content, word)] for word in frozenset().union(*asked[blob])}
        for words in asked[blob]:
            marks[blob, words] = hash((*heading, *(line for word in sorted(words) for line in lines[word])))
    return marks


def _lines(content: bytes, word: str) -> Iterator[bytes]:
    """Whatever declares, writes or passes a word. Reads store nothing."""
    for found in re.finditer(re.escape(encode(word)) + rb"\b(\s*(?:\[.*\])?\s*\?*=[^=][^;]*)?", content):
        is_fetched = content.endswith(b"->", 0, found.start())
        if found[1] or not is_fetched:
            start, end = content.rfind(b"\n", 0, found.start()), content.find(b"\n", found.start())
            yield b"".join(content[start + 1 : found.end() if is_fetched else end].split())
