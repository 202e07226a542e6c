"""Chooses the base: the deployed revision where someone knows it, and else a guess."""

from typing import NamedTuple

from queuesafe.comparison import change_between
from queuesafe.errors import CannotCheck
from queuesafe.git.releases import matching, newest_release
from queuesafe.git.revisions import commit, find_commit, first_parent, lacking_history, merge_base
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change, compare
from queuesafe.settings_file import settings_at


class DeployedCommit(NamedTuple):
    commit: str
    # --base, the server or `released`.
    named_by: str


def release_to_judge(
    base: str | None, head: str, on_server: str | None, notes: list[str]
) -> tuple[Change, DeployedCommit | None]:
    """From the deployed commit itself and not from a merge base, since a hotfix has queued jobs too."""
    revision = head if head in (INDEX, WORK_TREE) else commit(head)
    served = find_commit(on_server) if on_server else None
    if base is not None:
        deployed = DeployedCommit(commit(base), "--base")
        if on_server and served != deployed.commit:
            notes.append(f"The server says that it runs {on_server[:7]}, which is not what --base names.")
    elif served:
        deployed = DeployedCommit(served, "the server")
    elif on_server:
        problem = f"the server runs commit {on_server[:7]}, which this clone lacks"
        raise lacking_history(problem, "fetch it, or name the deployed revision with --base")
    else:
        return _from_releases(revision) or (_guessed(head, notes), None)
    change = compare(deployed.commit, revision)
    if not change.paths:
        notes.append("This code is what is deployed already, so no release was judged.")
    return change, deployed


def _from_releases(head: str) -> tuple[Change, DeployedCommit | None] | None:
    """A release is tagged before it is deployed, so one with the code at hand is not taken for deployed."""
    patterns, is_checkout = settings_at(head).released, head in (INDEX, WORK_TREE)
    tip = find_commit("HEAD") if is_checkout else head
    newest = newest_release(patterns, tip) if tip else None
    if not (tip and newest):
        return None
    is_edited = is_checkout and _edits_php(compare(tip, head))
    if is_edited and any(ref.commit == tip for pattern in patterns for ref in matching(pattern)):
        newest = tip
    is_earlier = is_edited if newest == tip else merge_base(newest, tip) != tip
    # With several patterns, such as production and staging, it is not known which of them was asked.
    is_known = is_earlier and len(patterns) == 1
    return compare(newest, head), DeployedCommit(newest, "`released`") if is_known else None


def _edits_php(change: Change) -> bool:
    return any(path.endswith(".php") for path in change.paths)


def _guessed(head: str, notes: list[str]) -> Change:
    """What this branch has done, or else its last commit. A deploy's shallow clone can do without either."""
    tip = "HEAD" if head in (INDEX, WORK_TREE) else head
    try:
        change = change_between(None, head)
        is_merged = change.base.revision == find_commit(tip) and not _edits_php(change)
        parent = find_commit(first_parent(commit(tip))) if is_merged else None
        return change_between(parent, head) if parent else change
    except CannotCheck:
        change = change_between(tip, head)
    notes.append("No base was found, so a changed default cannot be seen; name the deployed one with --base.")
    return change
