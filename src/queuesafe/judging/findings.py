"""Turns the problems of single classes into findings: one for each cause."""

from collections.abc import Iterable
from typing import NamedTuple

from queuesafe.finding import Excerpt, Finding, Severity
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem
from queuesafe.laravel.reachability.links import Trail
from queuesafe.php.model.source import decode

_MOST_KEYS_SHOWN = 8


class Case(NamedTuple):
    rule: str
    problem: Problem
    restoration: Restoration
    trails: list[Trail]

    @property
    def severity(self) -> Severity:
        return (
            "rollout" if self.restoration.rollback else "breaking" if self.problem.certain else "unverified"
        )

    def in_doubt(self, reason: str) -> "Case":
        return self._replace(
            problem=self.problem._replace(certain=False, message=f"{self.problem.message} {reason}")
        )


def merge(cases: Iterable[Case]) -> list[Finding]:
    surest: dict[tuple[bool, str, str, str | None], Finding] = {}
    affected: dict[tuple[bool, str, str, str | None], set[str]] = {}
    for case in cases:
        problem, rollback = case.problem, case.restoration.rollback
        key = rollback, case.rule, problem.class_name, problem.member
        if key not in surest or (case.severity, surest[key].severity) == ("breaking", "unverified"):
            surest[key] = _finding(case)
        affected.setdefault(key, set()).update(trail.root.name for trail in case.trails)
    return [finding._replace(affects=tuple(sorted(affected[key]))) for key, finding in surest.items()]


def _finding(case: Case) -> Finding:
    problem, rollback = case.problem, case.restoration.rollback
    place, at_base = _place(case)
    finding = Finding(
        case.rule,
        case.severity,
        problem.class_name,
        problem.member,
        (),
        place.source.path,
        place.node.start_point.row + 1,
        problem.rollout if rollback else problem.message,
        "release code that reads the new format first, and dispatch it once no old worker is left"
        if rollback
        else problem.remedy,
        problem.member_kind,
        at_base=at_base,
        successor=(problem.successor[1] or problem.successor[0]) if problem.successor else "",
    )
    finding = finding._replace(trail=case.trails[0].spelt(finding.subject))
    if rollback:
        return finding
    return finding._replace(excerpt=excerpt(place, problem.note), queued=_sketch(case), worker=problem.worker)


def _place(case: Case) -> tuple[Place, bool]:
    """A line of the head if there is one, so that it can be linked to and take an ignore comment."""
    restoration, problem = case.restoration, case.problem
    sides = [
        (restoration.reader, problem.read_at, restoration.new),
        (restoration.writer, problem.written_at, restoration.old),
    ]
    for at_base, (revision, place, shape) in enumerate(sides[::-1] if restoration.rollback else sides):
        if not place or place.source.is_stub or place.source.path not in revision.codebase.snapshot.blobs:
            place = Place(shape.declared.source, shape.declared.name_node) if shape else None
        if place:
            return place, bool(at_base)
    raise AssertionError("the writer always has the class")


def excerpt(place: Place, note: str) -> Excerpt:
    content, start, end = place.source.content, place.node.start_byte, place.node.end_byte
    before = decode(content[content.rfind(b"\n", 0, start) + 1 : start]).removeprefix("\ufeff")
    rest = decode(content[start : (content.find(b"\n", start) + 1 or len(content))]).rstrip()
    return Excerpt(
        before + rest, len(before), len(before) + min(len(decode(content[start:end])), len(rest)), note
    )


def _sketch(case: Case) -> str:
    """`Report {id, format}`: the keys that a payload may have."""
    restoration = case.restoration
    if not case.problem.arrival:
        return ""
    slots = (slot for slot in restoration.stored.slots if slot.values)
    keys = [slot.name for slot in slots if not slot.optional or restoration.assigned(slot).always]
    shown = keys if len(keys) <= _MOST_KEYS_SHOWN else [*keys[:_MOST_KEYS_SHOWN], "..."]
    return f"{restoration.old.declared.short} {{{', '.join(shown)}}}"
