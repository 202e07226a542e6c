"""What the deployer can do about a group of payloads, and whether waiting is enough."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from queuesafe.payloads.record import HORIZON
from queuesafe.payloads.tally import Group, Tally


class NextStep(NamedTuple):
    # wait, retry or forget.
    action: str
    text: str
    command: str = ""


def next_steps(group: Group[Any], may_run_now: bool, at_most: int | None = None) -> list[NextStep]:
    """`may_run_now` is false if the deployed code fails on them too. A command names `at_most` jobs."""
    steps = []
    if may_run_now and group.count_in("waiting", "delayed", "reserved", "batch"):
        until = f" until {moment(max(group.due.values()))}" if group.due else ""
        what = "run them" if group.count_in("waiting", "delayed", "reserved") else "finish the batches"
        steps.append(NextStep("wait", f"wait{until} for the deployed workers to {what}"))
    ids, failed = [*group.failed][:at_most], group.count_in("failed")
    if not ids:
        return steps
    which = (
        "the failed job" + "s" * (failed > 1) if len(ids) == failed else f"the first {len(ids):,} failed jobs"
    )
    if may_run_now:
        steps.append(
            NextStep("retry", f"retry {which} before you deploy", f"php artisan queue:retry {' '.join(ids)}")
        )
    # Horizon keeps a copy that `queue:forget` leaves. Its own command removes both.
    in_horizon = [id_ for id_ in ids if group.failed[id_] == HORIZON]
    others = [id_ for id_ in ids if id_ not in in_horizon]
    commands = _for_each("horizon:forget", in_horizon) + _for_each("queue:forget", others)
    text = f"or give {'them' if failed > 1 else 'it'} up" if may_run_now else f"give up {which}"
    return [*steps, NextStep("forget", text, "; ".join(commands))]


def _for_each(command: str, ids: Sequence[str]) -> list[str]:
    """These commands take one id at a time."""
    if len(ids) > 1:
        return [f"for id in {' '.join(ids)}; do php artisan {command} $id; done"]
    return [f"php artisan {command} {id_}" for id_ in ids]


def why_waiting_cannot_help(tally: Tally, deadline: float) -> str | None:
    groups: list[Group[Any]] = [*tally.findings.values(), *tally.obstacles.values()]
    due = max((due for group in groups for due in group.due.values()), default=0)
    if tally.unread:
        return "a connection cannot be read"
    if any(group.count_in("failed") for group in groups):
        return "a failed job stays until it is retried or forgotten"
    return f"a job is delayed until {moment(due)}" if due > deadline else None


def moment(seconds: float, form: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    # The last second of the year 9999.
    return time.strftime(form, time.gmtime(min(seconds, 253_402_300_799)))
