"""The migration plans that a change adds."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from queuesafe.finding import Finding
from queuesafe.gate.markdown import decode, fingerprint
from queuesafe.gate.names import Names, has_name
from queuesafe.gate.placeholders import is_written
from queuesafe.gate.places import is_markdown
from queuesafe.gate.sections import QUESTIONS, Section, sections
from queuesafe.git.snapshot import Change, Snapshot
from queuesafe.wording import listed


class Plan(NamedTuple):
    path: str
    text: str
    # All of a new section; of one that the base had, only what was added to it.
    new_text: str
    unanswered: list[str]


class Plans:
    def __init__(self, change: Change, names: Names) -> None:
        self._base = change.base
        self._names = names
        self._plans = [
            Plan(section.path, section.text, self._new_text(section), _unanswered(section))
            for section in _sections(change.head, change.paths)
            if names.may_be_in(section.text)
        ]

    def plan_for(self, finding: Finding) -> Plan | None:
        """The new plan for a finding, finished or not."""
        plans = [plan for plan in self._plans if self._is_for(plan, finding) and _is_new(plan, finding)]
        return min(plans, key=lambda plan: len(plan.unanswered), default=None)

    def missing_for(self, finding: Finding) -> str | None:
        name = self._names.required(finding)
        if plan := self.plan_for(finding):
            if not plan.unanswered:
                return None
            questions = listed([f'"{question}"' for question in plan.unanswered])
            return f"an answer to {questions} in the plan for `{name}` in `{plan.path}`"
        subject = name + finding.subject.removeprefix(finding.short_class)
        wanted = f'a "Queue migration" section that names `{subject}`'
        if any(self._is_for(plan, finding) for plan in self._plans):
            return f"{wanted} (one that the base already had does not count)"
        for plan in self._plans:
            if self._names.has_class(plan.new_text, finding):
                return f"{wanted} (the one in `{plan.path}` names only the class)"
        return wanted

    def _is_for(self, plan: Plan, finding: Finding) -> bool:
        has_member = finding.member is None or has_name(plan.text, finding.member)
        return has_member and self._names.has_class(plan.text, finding)

    def _new_text(self, section: Section) -> str:
        whole = fingerprint(section.text)
        texts = {fingerprint(block.text): block.text for block in section.blocks}
        if whole in self._old:
            return ""
        kept = {part for parts in self._old.values() if parts <= texts.keys() for part in parts}
        return "\n".join(text for part, text in texts.items() if part not in kept)

    @cached_property
    def _old(self) -> dict[str, set[str]]:
        """The fingerprint of each finished plan at the base, and those of its blocks."""
        return {
            fingerprint(section.text): {fingerprint(block.text) for block in section.blocks}
            for section in _sections(self._base, self._base.blobs)
            if not _unanswered(section)
        }


def _sections(snapshot: Snapshot, paths: Iterable[str]) -> list[Section]:
    files = filter(is_markdown, paths)
    return [section for path in files for section in sections(decode(snapshot.read(path)), path)]


def _is_new(plan: Plan, finding: Finding) -> bool:
    """Text added to an old plan renews it only for the findings that this text names."""
    return any(has_name(plan.new_text, name) for name in (finding.short_class, finding.member) if name)


def _unanswered(section: Section) -> list[str]:
    answers = section.answers()
    asked = {answer.question for answer in answers}
    blank = {answer.question for answer in answers if not is_written("\n".join(answer.lines))}
    return [question for question in QUESTIONS if question in blank or question not in asked]
