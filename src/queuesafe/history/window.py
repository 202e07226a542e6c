"""The releases that may have been deployed within `retention`, and a look at those before."""

import os
import time
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Protocol

from queuesafe.change.programs import Program
from queuesafe.errors import CannotCheck
from queuesafe.git import history
from queuesafe.git.history import DAY, OLD_IN_A_ROW, Release
from queuesafe.git.objects import promisor
from queuesafe.git.releases import Ref, fetches_every_ref, holding, matching, releases, versions
from queuesafe.git.revisions import is_shallow, lacking_history
from queuesafe.git.run import GitFailed
from queuesafe.git.snapshot import INDEX, WORK_TREE
from queuesafe.laravel.framework.versions import in_package
from queuesafe.settings import DEFAULT_RETENTION, FILE, FOREVER

# How far before the window to look for a job with a long delay.
_LOOK_BACK_DAYS, _LOOK_BACK_RELEASES = 365, 100
# In more releases than these before the window, only the files that are known to matter are read.
_FEW_RELEASES = 300
# Where nothing expires, so many releases are read one by one, and the older ones as if before the window.
_READ_OF_ALL_TIME = 5000


class Remote(Protocol):
    """Gets what a checkout lacks. Only the Action has one. A failure to fetch is a CannotCheck."""

    def has(self, pattern: str) -> bool: ...
    def fetch_releases(self, pattern: str) -> None: ...
    def deepen(self, tip: str, back_to: int) -> None: ...
    def fetch_blobs(self, blobs: Sequence[str]) -> None: ...


