"""Finds the default branch: the code whose payloads may be in a queue."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from queuesafe.git.revisions import lacking_history
from queuesafe.git.run import begin

_LOCAL = "refs/heads/"
_REMOTE = "refs/remotes/"
_USUAL_NAMES = ("main", "master")
# In a fork either of these may be the one that is deployed, and the other may be stale.
_USUAL_REMOTES = ("origin", "upstream")


class _Ref(NamedTuple):
    commit: str
    points_to: str
    upstream: str
    checked_out: str


class Branch(NamedTuple):
    name: str
    # Its newest commit on each remote that matters, or else here. Empty if no default branch was found.
    tips: tuple[str, ...]
    # If it is checked out: its upstream, or else its own tip.
    published: str | None = None

    def targets(self, *, from_checkout: bool) -> tuple[str, ...]:
        """The commits that a change is measured from."""
        return (self.published,) if from_checkout and self.published else self.tips


def branch_finder() -> Callable[[str | None], Branch]:
    """Gives the default branch for a value of `base-branch`. git lists the branches in the meantime."""
    fields = "%(refname) %(objectname) %(symref) %(upstream) %(if)%(HEAD)%(then)*%(end)"
    listing = cache(begin("for-each-ref", f"--format={fields}", _LOCAL, _REMOTE))
    return lambda configured: _default_branch(_refs_in(listing()), configured)


def _default_branch(refs: dict[str, _Ref], configured: str | None) -> Branch:
    found = _on_remotes(refs, configured) or _here(refs, configured)
    if not found:
        if configured and refs:
            raise lacking_history(
                f"git knows no branch `{configured}`, the `base-branch` in queuesafe.toml",
                "fetch it, or correct the setting",
            )
        return Branch("", ())
    names = [ref.split("/", 3 if ref.startswith(_REMOTE) else 2)[-1] for ref in found]
    tips = tuple(refs[ref].commit for ref in found)
    for name in names:
        if (local := refs.get(_LOCAL + name)) and local.checked_out:
            return Branch(name, tips, refs.get(local.upstream, local).commit)
    return Branch(names[0], tips)


def _refs_in(listing: str) -> dict[str, _Ref]:
    lines = listing.split("\n")[:-1]
    return {name: _Ref(*rest) for name, *rest in (line.split(" ") for line in lines)}


def _on_remotes(refs: dict[str, _Ref], configured: str | None) -> list[str]:
    if configured and _REMOTE + configured in refs:
        return [_REMOTE + configured]
    remotes = sorted({ref.split("/")[2] for ref in refs if ref.startswith(_REMOTE)})
    found = []
    for remote in [name for name in _USUAL_REMOTES if name in remotes] or remotes:
        names = (configured,) if configured else ("HEAD", *_USUAL_NAMES)
        known = [ref for name in names if (ref := f"{_REMOTE}{remote}/{name}") in refs]
        found += [refs[ref].points_to or ref for ref in known[:1]]
    return [ref for ref in found if ref in refs]


def _here(refs: dict[str, _Ref], configured: str | None) -> list[str]:
    if configured is None and len(refs) == 1 and next(iter(refs)).startswith(_LOCAL):
        return list(refs)
    names = (configured,) if configured else _USUAL_NAMES
    return [_LOCAL + name for name in names if _LOCAL + name in refs][:1]
