"""Keeps one comment on a pull request up to date."""

import os
import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from github import UnknownObjectException
from github.Repository import Repository

from queuesafe.github.event import PullRequest

_LINKED_COMMIT = re.compile(r"/blob/[0-9a-f]{40,64}/")


class Comment(NamedTuple):
    text: str
    # False where the text is only worth an edit to a comment that is already there.
    opens: bool
    # Tells this use of the Action from others on the same pull request.
    key: str
    author: str

    @property
    def marker(self) -> str:
        return f"<!-- queuesafe: {quote(self.key)} -->"


def default_key() -> str:
    """The workflow, job and step. The runner numbers a second use of one action within a job."""
    return "/".join(os.environ.get(f"GITHUB_{part}", "") for part in ("WORKFLOW", "JOB", "ACTION"))


def update(repository: Repository, pull: PullRequest, comment: Comment, may_be_stale: bool) -> str | None:
    """Safe to repeat after any failure, since it starts from the list. Returns a warning, if it has one."""
    issue = repository.get_issue(pull.number)
    body = f"{comment.marker}\n{comment.text}"
    ours = [
        found
        for found in issue.get_comments()
        if (found.body or "").startswith(comment.marker)
        and found.user is not None
        and found.user.login.lower() == comment.author.lower()
    ]
    up_to_date = [_gist(found.body) for found in ours] == [_gist(body)] if ours else not comment.opens
    if up_to_date:
        return None
    if may_be_stale and _has_moved_on(repository, pull):
        return "The pull request has changed since this run began, so its comment is left to the newer run."
    if not ours:
        user = issue.create_comment(body).user
        if user and user.login.lower() != comment.author.lower():
            return (
                f"Set `comment-author: {user.login}`, or each run will add a comment instead of editing this."
            )
        return None
    ours[0].edit(body)
    # Two runs that start together can both find nothing, and both post.
    for duplicate in ours[1:]:
        duplicate.delete()
    return None


def _gist(body: str) -> str:
    """Links to an earlier commit still show the right lines, so a push alone is no reason to edit."""
    return _LINKED_COMMIT.sub("", body).replace("\r\n", "\n").strip()


def _has_moved_on(repository: Repository, pull: PullRequest) -> bool:
    """Only an answer that names another head or base holds the comment back."""
    with suppress(UnknownObjectException):
        now = repository.get_pull(pull.number).raw_data
        head, base = now.get("head", {}), now.get("base", {})
        return bool(
            head.get("sha", pull.head) != pull.head or base.get("ref", pull.base_branch) != pull.base_branch
        )
    return False
