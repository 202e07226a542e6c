"""Counts payloads by cause, keeping only a few ids of each."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

from queuesafe.finding import Finding
from queuesafe.payloads.base import DeployedCommit
from queuesafe.payloads.decryption import ENCRYPTED, WRONG_KEY
from queuesafe.payloads.envelope import Payload
from queuesafe.payloads.live.failures import Unread
from queuesafe.payloads.record import QueuePlace, Record
from queuesafe.php.model.source import fold, short
from queuesafe.real_payloads.judge import PayloadVerdict
from queuesafe.real_payloads.old_formats import Reliance

IDS_KEPT = 1000
# What a payload can come to, with the words for it.
VERDICTS = {
    "failing": "would fail",
    "unverified": "may fail",
    "encrypted": "encrypted",
    "unreadable": "unreadable",
    "accepted": "accepted as lost",
    "already_broken": "already broken",
    "old_format": "restored from an old format",
    "current": "restored",
}

Reason = TypeVar("Reason")


class Job(NamedTuple):
    record: Record
    payload: Payload
    # As the report prints it.
    id: str


class Group(Generic[Reason]):
    def __init__(self, cause: Reason) -> None:
        self.cause = cause
        self.count = 0
        self.ids: list[str] = []
        # The queued classes that carry it.
        self.jobs: set[str] = set()
        self.places: Counter[QueuePlace] = Counter()
        # By queue, when the last delayed job is due.
        self.due: dict[str, float] = {}
        # The table of each failed job, by the id that Laravel's commands take.
        self.failed: dict[str, str] = {}

    def add(self, job: Job) -> None:
        record, payload, id_ = job
        self.count += 1
        if payload.name:
            self.jobs.add(payload.name)
        if len(self.ids) < IDS_KEPT:
            self.ids.append(id_)
        if place := record.place:
            self.places[place] += 1
            if record.due_at:
                self.due[place.queue] = max(record.due_at, self.due.get(place.queue, 0))
            if place.state == "failed" and payload.id and len(self.failed) < IDS_KEPT:
                self.failed[payload.id] = place.source.table

    def count_in(self, *states: str) -> int:
        return sum(count for place, count in self.places.items() if place.state in states)


Groups = dict[Hashable, Group[Reason]]


class AcceptedLosses:
    """The jobs that `--accept-loss` names: by class, with or without its namespace, by id or by UUID."""

    def __init__(self, names: list[str]) -> None:
        self._names = {fold(name.lstrip("\\")): name for name in names if name.strip("\\")}
        self._used: set[str] = set()

    @property
    def unused(self) -> list[str]:
        return [name for key, name in self._names.items() if key not in self._used]

    def covers(self, payload: Payload, id_: str) -> bool:
        return self._has(id_, payload.uuid or "", payload.name, short(payload.name))

    def covers_finding(self, finding: Finding) -> bool:
        """A listener, mailable or notification is queued inside a job of Laravel's."""
        return self._has(finding.class_name, finding.short_class)

    def _has(self, *names: str) -> bool:
        found = self._names.keys() & map(fold, names)
        self._used |= found
        return bool(found)


class Tally:
    def __init__(self, environment: str | None, deployed: DeployedCommit | None, notes: list[str]) -> None:
        self.environment, self.deployed, self.notes = environment, deployed, notes
        # Each payload counts once, under the first of VERDICTS that is true of it.
        self.counts: Counter[str] = Counter()
        self.findings: Groups[Finding] = {}
        self.already_broken: Groups[Finding] = {}
        self.accepted: Groups[Finding] = {}
        self.reliances: Groups[Reliance] = {}
        self.obstacles: Groups[str] = {}
        self.unseen: Counter[str] = Counter()
        self.dropping: Counter[str] = Counter()
        # The live stores that were read, what each holds, and the connections in use that were not read.
        self.stores: list[str] = []
        self.places: Counter[QueuePlace] = Counter()
        self.unread: list[Unread] = []

    @property
    def status(self) -> int:
        return 1 if self.findings else 2 if self.obstacles or self.unread else 0

    def add(
        self, job: Job, outcome: PayloadVerdict, already_broken: frozenset[Finding], losses: AcceptedLosses
    ) -> None:
        findings, reliances, unseen, dropping, *_ = outcome
        obstacle, state = job.payload.obstacle, "current"
        is_accepted = bool(findings or obstacle) and losses.covers(job.payload, job.id)
        new = findings - already_broken
        accepted = {finding for finding in new if is_accepted or losses.covers_finding(finding)}
        if reliances and not new:
            state = "old_format"
            for reliance in reliances:
                _count(self.reliances, reliance, reliance, job)
        if already_broken:
            state = "already_broken"
            _count_findings(self.already_broken, already_broken, job)
        if accepted or (obstacle and is_accepted):
            state = "accepted"
            _count_findings(self.accepted, accepted, job)
        if obstacle and not is_accepted:
            state = "encrypted" if obstacle in (ENCRYPTED, WRONG_KEY) else "unreadable"
            _count(self.obstacles, (obstacle, job.payload.name), obstacle, job)
        if blocking := new - accepted:
            state = "failing" if any(finding.severity == "breaking" for finding in blocking) else "unverified"
            _count_findings(self.findings, blocking, job)
        if unseen or dropping:
            self.unseen.update(unseen)
            self.dropping.update(dropping)
        if job.record.place:
            self.places[job.record.place] += 1
        self.counts[state] += 1


def _count_findings(groups: Groups[Finding], findings: Iterable[Finding], job: Job) -> None:
    causes = {(f.identity, f.severity): f for f in sorted(findings, key=lambda f: f.message)}
    for key, finding in causes.items():
        _count(groups, key, finding, job)


def _count(groups: Groups[Reason], key: Hashable, cause: Reason, job: Job) -> None:
    (groups.get(key) or groups.setdefault(key, Group(cause))).add(job)


def by_queue(places: Counter[QueuePlace], store: str | None = None) -> dict[str, Counter[str]]:
    """How many payloads each queue has in each state, in one store or in all."""
    counts: dict[str, Counter[str]] = {}
    for place, count in sorted(places.items(), key=lambda item: item[0].queue):
        if store in (None, place.source.store):
            counts.setdefault(place.queue, Counter())[place.state] += count
    return counts


def largest_first(groups: Groups[Reason]) -> list[Group[Reason]]:
    return sorted(groups.values(), key=lambda group: (-group.count, repr(group.cause), sorted(group.jobs)))
