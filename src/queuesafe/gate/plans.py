"""The migration plans that a change adds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from queuesafe.finding import Finding
from queuesafe.gate.markdown import decode, fingerprint
from queuesafe.gate.names import Names, has_member, has_name, is_named
from queuesafe.gate.placeholders import PLACEHOLDER, is_written, says_something
from queuesafe.gate.places import is_markdown
from queuesafe.gate.sections import QUESTIONS, Answer, Section, sections
from queuesafe.gate.touch_ups import TouchUps
from queuesafe.gate.verdict import Answers, Missing
from queuesafe.git.snapshot import Change, Snapshot
from queuesafe.wording import listed


class Plan(NamedTuple):
    path: str
    text: str
    # All of a new section; of one that the base had, only what was added to it.
    new_text: str
    unanswered: list[str]
    # Whether one of those has words after it, such as `n/a`, that say nothing.
    is_evaded: bool
    answers: Answers


class Plans:
    def __init__(self, change: Change, names: Names) -> None:
        self._names = names
        self._plans = _plans_in(change)

    def plan_for(self, finding: Finding) -> Plan | None:
        """The new plan for a finding, finished or not."""
        plans = [
            plan for plan in self._plans if self._is_for(plan, finding) and is_named(plan.new_text, finding)
        ]
        return min(plans, key=lambda plan: len(plan.unanswered), default=None)

    def answers_for(self, finding: Finding) -> Answers | None:
        plan = self.plan_for(finding)
        return plan.answers if plan and not plan.unanswered else None

    def missing_for(self, finding: Finding) -> Missing | None:
        if plan := self.plan_for(finding):
            if not plan.unanswered:
                return None
            questions = listed([f'"{question}"' for question in plan.unanswered])
            where = f"in `{plan.path}`" + ' (say what happens; "n/a" needs its reason)' * plan.is_evaded
            texts = (text for asked, text in plan.answers.by_question if asked in plan.unanswered)
            where += " (text such as `<id>` needs backticks)" * bool(re.search(PLACEHOLDER, " ".join(texts)))
            return Missing(f"an answer to {questions} in the plan for", self._names.asked_for(finding), where)
        name = self._names.asked_for(finding, with_member=True)
        wanted = Missing('a "Queue migration" section that names', name)
        if any(self._is_for(plan, finding) for plan in self._plans):
            return wanted._replace(after="(one that the base already had does not count)")
        for plan in self._plans:
            if self._names.has_class(plan.new_text, finding) and not finding.is_about_workers:
                return wanted._replace(after=f"(the one in `{plan.path}` names only the class)")
        return wanted

    def _is_for(self, plan: Plan, finding: Finding) -> bool:
        # The steps of every draft name a queue, which does not make it a plan for that queue.
        text = plan.text.partition("\nSteps\n")[0] if finding.is_about_workers else plan.text
        names_member = has_member(text, finding) or has_name(plan.answers.title, finding.member or "")
        return names_member and self._names.has_class(text, finding)


def added_plans(change: Change) -> list[Answers]:
    """Each plan that a change adds or adds to, whether or not a finding needs it."""
    return [plan.answers for plan in _plans_in(change) if fingerprint(plan.new_text)]


def _plans_in(change: Change) -> list[Plan]:
    if not (found := _sections(change.head, change.paths)):
        return []
    old = [section for section in _sections(change.base, change.base.blobs) if not _blank(section.answers())]
    edited = (section.text for section in old if section.path in change.paths)
    touch_ups = TouchUps(edited, (section.text for section in found))
    known = {fingerprint(each.own_text): {fingerprint(block.text) for block in each.blocks} for each in old}
    return [_plan(section, _new_text(section, known, touch_ups)) for section in found]


def _plan(section: Section, new_text: str) -> Plan:
    answers = section.answers()
    blank, evaded = _blank(answers), _evaded(answers)
    unanswered = [question for question in QUESTIONS if question in blank | evaded]
    by_question = tuple((answer.question, answer.text) for answer in answers)
    shown = Answers(section.path, section.line, by_question, section.title)
    return Plan(section.path, section.text, new_text, unanswered, bool(evaded - blank), shown)


def _new_text(section: Section, old: dict[str, set[str]], touch_ups: TouchUps) -> str:
    """`old` has the fingerprint of each finished plan of the base, and those of its blocks."""
    if fingerprint(section.own_text) in old:
        return ""
    texts = {fingerprint(block.text): block.text for block in section.blocks}
    if kept := {part for parts in old.values() if parts <= texts.keys() for part in parts}:
        return "\n".join(text for part, text in texts.items() if part not in kept)
    return section.text if (words := touch_ups.new_words(section.text)) is None else words


def _sections(snapshot: Snapshot, paths: Iterable[str]) -> list[Section]:
    files = filter(is_markdown, paths)
    return [section for path in files for section in sections(decode(snapshot.read(path)), path)]


def _blank(answers: Sequence[Answer]) -> set[str]:
    unasked = QUESTIONS.keys() - {answer.question for answer in answers}
    return unasked | {answer.question for answer in answers if not is_written("\n".join(answer.lines))}


def _evaded(answers: Sequence[Answer]) -> set[str]:
    """A word or two may answer one question, but not most of them."""
    repeats = Counter(text for text, _ in {(fingerprint(each.text), each.question) for each in answers})
    pasted = {text for text, count in repeats.items() if count > 2 and text.count(" ") < 2 and text.isascii()}
    return {
        answer.question
        for answer in answers
        if not says_something(answer.text) or fingerprint(answer.text) in (*pasted, answer.question.lower())
    }
