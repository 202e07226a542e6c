"""Which two commits an event compares."""

from contextlib import suppress
from typing import NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.git.revisions import empty_tree
from queuesafe.git.single_file import InvalidFile
from queuesafe.github import history
from queuesafe.github.event import Event, MergeGroup, PullRequest, Push
from queuesafe.github.history import Unreachable
from queuesafe.settings_file import settings_at


class Pair(NamedTuple):
    base: str
    head: str
    # How the two were chosen, for the log.
    reason: str
    # Where the base is a fork point, the base branch as it is now: an old branch must not keep old settings.
    settings_from: str | None = None


def choose_pair(event: Event) -> Pair:
    if isinstance(event, PullRequest):
        return _test_merge(event) or _since_fork(event)
    if isinstance(event, MergeGroup):
        history.obtain(event.base, event.head)
        return Pair(event.base, event.head, "the merge group against its parent")
    if isinstance(event, Push):
        return _push(event)
    raise CannotCheck(
        f"a `{event.name}` event has no base to compare with; run this workflow on `pull_request`, "
        "`merge_group` or `push`, or run `queuesafe check --base REV` in a step of its own."
    )


def _test_merge(pull: PullRequest) -> Pair | None:
    """The merge against its first parent. The event's `base.sha` can be older than that parent."""
    with suppress(Unreachable):
        merge = pull.merge or history.remote_commit(f"refs/pull/{pull.number}/merge")
        if merge is None:
            return None
        history.obtain(merge)
        match history.parents(merge):
            # GitHub merges in the background, so the merge may be of an earlier head or base branch.
            case [base, head] if head == pull.head and (base == pull.base or not pull.retargeted):
                history.obtain(base)
                return Pair(base, merge, "the pull request, merged, against the branch that it joins")
    return None


def _since_fork(pull: PullRequest) -> Pair:
    """The head may have merged in more of the base branch than the event's `base.sha` holds."""
    tip = pull.base
    with suppress(Unreachable):
        tip = history.branch_tip(pull.base_branch) or tip
    base = history.fork_point(pull.head, pull.base, tip)
    if base == pull.head:
        # A re-run after the merge: the branch's tip now holds the whole pull request.
        base, tip = history.fork_point(pull.head, pull.base), pull.base
    return Pair(base, pull.head, f"the pull request against where it left {pull.base_branch}", tip)


def _push(push: Push) -> Pair:
    if push.head is None:
        return Pair(empty_tree(), empty_tree(), "the push deletes a branch or tag, which changes no code")
    history.obtain(push.head)
    if push.branch != push.default_branch:
        trunk = _base_branch(push.default_branch)
        if push.branch != trunk:
            # Not from `before`, or the next push would turn a break green.
            tip = _tip(trunk)
            base = history.fork_point(push.head, tip)
            return Pair(base, push.head, f"the push against where it left {trunk}", tip)
    if push.before is None:
        return Pair(empty_tree(), push.head, f"the first push to {push.branch}")
    try:
        history.obtain(push.before)
    except Unreachable as error:
        raise CannotCheck(
            f"{error} If a force push removed {push.before[:12]}, run `queuesafe check --base REV` "
            "with the commit that is deployed."
        ) from None
    return Pair(push.before, push.head, f"{push.branch} against what it was before the push")


def _base_branch(default_branch: str) -> str:
    """From the default branch's settings, so that a branch cannot pick its own base."""
    tip = _tip(default_branch)
    history.obtain(tip)
    with suppress(InvalidFile):
        return (settings_at(tip).base_branch or default_branch).removeprefix("origin/")
    return default_branch


def _tip(branch: str) -> str:
    if tip := history.branch_tip(branch):
        return tip
    raise CannotCheck(f"there is no branch {branch} to compare with; set `base-branch` in queuesafe.toml.")
