"""Calls to GitHub's API. They come after the verdict, and a failure costs a warning and no more."""

from collections.abc import Callable
from threading import Thread
from time import sleep

import requests
from github import Auth, Github, GithubException
from github.Repository import Repository

from queuesafe.errors import CannotCheck
from queuesafe.github import runner
from queuesafe.github.event import token, variable

_ATTEMPTS = 3
_REQUEST_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 10
_DEADLINE_SECONDS = 60

# Work that is safe to repeat. It returns a warning, if it has one.
Task = Callable[[Repository], str | None]


def attempt(what: str, permission: str, task: Task) -> None:
    """Runs the task within a deadline. Whatever goes wrong becomes a warning."""
    warnings: list[str | None] = []

    def work() -> None:
        try:
            warnings.append(_with_retries(task))
        # PyGithub also raises AssertionError and RuntimeError, on an address that it will not follow.
        except Exception as error:
            warnings.append(f"Could not post {what}: {_reason(error, permission)}")

    # A timeout bounds each read, but not a reply that trickles in or pages that never end.
    thread = Thread(target=work, daemon=True)
    thread.start()
    thread.join(_DEADLINE_SECONDS)
    if warning := warnings[0] if warnings else f"Could not post {what}: GitHub took too long to answer.":
        runner.warn(warning)


def _with_retries(task: Task) -> str | None:
    client = Github(
        auth=Auth.Token(token()),
        base_url=variable("GITHUB_API_URL").rstrip("/"),
        timeout=_REQUEST_SECONDS,
        per_page=100,
        lazy=True,
        # PyGithub's own retry repeats a POST that GitHub may have stored, and sleeps out rate limits.
        retry=None,
        seconds_between_requests=None,
        seconds_between_writes=None,
    )
    repository = client.get_repo(variable("GITHUB_REPOSITORY"))
    for failures in range(1, _ATTEMPTS):
        try:
            return task(repository)
        except (GithubException, requests.RequestException) as error:
            pause = _pause(error, failures)
            if pause is None:
                raise
            sleep(pause)
    return task(repository)


def _pause(error: Exception, failures: int) -> int | None:
    """Seconds until another try is worth it, or None if it is not."""
    if not isinstance(error, GithubException):
        return failures
    asked = str((error.headers or {}).get("retry-after", ""))
    if asked.isdecimal():
        return int(asked) if int(asked) <= _LONGEST_PAUSE_SECONDS else None
    return failures if error.status >= 500 else None


def _reason(error: Exception, permission: str) -> str:
    if not token():
        return "there is no token."
    if isinstance(error, CannotCheck):
        return str(error)
    if not isinstance(error, GithubException):
        # Only the kind of error: its text can quote the request, headers and all.
        return f"the request to GitHub failed ({type(error).__name__})."
    message = str(error.data.get("message", "")) if isinstance(error.data, dict) else ""
    if error.status == 429 or "rate limit" in message.lower():
        return "GitHub's rate limit is used up."
    if error.status in (403, 404):
        return (
            f"the token lacks `{permission}`. On a pull request from a fork it is always read-only, "
            "and the step summary has the whole report."
        )
    return f"GitHub answered {error.status}."
