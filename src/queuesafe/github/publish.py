"""Posts the commit status, and keeps one comment on the pull request up to date."""

import os
import re
from urllib.parse import quote

from github import UnknownObjectException
from github.IssueComment import IssueComment
from github.Repository import Repository

from queuesafe.github import api
from queuesafe.github.event import Event, PullRequest, Push, repository_url
from queuesafe.github.outcome import Outcome

# By exit status. Never `pending`, so a run that dies leaves nothing to wait for.
_STATES = ("success", "failure", "error")
_LINKED_COMMIT = re.compile(r"/blob/[0-9a-f]{40,64}/")
_STALE = "The pull request has changed since this run began, so its comment is left to the newer run."


def post_status(event: Event, outcome: Outcome, name: str) -> None:
    head = event.head
    # A tag is put on a commit that has a status of its own, and must not replace it.
    if head is None or (isinstance(event, Push) and event.branch is None):
        return

    def post(repository: Repository) -> None:
        repository.get_commit(head).create_status(
            _STATES[outcome.exit_status],
            target_url=f"{repository_url()}/actions/runs/{os.environ.get('GITHUB_RUN_ID', '')}",
            description=outcome.headline,
            context=name,
        )

    api.attempt("the status", "statuses: write", post)


def post_comment(pull: PullRequest, outcome: Outcome, key: str, author: str, with_status: bool) -> None:
    """`key` tells this use of the Action from others on the same pull request."""
    # The runner numbers a second use of one action within a job.
    key = key or "/".join(os.environ.get(f"GITHUB_{part}", "") for part in ("WORKFLOW", "JOB", "ACTION"))
    marker = f"<!-- queuesafe: {quote(key)} -->"
    body = f"{marker}\n{outcome.comment}"
    # A run is to cost three requests. After a status, only a re-run spends a fourth to see if it is stale.
    may_be_stale = not with_status or os.environ.get("GITHUB_RUN_ATTEMPT", "1") != "1"

    def is_ours(comment: IssueComment) -> bool:
        is_marked = (comment.body or "").startswith(marker)
        return is_marked and comment.user is not None and comment.user.login.lower() == author.lower()

    def update(repository: Repository) -> str | None:
        """Safe to repeat after any failure, since it starts from the list."""
        issue = repository.get_issue(pull.number)
        ours = [*filter(is_ours, issue.get_comments())]
        if [_gist(found.body) for found in ours] == [_gist(body)] or not (ours or outcome.opens_comment):
            return None
        if may_be_stale and _has_moved_on(repository, pull):
            return _STALE
        if ours:
            ours[0].edit(body)
            # Two runs that start together can both find nothing, and both post.
            for duplicate in ours[1:]:
                duplicate.delete()
        elif (user := issue.create_comment(body).user) and user.login.lower() != author.lower():
            return (
                f"Set `comment-author: {user.login}`, or each run will add a comment instead of editing this."
            )
        return None

    api.attempt("the comment", "pull-requests: write", update)


def _gist(body: str) -> str:
    """Links to an earlier commit still show the right lines, so a push alone is no reason to edit."""
    return _LINKED_COMMIT.sub("", body).replace("\r\n", "\n").strip()


def _has_moved_on(repository: Repository, pull: PullRequest) -> bool:
    """Only an answer that names another head or base holds the comment back."""
    try:
        now = repository.get_pull(pull.number).raw_data
    except UnknownObjectException:
        return False
    head, base = now.get("head", {}).get("sha", pull.head), now.get("base", {}).get("ref", pull.base_branch)
    return (head, base) != (pull.head, pull.base_branch)
