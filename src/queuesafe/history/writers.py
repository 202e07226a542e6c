"""The released revisions that were deployed within the retention window."""

import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Protocol

from queuesafe.change.programs import Program
from queuesafe.change.scope import Scope
from queuesafe.errors import CannotCheck
from queuesafe.git.history import (
    DAY,
    Unavailable,
    contents,
    day_of,
    first_parents,
    is_cut_at,
    is_shallow,
    require,
)
from queuesafe.git.releases import NOT_YET, Ref, Release, along, matching, releases
from queuesafe.git.revisions import lacking_history
from queuesafe.git.run import ask
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change, compare
from queuesafe.laravel.framework.revision import Revision
from queuesafe.settings import FILE, FOREVER

# How far before the window to look for a dispatch with a long delay, and for what has expired.
_LOOK_BACK_DAYS = 730
_ALWAYS_LOOKED_AT = 32
# Where nothing expires, so many releases are read one by one, and as many again of all the older ones.
_READ_OF_ALL_TIME = 5000


class Remote(Protocol):
    """Gets what a checkout lacks. Only the Action has one. A failure to fetch is a CannotCheck."""

    def has(self, pattern: str) -> bool: ...
    def fetch_releases(self, pattern: str) -> None: ...
    def deepen(self, tip: str, back_to: int) -> None: ...
    def fetch_blobs(self, blobs: Sequence[str]) -> None: ...


class Timeline(NamedTuple):
    # The writers, the last to be replaced first, and then a sample of the releases before the window.
    releases: list[Release]
    # How many of them are writers.
    writers: int
    # The day on which the known history begins.
    begins: int
    # Whether this clone may lack some of the writers.
    is_cut: bool


