"""Posts the commit status and the comment."""

import os

from github.Repository import Repository

from queuesafe.github import api, comment
from queuesafe.github.event import Event, PullRequest, Push, repository_url
from queuesafe.github.outcome import Outcome

# By exit status. Never `pending`, so a run that dies leaves nothing to wait for.
_STATES = ("success", "failure", "error")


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
    wanted = comment.Comment(outcome.comment, outcome.opens_comment, key or comment.default_key(), author)
    # A run is to cost three requests. After a status, only a re-run spends a fourth to see if it is stale.
    may_be_stale = not with_status or os.environ.get("GITHUB_RUN_ATTEMPT", "1") != "1"
    api.attempt(
        "the comment",
        "pull-requests: write",
        lambda repository: comment.update(repository, pull, wanted, may_be_stale),
    )
