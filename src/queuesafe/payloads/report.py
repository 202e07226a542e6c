"""What `payloads` prints. It has only names, counts and ids to print from."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from queuesafe.finding import Finding
from queuesafe.payloads.decryption import ENCRYPTED
from queuesafe.payloads.tally import Group, Tally, largest_first
from queuesafe.php.model.source import short
from queuesafe.real_payloads.old_formats import Reliance
from queuesafe.terminal import paint, printable
from queuesafe.wording import listed

_IDS_SHOWN, _QUEUES_SHOWN = 5, 15
_PLACES = ("waiting", "delayed", "reserved", "failed", "batch")
_STATES = {
    "failing": "would fail",
    "unverified": "may fail",
    "encrypted": "encrypted",
    "unreadable": "unreadable",
    "old_format": "restored from an old format",
    "current": "restored",
}
_SUPPORTS = {
    "alias": "the alias {0}",
    "class": "{0}, which only stands in for its parent",
    "key mapping": "the key mapping for {1}::${2}",
    "default": "the declared default of {1}::${2}, which the constructor now always overrides",
    "guard": "the worker's fallback for {1}::${2}, which the constructor now always sets",
    "type": "the wider type of {1}::${2}, which holds a type that the code no longer stores",
    "value": "the code that reads {1}::${2}, which holds a value that the code no longer stores",
    "version": "the code for an older {1}::${2}",
}


def as_json(tally: Tally) -> str:
    report = {
        "passed": tally.status == 0,
        "retirable": tally.status == 0 and not tally.reliances,
        "payloads": {"total": tally.counts.total()} | {state: tally.counts[state] for state in _STATES},
        "findings": [_finding_data(group.cause) | _members(group) for group in largest_first(tally.findings)],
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
        "stores": [{"store": store, "queues": _queues(tally, store)} for store in tally.stores],
        "unread_connections": tally.unread_connections,
        "notes": tally.notes,
    }
    return json.dumps(report, indent=2) + "\n"


def _queues(tally: Tally, store: str) -> list[dict[str, Any]]:
    """The callbacks of batches are on no queue."""
    counts: dict[str, Counter[str]] = {}
    for place, count in sorted(tally.places.items()):
        if place.store == store:
            counts.setdefault(place.queue, Counter())[place.state] += count
    return [
        {"queue": queue or None} | {state: held[state] for state in _PLACES} for queue, held in counts.items()
    ]


def _finding_data(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "class": finding.class_name or None,
        "member": finding.member,
        "path": finding.path or None,
        "line": finding.line or None,
        "message": finding.message,
        "worker": finding.worker or None,
        "remedy": finding.remedy,
    }


def _members(group: Group[Any]) -> dict[str, Any]:
    return {"count": group.count, "affects": sorted(group.jobs), "ids": group.ids}


def as_text(tally: Tally) -> str:
    notes = list(tally.notes)
    if tally.unseen:
        notes.append(f"Classes of dependencies were not judged: {listed(sorted(tally.unseen), at_most=5)}.")
    if tally.dropping:
        counts = [f"{name} ({_payloads(count)})" for name, count in sorted(tally.dropping.items())]
        notes.append(
            f"The worker drops a stored key of {listed(counts, at_most=5)}. "
            "That is harmless if its property was removed, and not if it was renamed."
        )
    if any(group.cause == ENCRYPTED for group in tally.obstacles.values()):
        notes.append("To read encrypted jobs, give `--env-file`, or set APP_KEY.")
    paragraphs = [
        (line for store in tally.stores for line in _store(tally, store)),
        (
            f"{paint('not checked', 'yellow')}  " + printable(f"The `{name}` jobs, which are in {driver}.")
            for name, driver in tally.unread_connections.items()
        ),
        *map(_finding, largest_first(tally.findings)),
        *map(_obstacle, largest_first(tally.obstacles)),
        *map(_reliance, largest_first(tally.reliances)),
        (f"{paint('note:', 'yellow')} {printable(note)}" for note in notes),
        _answers(tally),
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"


def _store(tally: Tally, store: str) -> Iterator[str]:
    queues = _queues(tally, store)
    yield paint(printable(store), "bold") + ("" if queues else "  nothing queued")
    names = [printable(held["queue"] or "(batches)") for held in queues[:_QUEUES_SHOWN]]
    for name, held in zip(names, queues, strict=False):
        counts = (
            f"{held[state]:,} {state.replace('batch', 'unfinished')}" for state in _PLACES if held[state]
        )
        yield f"  {name:<{max(map(len, names))}}  {', '.join(counts)}"
    if len(queues) > len(names):
        yield f"  and {len(queues) - len(names):,} more, which --format json lists"


def _finding(group: Group[Finding]) -> Iterator[str]:
    finding = group.cause
    severity = paint(finding.severity, "red" if finding.severity == "breaking" else "yellow")
    yield f"{_count(group)}  {severity}  {finding.rule}  {printable(finding.subject.strip())}"
    yield f"  {printable(finding.message)}"
    place = (
        f"{finding.path}:{finding.line}{' (at the base)' if finding.at_base else ''}" if finding.path else ""
    )
    yield from _details(group, {"at:": place, "worker:": finding.worker, "fix:": finding.remedy})


def _obstacle(group: Group[str]) -> Iterator[str]:
    sentence = f"{'Each' if group.count > 1 else 'It'} {group.cause}."
    yield f"{_count(group)}  {paint('not checked', 'yellow')}  {sentence}"
    yield from _details(group, {})


def _reliance(group: Group[Reliance]) -> Iterator[str]:
    kind, name, member = group.cause
    support = printable(_SUPPORTS[kind].format(name, short(name), member))
    yield f"{_count(group)}  {paint('old format', 'blue')}  Keep {support}."
    yield from _details(group, {})


def _details(group: Group[Any], more: dict[str, str]) -> Iterator[str]:
    shown = group.ids[:_IDS_SHOWN]
    ids = listed([*shown, f"{group.count - len(shown):,} more"] if group.count > len(shown) else shown)
    details = {"jobs:": listed(sorted(group.jobs), at_most=3), "ids:": ids} | more
    return (f"  {paint(f'{label:<8}', 'dim')} {printable(text)}" for label, text in details.items() if text)


def _count(group: Group[Any]) -> str:
    return paint(_payloads(group.count), "bold")


def _payloads(number: int) -> str:
    return f"{number:,} payload{'' if number == 1 else 's'}"


def _answers(tally: Tally) -> Iterator[str]:
    counts = tally.counts
    shares = ", ".join(f"{counts[state]:,} {words}" for state, words in _STATES.items() if counts[state])
    yield f"{_payloads(counts.total())}: {shares}." if counts else "No payload was found."
    deploy = [paint("yes", "green"), paint("no", "red"), paint("cannot tell", "yellow")][tally.status]
    yield f"Safe to deploy: {deploy}."
    retire = paint("not yet", "yellow") if tally.reliances else deploy
    yield f"Safe to retire old formats: {retire}."