class Writers:
    """Reads history only when asked. `days` is the retention."""

    def __init__(self, change: Change, program: Program, days: int, remote: Remote | None) -> None:
        self.change, self.days, self.remote = change, days, remote
        self.released = program.base.settings.released
        self._program, self.search = program, program.base.codebase.library.search
        self._opened = {change.base.revision: program.base}
        self._matches: dict[str, list[Ref]] = {}

    @cached_property
    def today(self) -> int:
        """The new code's date."""
        head = self.change.head.revision
        return (None if head in (INDEX, WORK_TREE) else day_of(head)) or int(time.time()) // DAY

    @property
    def start(self) -> int:
        """What was replaced on this day or before has no job left."""
        return self.today - self.days

    @property
    def spans_window(self) -> bool:
        return self.days != FOREVER and not self.timeline.is_cut and self.timeline.begins <= self.start

    @cached_property
    def newest(self) -> str:
        """One release that is deployed today, which needs no history."""
        return self._refs[0][-1].commit if self.released else self.change.base.revision

    @cached_property
    def timeline(self) -> Timeline:
        back_to, base = self.start - _LOOK_BACK_DAYS, self.change.base.revision
        if self.released:
            branches = [ref.commit for refs in self._refs for ref in refs if ref.is_branch]
        else:
            branches = [base]
        for tip in branches if self.remote else ():
            self._deepen(tip, back_to)
        if self.released:
            lines = [line for refs in self._refs for line in releases(refs, back_to)]
        else:
            lines = [along(first_parents(base, back_to)) or [Release(base, self.today, NOT_YET)]]
        found = sorted(chain(*lines), key=lambda release: (-release.replaced, -release.day))
        found = _each_once(found) if len(lines) > 1 else found
        found = _thinned(found) if self.days == FOREVER else found
        writers = sum(release.replaced > self.start for release in found)
        begins = min(release.day for release in found)
        young = [line[-1].commit for line in lines if line[-1].day > self.start]
        is_cut = bool(young) and self.is_shallow and self._lacks_writers(young, bool(branches), begins)
        return Timeline(found[:writers] + _sample(found[writers:]), writers, begins, is_cut)

    @property
    def is_shallow(self) -> bool:
        return is_shallow()

    def at(self, position: int) -> Revision:
        """Opens a release of the timeline, once."""
        commit = self.timeline.releases[position].commit
        if commit not in self._opened:
            snapshot, base = compare(commit, commit).base, self.change.base.blobs
            is_code = Scope(self.change, self._program.base.settings).is_code
            # The search is shared with the base, and must not take in a file that a partial clone lacks.
            blobs = [
                blob for path, blob in snapshot.blobs.items() if base.get(path) != blob and is_code(path)
            ]
            if self.remote:
                self.remote.fetch_blobs(blobs)
            require(blobs)
            self._opened[commit] = self._program.at(snapshot)
        return self._opened[commit]

    def check_patterns(self) -> None:
        for pattern in self.released:
            if not self._matching(pattern) and not (self.remote and self.remote.has(pattern)):
                raise _no_match(pattern)

    def contents(self, blobs: Sequence[str]) -> Generator[bytes, None, None]:
        if self.remote:
            self.remote.fetch_blobs(blobs)
        return contents(blobs)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around the use of older revisions, for which a partial clone would otherwise go to its remote."""
        before = os.environ.get("GIT_ALLOW_PROTOCOL")
        if not self.remote:
            os.environ["GIT_ALLOW_PROTOCOL"] = "none"
        try:
            yield
        except CannotCheck as error:
            raise Unavailable from error
        finally:
            os.environ.pop("GIT_ALLOW_PROTOCOL", None)
            os.environ.update({} if before is None else {"GIT_ALLOW_PROTOCOL": before})

    @cached_property
    def _refs(self) -> list[list[Ref]]:
        """For each pattern. Two patterns may be two deployments, so one never replaces the other's."""
        found = []
        for pattern in self.released:
            if self.remote:
                self.remote.fetch_releases(pattern)
                self._matches.pop(pattern, None)
            if not (refs := self._matching(pattern)):
                raise _no_match(pattern)
            found.append(self._before_the_change(refs))
        return found

    def _matching(self, pattern: str) -> list[Ref]:
        if pattern not in self._matches:
            self._matches[pattern] = matching(pattern)
        return self._matches[pattern]

    def _before_the_change(self, refs: list[Ref]) -> list[Ref]:
        """A release that already holds the change, as after a push, counts only as far as the base."""
        base, head = self.change.base.revision, self.change.head.revision
        recent = [ref for ref in refs if ref.seconds // DAY >= self.today]
        if not recent or head in (INDEX, WORK_TREE, base):
            return refs
        later = [ref for ref in recent if ask("merge-base", "--is-ancestor", head, ref.commit) is not None]
        at_base = [r._replace(commit=base, seconds=(day_of(base) or 0) * DAY) for r in later if r.is_branch]
        return [ref for ref in refs if ref not in later] + at_base[:1] or refs[:1]

    def _deepen(self, tip: str, back_to: int) -> None:
        assert self.remote
        try:
            self.remote.deepen(tip, back_to)
        except CannotCheck:
            return  # The timeline then says that it is cut.

    def _lacks_writers(self, oldest: list[str], are_branches: bool, begins: int) -> bool:
        if are_branches:
            return any(map(is_cut_at, oldest))
        return begins > self.start and not self.remote  # A shallow clone has only some of the tags.


def _each_once(found: list[Release]) -> list[Release]:
    first: dict[str, Release] = {}
    for release in found:
        first.setdefault(release.commit, release)
    return list(first.values())


def _thinned(found: list[Release]) -> list[Release]:
    older = found[_READ_OF_ALL_TIME:]
    return found[:_READ_OF_ALL_TIME] + older[:: -(len(older) // _READ_OF_ALL_TIME + 1)][::-1]


def _sample(older: list[Release]) -> list[Release]:
    """The newest, and then at twice the distance each time, up to the oldest."""
    far = (_ALWAYS_LOOKED_AT << power for power in range(len(older).bit_length()))
    positions = {*range(_ALWAYS_LOOKED_AT), *far, len(older) - 1}
    return [older[position] for position in sorted(positions) if 0 <= position < len(older)]


def _no_match(pattern: str) -> CannotCheck:
    return lacking_history(
        f"no tag or branch matches `{pattern}`, of `released` in {FILE}",
        "run `git fetch --tags`, or correct the setting",
    )


def date(day: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(day * DAY))
