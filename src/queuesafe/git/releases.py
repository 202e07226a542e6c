"""The tags and branches that `released` names, each with the day on which another took its place."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from queuesafe.git.history import DAY, NOT_YET, Release, commits_changing, earlier_tips
from queuesafe.git.run import ask, git

_VERSION = r"(\d{1,20}(?:\.\d{1,20})+|(?<=\bv)\d{1,20})([-._]?[a-zA-Z])?"


class Ref(NamedTuple):
    name: str
    commit: str
    # The date of its commit, or that of an annotated tag if it is later.
    seconds: int
    is_branch: bool


def matching(pattern: str, *filters: str) -> list[Ref]:
    """Oldest first. A tag hides branches, since `v*` does not mean `validate-input`."""
    places = ("tags", "remotes/origin", "remotes/upstream", "heads", "remotes/*")
    dates = "%(committerdate:unix)%(*committerdate:unix) %(taggerdate:unix)"
    fields = f"%(refname) %(objectname) %(*objectname) {dates}"
    globs = (f"refs/{place}/{pattern}" for place in places)
    found: dict[str, list[Ref]] = {}
    for line in git("for-each-ref", f"--format={fields}", *filters, *globs).splitlines():
        name, own, tagged, committed_at, tagged_at = line.split(" ")
        place = next((p for p in places[:-1] if name.startswith(f"refs/{p}/")), places[-1])
        if committed_at:
            seconds = max(int(committed_at), int(tagged_at or 0))
            ref = Ref(name.removeprefix(f"refs/{place}/"), tagged or own, seconds, place != "tags")
            found.setdefault(place, []).append(ref)
    on_remotes = found.get("remotes/origin", []) + found.get("remotes/upstream", [])
    refs = found.get("tags") or on_remotes or found.get("heads") or found.get("remotes/*", [])
    return sorted(refs, key=lambda ref: (ref.seconds, _version(ref)))


def holding(pattern: str, commit: str) -> set[str]:
    """The commits of those matches that have a commit in their history."""
    return {ref.commit for ref in matching(pattern, f"--contains={commit}")}


def newest_release(patterns: Sequence[str], head: str) -> str | None:
    """The commit that was released last, of those that do not hold `head` yet if there are any."""
    refs = sorted((ref for pattern in patterns for ref in matching(pattern)), key=lambda ref: ref.seconds)
    later = {commit for pattern in patterns for commit in holding(pattern, head)}
    return ([ref for ref in refs if ref.commit not in later] or refs)[-1].commit if refs else None


def fetches_every_ref() -> bool:
    """Not after `git clone --single-branch` or `--no-tags`."""
    settings = ask("config", "--get-regexp", r"^remote\.origin\.(fetch|tagopt)$")
    return settings is None or ("/*:" in settings and "--no-tags" not in settings)


def releases(refs: Sequence[Ref], back_to: int, beyond: int, most: int | None = None) -> Iterator[Release]:
    """Each tag, and the history of each branch that was still deployed after a day."""
    for position, ref in enumerate(refs):
        later = (refs[at] for at in range(position + 1, len(refs)))
        replaced = next((other.seconds // DAY for other in later if _replaces(other, ref)), NOT_YET)
        if ref.is_branch and replaced > back_to:
            yield from earlier_tips(ref.commit, back_to, replaced, beyond, most)
        else:
            yield Release(ref.commit, ref.seconds // DAY, replaced, is_first=not position)


def versions(refs: Sequence[Ref], paths: Collection[str]) -> Iterator[Release]:
    """Each tag, and the commits of each branch that changed one of some files."""
    for ref, whole in zip(refs, releases(refs, NOT_YET, 0), strict=True):
        yield from commits_changing(ref.commit, paths) if ref.is_branch else [whole]


def _replaces(later: Ref, earlier: Ref) -> bool:
    """A fix for 1.9 does not end 2.0, nor a beta a final release, nor one remote's branch another's."""
    (new, is_final), (old, was_final) = _version(later), _version(earlier)
    return later.name != earlier.name and new >= old and (is_final or not was_final)


def _version(ref: Ref) -> tuple[tuple[int, ...], bool]:
    """Its numbers, and whether no word such as `-beta` follows them."""
    found = re.search(_VERSION, ref.name)
    return (tuple(map(int, found[1].split("."))), not found[2]) if found else ((), True)
