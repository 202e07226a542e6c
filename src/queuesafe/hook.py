"""What `check` does as a git hook, where the thing to compare depends on who calls and why."""

import os
from collections.abc import Iterable

from queuesafe.comparison import base_branch, change_between
from queuesafe.errors import CannotCheck
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.git.revisions import (
    commit,
    empty_tree,
    find_commit,
    first_parent,
    fork_point,
    newest_shared,
    parents_of_next_commit,
)
from queuesafe.git.run import FATAL, ask
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change, compare
from queuesafe.review import review, review_under
from queuesafe.settings_file import settings_in_force


def review_as_hook(base: str | None) -> Verdict:
    """pre-commit and prek run one command at every stage, and say which in the environment."""
    variable = os.environ.get
    from_ref, to_ref = variable("PRE_COMMIT_FROM_REF"), variable("PRE_COMMIT_TO_REF")
    if variable("PRE_COMMIT_REMOTE_NAME"):
        pushed = to_ref or variable("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        return review(_push(pushed, variable("PRE_COMMIT_REMOTE_BRANCH", ""), from_ref, base))
    if from_ref:
        return review(change_between(from_ref, to_ref or "HEAD"))
    if variable("PRE_COMMIT") and not _is_committing():
        return _review_branch(base)
    return _review_commit(base)


def review_push(lines: Iterable[str], base: str | None) -> Verdict:
    """Every branch in the lines that git gives a pre-push hook."""
    pushes = list(filter(str.strip, lines))
    if not pushes:
        return _review_unpushed(base)
    verdicts = []
    for line in pushes:
        fields = line.rsplit(maxsplit=3)
        if len(fields) != 4:
            raise CannotCheck(
                "--pre-push expects the lines that git gives a pre-push hook on standard input."
            )
        _, pushed, remote_ref, remote_tip = fields
        if pushed.strip("0") and remote_ref.startswith("refs/heads/"):
            verdicts.append(review(_push(pushed, remote_ref, remote_tip, base)))
    judgements = dict.fromkeys(judgement for verdict in verdicts for judgement in verdict.judgements)
    return Verdict(tuple(judgements), tuple(note for verdict in verdicts for note in verdict.notes))


def _review_unpushed(base: str | None) -> Verdict:
    """git lists no branch when all is up to date. But an earlier command may also have used the list up."""
    branch = ask("symbolic-ref", "--quiet", "HEAD")
    if not branch or not ask("rev-list", "-1", "HEAD", "--not", "--remotes", no=FATAL):
        return Verdict(())
    verdict = review(_push(branch, branch, f"{branch.removeprefix('refs/heads/')}@{{upstream}}", base))
    note = "Standard input named no pushed branch, so the one that is checked out was judged."
    return verdict._replace(notes=(*verdict.notes, note))


def _is_committing() -> bool:
    """git sets this for the hooks of a commit and of a merge."""
    return "GIT_INDEX_FILE" in os.environ


def _review_commit(base: str | None) -> Verdict:
    """The index against the branch's start, stopping only what this commit brings in."""
    parents = parents_of_next_commit()
    change = compare(_start(parents, base), INDEX)
    verdict = review(change)
    if verdict.passed or not parents or change.base.revision == parents[0]:
        return verdict
    if not _is_committing() and not compare(parents[0], INDEX).paths:
        # With nothing staged there is no commit to excuse, and a pass would have checked nothing.
        return verdict
    start = change.base.revision if len(parents) == 1 else _start(parents[:1], base)
    settings, settings_notes = settings_in_force(change)
    try:
        earlier = review_under(settings, compare(start, parents[0]))
    except CannotCheck:
        # This commit repairs whatever made HEAD unreadable, so its own findings are the ones to show.
        return verdict
    known = {_key(judgement) for judgement in earlier.judgements if judgement.blocks}
    judgements = (each._replace(inherited=each.blocks and _key(each) in known) for each in verdict.judgements)
    verdict = verdict._replace(judgements=tuple(judgements))
    return verdict._replace(notes=settings_notes) if verdict.passed else verdict


def _key(judgement: Judgement) -> tuple[object, ...]:
    return judgement.finding.identity, judgement.finding.severity


def _start(parents: tuple[str, ...], base: str | None) -> str:
    """Where the branch began. If that cannot be known, HEAD still shows what this commit does."""
    if not parents:
        return empty_tree()
    if base is not None:
        return fork_point(parents, (commit(base),), base)
    targets = base_branch(INDEX).targets(from_checkout=True)
    return (newest_shared(parents, targets) if targets else None) or parents[0]


def _review_branch(base: str | None) -> Verdict:
    """`pre-commit run` by hand. It sets unstaged edits aside, except with `--all-files`."""
    has_unstaged_edits = ask("diff", "--quiet", "--no-ext-diff", "--ignore-submodules") is None
    change = change_between(base, WORK_TREE if has_unstaged_edits else INDEX)
    parents = parents_of_next_commit()
    if change.paths or not parents:
        return review(change)
    verdict = review(compare(first_parent(parents[0]), parents[0]))
    note = "This branch has no changes of its own, so its last commit was checked."
    return verdict._replace(notes=(*verdict.notes, note))


def _push(pushed: str, remote_ref: str, remote_tip: str | None, base: str | None) -> Change:
    """A whole branch, as its pull request will be judged; on the default branch, what the push adds."""
    tip = commit(pushed)
    if base is not None:
        return change_between(base, tip)
    branch = base_branch(tip)
    previous = find_commit(remote_tip) if remote_tip else None
    if previous and remote_ref == f"refs/heads/{branch.name}":
        # Not the merge base: a forced push replaces the code that wrote the payloads.
        return compare(previous, tip)
    start = newest_shared((tip,), branch.tips) if branch.tips else None
    return compare(start or previous or empty_tree(), tip)
