"""Counts payloads by cause, keeping only a few ids of each."""

from collections import Counter
from collections.abc import Hashable
from typing import Generic, TypeVar

from queuesafe.finding import Finding
from queuesafe.payloads.decryption import ENCRYPTED, WRONG_KEY
from queuesafe.payloads.envelope import Payload
from queuesafe.payloads.record import Place
from queuesafe.real_payloads.judge import Outcome
from queuesafe.real_payloads.old_formats import Reliance

IDS_KEPT = 1000

Cause = TypeVar("Cause")


class Group(Generic[Cause]):
    def __init__(self, cause: Cause) -> None:
        self.cause = cause
        self.count = 0
        self.ids: list[str] = []
        # The queued classes that carry it.
        self.jobs: set[str] = set()


class Tally:
    def __init__(self) -> None:
        # Each payload counts once: failing, unverified, encrypted, unreadable, old_format or current.
        self.counts: Counter[str] = Counter()
        self.findings: dict[Hashable, Group[Finding]] = {}
        self.reliances: dict[Hashable, Group[Reliance]] = {}
        self.obstacles: dict[Hashable, Group[str]] = {}
        self.unseen: Counter[str] = Counter()
        self.dropping: Counter[str] = Counter()
        self.notes: list[str] = []
        # The live stores that were read, what each holds, and the queue connections that were not read.
        self.stores: list[str] = []
        self.places: Counter[Place] = Counter()
        self.unread_connections: dict[str, str] = {}

    @property
    def status(self) -> int:
        return 1 if self.findings else 2 if self.obstacles or self.unread_connections else 0

    def add(self, payload: Payload, id_: str, outcome: Outcome) -> None:
        findings, reliances, unseen, dropping = outcome
        state = "current"
        if reliances and not findings:
            state = "old_format"
            for reliance in reliances:
                _count(self.reliances, reliance, reliance, payload, id_)
        if payload.obstacle:
            state = "encrypted" if payload.obstacle in (ENCRYPTED, WRONG_KEY) else "unreadable"
            _count(self.obstacles, (payload.obstacle, payload.name), payload.obstacle, payload, id_)
        if findings:
            causes = {(f.identity, f.severity): f for f in sorted(findings, key=lambda f: f.message)}
            state = "failing" if any(severity == "breaking" for _, severity in causes) else "unverified"
            for key, finding in causes.items():
                _count(self.findings, key, finding, payload, id_)
        if unseen or dropping:
            self.unseen.update(unseen)
            self.dropping.update(dropping)
        self.counts[state] += 1


def _count(
    groups: dict[Hashable, Group[Cause]], key: Hashable, cause: Cause, payload: Payload, id_: str
) -> None:
    group = groups.get(key) or groups.setdefault(key, Group(cause))
    group.count += 1
    if payload.name:
        group.jobs.add(payload.name)
    if len(group.ids) < IDS_KEPT:
        group.ids.append(id_)


def largest_first(groups: dict[Hashable, Group[Cause]]) -> list[Group[Cause]]:
    return sorted(groups.values(), key=lambda group: (-group.count, repr(group.cause), sorted(group.jobs)))
