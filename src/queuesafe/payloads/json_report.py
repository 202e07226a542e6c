"""What `payloads --format json` prints."""

import json
from collections import Counter
from typing import Any

from queuesafe.finding import Finding
from queuesafe.payloads.next_steps import moment, next_steps
from queuesafe.payloads.record import STATES, QueuePlace
from queuesafe.payloads.tally import VERDICTS, Group, Groups, Tally, by_queue, largest_first


def as_json(tally: Tally) -> str:
    report = {
        "passed": tally.status == 0,
        "retirable": tally.status == 0 and not tally.reliances,
        "environment": tally.environment,
        "deployed": tally.deployed and tally.deployed.commit,
        "payloads": {"total": tally.counts.total()} | {name: tally.counts[name] for name in VERDICTS},
        "findings": _findings(tally.findings, may_run_now=True),
        "already_broken": _findings(tally.already_broken, may_run_now=False),
        "accepted": _findings(tally.accepted, may_run_now=True),
        "old_format": [
            dict(zip(("needs", "class", "member"), group.cause, strict=True)) | _members(group)
            for group in largest_first(tally.reliances)
        ],
        "unchecked": [
            {"reason": f"The payload {group.cause}."} | _members(group)
            for group in largest_first(tally.obstacles)
        ],
        "out_of_sight": dict(sorted(tally.unseen.items())),
        "dropped_keys": dict(sorted(tally.dropping.items())),
        "stores": [{"store": store, "queues": _queues(tally.places, store)} for store in tally.stores],
        "unread_connections": {unread.name: unread.driver for unread in tally.unread},
        "notes": tally.notes + [f"`{unread.name}` was not read: {unread.cause}." for unread in tally.unread],
    }
    return json.dumps(report, indent=2) + "\n"


def _queues(places: Counter[QueuePlace], store: str | None = None) -> list[dict[str, Any]]:
    """The callbacks of batches are on no queue."""
    return [
        {"queue": queue or None} | {state: held[state] for state in STATES}
        for queue, held in by_queue(places, store).items()
    ]


def _findings(groups: Groups[Finding], may_run_now: bool) -> list[dict[str, Any]]:
    return [
        {
            "rule": group.cause.rule,
            "severity": group.cause.severity,
            "class": group.cause.class_name or None,
            "member": group.cause.member,
            "path": group.cause.path or None,
            "line": group.cause.line or None,
            "message": group.cause.message,
            "worker": group.cause.worker or None,
            "remedy": group.cause.remedy,
            **_members(group),
            "next": [
                {"action": s.action, "command": s.command or None} for s in next_steps(group, may_run_now)
            ],
        }
        for group in largest_first(groups)
    ]


def _members(group: Group[Any]) -> dict[str, Any]:
    due = {queue: moment(seconds, "%Y-%m-%dT%H:%M:%SZ") for queue, seconds in group.due.items()}
    queues = [held | {"delayed_until": due.get(held["queue"] or "")} for held in _queues(group.places)]
    return {"count": group.count, "affects": sorted(group.jobs), "ids": group.ids, "queues": queues}
