"""Judges each past commit of a branch as the gate would have, in one process."""

import gc
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from typing import NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.gate.verdict import Verdict
from queuesafe.git.revisions import first_parent
from queuesafe.git.run import git
from queuesafe.git.snapshot import compare
from queuesafe.php.index.search import Stock
from queuesafe.php.model.library import Shared
from queuesafe.review import review_under
from queuesafe.settings import Settings

# What may stay allocated between two commits: about 100 MB. The parser's nodes count too.
_MOST_BLOCKS = 600_000


class Commit(NamedTuple):
    id: str
    parent: str
    # The committer's date, as `2027-01-31`.
    date: str
    subject: str


class Replayed(NamedTuple):
    commit: Commit
    php_files: int
    seconds: float
    verdict: Verdict | None
    # Why there is no verdict.
    error: str | None = None


def timestamp(since: str) -> int:
    """git takes any text for a date, and most of it for now. So only clear forms are let through."""
    if re.fullmatch(r"(?i)[0-9]{1,4}[ .]?(?:hour|day|week|month|year)s?(?:[ .]ago)?", since.strip()):
        return int(git("rev-parse", f"--since={since}").partition("=")[2])
    with suppress(ValueError, OverflowError):
        return int(datetime.fromisoformat(since.strip()).timestamp())
    raise CannotCheck(f'--since takes a date such as 2026-09-01 or a span such as "3 months", not `{since}`.')


def commits_since(seconds: int, tip: str) -> list[Commit]:
    """Along first parents, oldest first. The very first commit is left out: nothing was queued before it."""
    # git's own --since would stop at the first commit that has a wrong clock.
    listing = git("rev-list", "--first-parent", "--reverse", "--format=%P%x00%ct%x00%cs%x00%s", tip, "--")
    lines, commits = listing.split("\n"), []
    for header, line in zip(lines[::2], lines[1::2], strict=False):
        name, (parents, made, date, subject) = header.removeprefix("commit "), line.split("\0", 3)
        if int(made or 0) < seconds:
            continue
        if parents:
            commits.append(Commit(name, parents.split()[0], date, subject))
        else:
            first_parent(name)  # Refuses the edge of a shallow clone, which only looks like the first commit.
    return commits


def replay(commits: Iterable[Commit], settings: Settings) -> Iterator[Replayed]:
    with closing(Stock()) as stock:
        shared = Shared(stock=stock)
        for commit in commits:
            yield _replayed(commit, settings, shared)
            _make_room(shared)


def _make_room(shared: Shared) -> None:
    # A check leaves cycles behind. Most are in the youngest generation, which is quick to search.
    gc.collect(0)
    # Trees go first: for their size, they are the cheaper to make again.
    for kept in (shared.parsed, shared.facts):
        if sys.getallocatedblocks() > _MOST_BLOCKS:
            kept.clear()
            gc.collect()


def _replayed(commit: Commit, settings: Settings, shared: Shared) -> Replayed:
    began, change = time.perf_counter(), compare(commit.parent, commit.id)
    verdict, error = None, None
    try:
        verdict = review_under(settings, change, shared=shared)
    except CannotCheck as reason:
        error = str(reason)
    except (MemoryError, OSError):
        raise
    except Exception as fault:  # One commit must not cost the verdicts of the others.
        error = f"internal error ({type(fault).__name__}: {fault}); please report it."
    php_files = sum(path.endswith(".php") for path in change.paths)
    return Replayed(commit, php_files, time.perf_counter() - began, verdict, error)