class Window:
    """For one program. Git is asked only for what is used."""

    def __init__(self, program: Program, remote: Remote | None = None) -> None:
        self.change, self.program, self.remote = program.change, program, remote
        self.released = program.base.settings.released
        # Whether this clone lacks some of the releases, or their files.
        self.is_cut = False
        # For the report: why an edit is free, and what to fetch.
        self.notes: list[str] = []

    @staticmethod
    def of(program: Program, remote: Remote | None = None) -> "Window":
        """One for a whole check, so that a rule uses the history that the check has read and may fetch."""
        return program.base.codebase.library.fact((Window, program.base), lambda: Window(program, remote))

    @cached_property
    def days(self) -> int:
        chosen = self.program.base.settings.retention
        if chosen is not None:
            return chosen
        return FOREVER if in_package(self.program.base, (*self.program.paths, "")[0]) else DEFAULT_RETENTION

    @cached_property
    def today(self) -> int:
        """The new code's date. Its author chooses that, so it is never later than the clock's."""
        head, now = self.change.head.revision, int(time.time()) // DAY
        return min(now, (None if head in (INDEX, WORK_TREE) else history.day_of(head)) or now)

    @property
    def start(self) -> int:
        """What was replaced on this day or before has no job left."""
        return self.today - self.days

    @cached_property
    def writers(self) -> list[Release]:
        """The releases of the window, the last to be replaced first."""
        most = _READ_OF_ALL_TIME if self.days == FOREVER else None
        found = [
            each for each in self._releases(self.start, OLD_IN_A_ROW, most) if each.replaced > self.start
        ]
        tags = {ref.commit for refs in self._refs for ref in refs if not ref.is_branch}
        firsts = (each.commit for each in found if each.is_first and each.day > self.start)
        self.is_cut |= self._lacks_refs() or any(history.is_cut_at(c) for c in firsts if c not in tags)
        return found[:most]

    @property
    def is_whole(self) -> bool:
        """Whether history reaches back to the window's start. A project may be older than its repository."""
        is_young = any(each.is_first and each.day > self.start for each in self.writers)
        return bool(self.writers) and not (is_young or self.is_cut or self.days == FOREVER)

    @cached_property
    def earlier(self) -> list[Release]:
        """The releases before the writers, in which a job with a long delay may have been queued."""
        asked = {each.commit for each in self.writers}
        found = [e for e in self._releases(self._horizon, _LOOK_BACK_RELEASES) if e.commit not in asked]
        return found[: sum(each.replaced > self._horizon for each in found) + _LOOK_BACK_RELEASES]

    def oldest(self, paths: Collection[str]) -> list[Release]:
        """All before those. Of a branch, only the commits that changed one of these files."""
        self._deepen(back_to=0)
        self.is_cut |= is_shallow() and any(map(history.lacks_its_start, self._tips))
        asked, horizon = {each.commit for each in (*self.writers, *self.earlier)}, self._horizon
        found = (each for refs in self._refs for each in versions(refs, paths) if each.day <= horizon)
        left = (each for each in found if each.commit not in asked)
        return _newest_first(each._replace(replaced=min(each.replaced, horizon)) for each in left)

    @cached_property
    def _horizon(self) -> int:
        return max(self.start, min(each.day for each in self.writers)) - _LOOK_BACK_DAYS

    @property
    def was_busy(self) -> bool:
        return len(self.earlier) > _FEW_RELEASES

    def check_patterns(self) -> None:
        for pattern in self.released:
            if not matching(pattern) and not (self.remote and self.remote.has(pattern)):
                raise lacking_history(
                    f"no tag or branch matches `{pattern}`, of `released` in {FILE}",
                    "run `git fetch --tags`, or correct the setting",
                )

    def contents(self, blobs: Sequence[str]) -> Generator[bytes, None, None]:
        if self.remote:
            self.remote.fetch_blobs(blobs)
        return history.contents(blobs)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around the use of older revisions. What a partial clone lacks cuts the window, unfetched."""
        before = os.environ.get("GIT_ALLOW_PROTOCOL")
        if not self.remote:
            os.environ["GIT_ALLOW_PROTOCOL"] = "none"
        try:
            yield
        except CannotCheck as error:
            is_unfetched = self.remote and not isinstance(error, GitFailed)
            if not (is_unfetched or promisor()):
                raise
            self.is_cut = True
        finally:
            os.environ.pop("GIT_ALLOW_PROTOCOL", None)
            os.environ.update({} if before is None else {"GIT_ALLOW_PROTOCOL": before})

    def how_to_fetch(self) -> str:
        if self.remote:
            return "History could not be fetched, so nothing expires; give the job `contents: read`."
        if is_shallow():
            command = "git fetch --unshallow --tags"
        else:
            command = "git fetch --refetch --no-filter" if promisor() else "git fetch --tags"
        return f"This clone lacks part of the history, so nothing expires; run `{command}`."

    def _releases(self, back_to: int, beyond: int, most: int | None = None) -> list[Release]:
        self._deepen(back_to)
        return _newest_first(each for refs in self._refs for each in releases(refs, back_to, beyond, most))

    @property
    def _tips(self) -> list[str]:
        return [ref.commit for refs in self._refs for ref in refs if ref.is_branch]

    def _deepen(self, back_to: int) -> None:
        for tip in self._tips if self.remote else ():
            with suppress(CannotCheck):  # The history then ends early, which shows.
                assert self.remote
                self.remote.deepen(tip, back_to)

    @cached_property
    def _refs(self) -> list[list[Ref]]:
        """For each pattern. Two patterns may be two deployments, so one never replaces the other's."""
        base = self.change.base.revision
        day = history.day_of(base)
        at_base = [] if day is None else [Ref("", base, day * DAY, is_branch=True)]
        return [self._before_the_change(pattern, at_base) for pattern in self.released] or [at_base]

    def _before_the_change(self, pattern: str, at_base: list[Ref]) -> list[Ref]:
        """A release that already holds the change, as after a push, counts only as far as the base."""
        if self.remote:
            self.remote.fetch_releases(pattern)
        refs, head = matching(pattern), self.change.head.revision
        is_new = head in (INDEX, WORK_TREE, self.change.base.revision) or not at_base
        if is_new or all(ref.seconds // DAY < self.today for ref in refs):
            return refs
        later = holding(pattern, head)
        pushed = [at_base[0]._replace(name=r.name) for r in refs if r.is_branch and r.commit in later]
        return [ref for ref in refs if ref.commit not in later] + pushed[:1] or refs[:1]

    def _lacks_refs(self) -> bool:
        """A clone of one branch, or of its last commits, gets only the tags that lie on those."""
        names_many = any(
            "*" in pattern or not all(ref.is_branch for ref in refs)
            for pattern, refs in zip(self.released, self._refs, strict=False)
        )
        return names_many and not self.remote and (is_shallow() or not fetches_every_ref())


def _newest_first(found: Iterable[Release]) -> list[Release]:
    last: dict[str, Release] = {}
    for release in sorted(found, key=lambda each: (-each.replaced, -each.day)):
        last.setdefault(release.commit, release)
    return list(last.values())


def date(day: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(day * DAY))
