"""Restores fixtures on paper, at the base and at the head."""

import re
from functools import cached_property

from queuesafe.change.programs import Program
from queuesafe.errors import CannotCheck
from queuesafe.finding import Finding
from queuesafe.php.model.source import encode
from queuesafe.real_payloads.fixture_file import Fixture
from queuesafe.real_payloads.judge import Judge
from queuesafe.real_payloads.parts import Part
from queuesafe.real_payloads.serialized import Unreadable, unserialize
from queuesafe.real_payloads.states import is_unchanged

# Objects and enums, and the strings that name a model or a listener.
_CLASS = re.compile(r'[OCE]:\d+:"([^":]+)|s:\d+:"(\w+\\[\w\\]+)"')


class Replay:
    def __init__(self, program: Program) -> None:
        self._program = program

    def new_failures(self, fixture: Fixture, path: str) -> list[Finding]:
        names = {"".join(found) for payload in fixture.payloads.values() for found in _CLASS.findall(payload)}
        if all(name.startswith("Illuminate\\") or is_unchanged(*self._program[:2], name) for name in names):
            return []
        now = _failures(self._at_head, fixture, path)
        before = {(f.class_name, f.member) for f in _failures(self._at_base, fixture, path)} if now else set()
        return [finding for finding in now if (finding.class_name, finding.member) not in before]

    @cached_property
    def _at_head(self) -> Judge:
        return Judge(self._program, are_old=True)

    @cached_property
    def _at_base(self) -> Judge:
        return Judge(Program(self._program.base, self._program.base, []), are_old=True)


def _failures(judge: Judge, fixture: Fixture, path: str) -> list[Finding]:
    parts: set[Part] = set()
    for payload in fixture.payloads.values():
        try:
            judge.splitter.add(unserialize(encode(payload)), "job", parts)
        except (Unreadable, UnicodeEncodeError):
            raise CannotCheck(
                f"a payload in {path} is damaged; restore the file from git, or delete it."
            ) from None
    # A fixture's arrays are made up, and have none of the real keys.
    found = (each for each in judge.outcome(frozenset(parts)).findings if each.rule != "array-key-missing")
    return sorted(found, key=lambda f: (f.severity, f.subject, f.message))
