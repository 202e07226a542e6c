"""The revisions that were deployed, each with the day on which another took its place."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from queuesafe.git.history import DAY, Dated, first_parents
from queuesafe.git.run import git

# Stands for the day on which a release that is still deployed was replaced.
NOT_YET = 1 << 40


class Release(NamedTuple):
    commit: str
    day: int
    replaced: int


class Ref(NamedTuple):
    name: str
    commit: str
    seconds: int
    is_branch: bool


def along(line: Sequence[Dated], replaced: int = NOT_YET) -> list[Release]:
    """A branch's history, newest first: each commit was replaced by the next."""
    newest = [Release(*dated, replaced) for dated in line[:1]]
    return newest + [Release(*older, newer.day) for newer, older in pairwise(line)]


def matching(pattern: str) -> list[Ref]:
    """Oldest first. A tag hides branches, since `v*` does not mean `validate-input`."""
    places = ("tags", "remotes/origin", "remotes/upstream", "heads", "remotes/*")
    fields = "%(refname) %(objectname) %(committerdate:unix) %(*objectname) %(*committerdate:unix)"
    listing = git("for-each-ref", f"--format={fields}", *(f"refs/{place}/{pattern}" for place in places))
    found: dict[str, list[Ref]] = {}
    for name, *pairs in (line.split(" ") for line in listing.splitlines()):
        commit, seconds = pairs[2:] if pairs[2] else pairs[:2]
        place = next((p for p in places[:-1] if name.startswith(f"refs/{p}/")), places[-1])
        if seconds:
            ref = Ref(name.removeprefix(f"refs/{place}/"), commit, int(seconds), place != "tags")
            found.setdefault(place, []).append(ref)
    on_remotes = found.get("remotes/origin", []) + found.get("remotes/upstream", [])
    refs = found.get("tags") or on_remotes or found.get("heads") or found.get("remotes/*", [])
    return sorted(refs, key=lambda ref: (ref.seconds, _version(ref)))


def newest_release(patterns: Sequence[str], head: str) -> str | None:
    """The commit that was released last, of those that do not hold `head` yet if there are any."""
    refs = sorted((ref for pattern in patterns for ref in matching(pattern)), key=lambda ref: ref.seconds)
    earlier = (ref for ref in reversed(refs) if git("rev-list", "-1", head, f"^{ref.commit}", "--"))
    return next(earlier, refs[-1]).commit if refs else None


def releases(refs: Sequence[Ref], back_to: int) -> Iterator[list[Release]]:
    """Each tag, or the history of each branch, that was still deployed after a day."""
    for position, ref in enumerate(refs):
        replaced = next((r.seconds // DAY for r in refs[position + 1 :] if _replaces(r, ref)), NOT_YET)
        if replaced > back_to:
            tip = Dated(ref.commit, ref.seconds // DAY)
            yield along(first_parents(ref.commit, back_to) if ref.is_branch else [tip], replaced)


def _replaces(later: Ref, earlier: Ref) -> bool:
    """A fix for 1.9 does not end 2.0, and one remote's copy of a branch does not end another's."""
    return later.name != earlier.name and _version(later) >= _version(earlier)


def _version(ref: Ref) -> tuple[int, ...]:
    found = re.search(r"[0-9]{1,20}(?:\.[0-9]{1,20})+", ref.name)
    return tuple(map(int, found[0].split("."))) if found else ()
