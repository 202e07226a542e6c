"""Turns the problems of single classes into findings: one for each cause."""

from collections.abc import Iterable
from typing import NamedTuple

from queuesafe.finding import Excerpt, Finding, Severity
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, place_of
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Trail
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode

_MOST_KEYS_SHOWN = 8


class Case(NamedTuple):
    rule: str
    problem: Problem
    restoration: Restoration
    trails: list[Trail]

    @property
    def severity(self) -> Severity:
        return _severity(self.problem, self.restoration.rollback)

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


def finding_of(rule: str, problem: Problem, affects: Iterable[str], rollback: bool = False) -> Finding:
    """At a line of the head if the problem has one, so that it can take a link and an ignore comment."""
    read, written = problem.read_at, problem.written_at
    at_head, at_base = (written, read) if rollback else (read, written)
    place = at_head or at_base
    assert place
    finding = Finding(
        rule,
        _severity(problem, rollback),
        problem.class_name,
        problem.member,
        tuple(sorted(set(affects))),
        place.source.path,
        place.node.start_point.row + 1,
        problem.rollout,
        "release code that reads the new format first, and dispatch it once no old worker is left",
        problem.member_kind,
        at_base=at_head is None,
        successor=(problem.successor[1] or problem.successor[0]) if problem.successor else "",
    )
    if rollback:
        return finding
    return finding._replace(
        message=problem.message,
        remedy=problem.remedy,
        worker=problem.worker,
        excerpt=excerpt(place, problem.note),
    )


def _severity(problem: Problem, rollback: bool) -> Severity:
    return "rollout" if rollback else "breaking" if problem.certain else "unverified"


def _finding(case: Case) -> Finding:
    problem, restoration = case.problem, case.restoration
    placed = problem._replace(
        read_at=_in_project(restoration.reader, problem.read_at, restoration.new),
        written_at=_in_project(restoration.writer, problem.written_at, restoration.old),
    )
    finding = finding_of(case.rule, placed, (), restoration.rollback)
    return finding._replace(
        trail=case.trails[0].spelt(finding.subject), queued="" if restoration.rollback else _sketch(case)
    )


def _in_project(revision: Revision, place: Place | None, shape: Shape | None) -> Place | None:
    """A place in vendor/, or none, gives way to the class's name."""
    if place and place.source.path in revision.codebase.snapshot.blobs:
        return place
    return place_of(shape.declared) if shape else None


def excerpt(place: Place, note: str) -> Excerpt:
    content, start, end = place.source.content, place.node.start_byte, place.node.end_byte
    before = decode(content[content.rfind(b"\n", 0, start) + 1 : start]).removeprefix("\ufeff")
    rest = decode(content[start : (content.find(b"\n", start) + 1 or len(content))]).rstrip()
    return Excerpt(
        before + rest, len(before), len(before) + min(len(decode(content[start:end])), len(rest)), note
    )


def _sketch(case: Case) -> str:
    """`Report {id, format}`: the keys that a payload may have, but for Laravel's own."""
    restoration = case.restoration
    if not case.problem.arrival:
        return ""
    slots = (s for s in restoration.stored.slots if s.values and not (s.prop and s.prop.source.is_stub))
    keys = [slot.name for slot in slots if not slot.optional or restoration.assigned(slot).always]
    shown = keys if len(keys) <= _MOST_KEYS_SHOWN else [*keys[:_MOST_KEYS_SHOWN], "..."]
    return f"{restoration.old.declared.short} {{{', '.join(shown)}}}"
