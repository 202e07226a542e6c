"""The event that started the workflow, as the runner describes it."""

import json
import os
import re
from typing import Any, NamedTuple

from queuesafe.errors import CannotCheck

_COMMIT = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


class PullRequest(NamedTuple):
    head: str
    number: int
    base: str
    base_branch: str
    # GitHub's test merge. Under pull_request_target the run is for some other commit.
    merge: str | None
    # True when the event is a change of base branch.
    retargeted: bool


class MergeGroup(NamedTuple):
    head: str
    base: str


class Push(NamedTuple):
    # None when the push deleted the ref.
    head: str | None
    # None when the push created the ref.
    before: str | None
    # None for a tag.
    branch: str | None
    default_branch: str


class Other(NamedTuple):
    """An event with no base. It cannot be checked, but its commit can be given a status that says so."""

    head: str | None
    name: str


Event = PullRequest | MergeGroup | Push | Other


def variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise CannotCheck(f"{name} is not set; outside GitHub Actions, run `queuesafe check`.")


def server_url() -> str:
    return (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")


def repository_url() -> str:
    return f"{server_url()}/{variable('GITHUB_REPOSITORY')}"


def token() -> str:
    return os.environ.get("GITHUB_TOKEN", "").strip()


def read_event() -> Event:
    name, path = variable("GITHUB_EVENT_NAME"), variable("GITHUB_EVENT_PATH")
    try:
        with open(path, "rb") as file:
            return _parse(name, json.load(file))
    except KeyError as error:
        raise CannotCheck(
            f"GITHUB_EVENT_PATH does not hold a {name} event, since it lacks {error}."
        ) from None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise CannotCheck(f"GITHUB_EVENT_PATH does not hold a {name} event ({error}).") from None


def _parse(name: str, payload: dict[str, Any]) -> Event:
    run_commit = _commit_or_none(os.environ.get("GITHUB_SHA"))
    if name in ("pull_request", "pull_request_target"):
        pull = payload["pull_request"]
        return PullRequest(
            head=_commit(pull["head"]["sha"]),
            number=int(pull.get("number") or payload["number"]),
            base=_commit(pull["base"]["sha"]),
            base_branch=pull["base"].get("ref") or variable("GITHUB_BASE_REF"),
            merge=run_commit if name == "pull_request" else None,
            retargeted="base" in payload.get("changes", {}),
        )
    if name == "merge_group":
        group = payload["merge_group"]
        return MergeGroup(head=_commit(group["head_sha"]), base=_commit(group["base_sha"]))
    if name == "push":
        ref, after = payload["ref"], _commit_or_none(payload["after"])
        branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
        return Push(
            # For an annotated tag, `after` is the tag itself and not its commit.
            head=after if branch else after and run_commit,
            before=_commit_or_none(payload["before"]),
            branch=branch,
            default_branch=payload["repository"]["default_branch"],
        )
    return Other(run_commit, name)


def _commit(value: str) -> str:
    if not _COMMIT.fullmatch(value):
        raise ValueError(f"not a commit: {value}")
    return value


def _commit_or_none(value: str | None) -> str | None:
    return _commit(value) if value and value.strip("0") else None
