"""Chooses the two revisions to compare."""

from queuesafe.git.branches import Branch, branch_finder
from queuesafe.git.revisions import commit, fork_point, lacking_history, parents_of_next_commit
from queuesafe.git.single_file import InvalidFile
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change, compare
from queuesafe.settings import FILE
from queuesafe.settings_file import settings_at


def change_between(base: str | None, head: str) -> Change:
    """What a commit, INDEX or WORK_TREE did since it left `base`, or the default branch if that is None."""
    from_checkout = head in (INDEX, WORK_TREE)
    revision = head if from_checkout else commit(head)
    tips = parents_of_next_commit() if from_checkout else (revision,)
    if base is not None:
        return compare(fork_point(tips, (commit(base),), base), revision)
    branch = base_branch(revision)
    targets = branch.targets(from_checkout=from_checkout)
    if tips and not targets:
        advice = f"pass --base, or set `base-branch` in {FILE}"
        raise lacking_history("cannot tell which branch is the default", advice)
    return compare(fork_point(tips, targets, branch.name), revision)


def base_branch(revision: str) -> Branch:
    """`base-branch` counts once the branch that it names has it too, so no change picks its own base."""
    default_branch = branch_finder()
    named = settings_at(revision).base_branch
    branch = default_branch(named)
    if named is None or named in map(_named_at, branch.tips):
        return branch
    usual = default_branch(None)
    if not usual.tips:
        return branch
    return default_branch(_named_at(usual.tips[0]))


def _named_at(revision: str) -> str | None:
    try:
        return settings_at(revision).base_branch
    except InvalidFile:
        return None
