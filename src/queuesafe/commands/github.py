"""`queuesafe github`: what the Action runs."""

import argparse

from queuesafe.github import runner
from queuesafe.github.event import Event, PullRequest, read_event
from queuesafe.github.outcome import Outcome, check, fail


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The event comes from the runner's GITHUB_* variables, and the token from GITHUB_TOKEN."
    parser.add_argument(
        "--comment",
        type=str.lower,
        choices=("true", "false"),
        default="true",
        help="keep a comment on the pull request (default: true)",
    )
    parser.add_argument(
        "--comment-key", default="", metavar="KEY", help="names the comment (default: workflow, job and step)"
    )
    parser.add_argument(
        "--comment-author",
        default="github-actions[bot]",
        metavar="LOGIN",
        help="the login that the token comments as (default: %(default)s)",
    )
    parser.add_argument("--status", default="", metavar="NAME", help="also post a commit status of this name")


def run(args: argparse.Namespace) -> int:
    event = None
    try:
        event = read_event()
        outcome = check(event)
    # Not left to the error boundary: whatever went wrong, an earlier green status or comment must not stand.
    except Exception as error:
        outcome = fail(error)
    if event is not None:
        _publish(event, outcome, args)
    return outcome.exit_status


def _publish(event: Event, outcome: Outcome, args: argparse.Namespace) -> None:
    pull = event if isinstance(event, PullRequest) and args.comment == "true" else None
    if pull is None and not args.status:
        return
    try:
        from queuesafe.github import publish
    except ImportError:
        runner.warn("The verdict stands, but nothing was posted: PyGithub (the `github` extra) is missing.")
        return
    if args.status:
        publish.post_status(event, outcome, args.status)
    if pull is not None:
        publish.post_comment(pull, outcome, args.comment_key, args.comment_author, bool(args.status))
