"""Marks the findings for which `queuesafe fix` has an edit, in the same pass that finds them.

It asks the remedies themselves, while all that they need is at hand. A run with no finding loads none.
"""

from typing import TYPE_CHECKING

from queuesafe.finding import Finding
from queuesafe.fix import optional

if TYPE_CHECKING:
    from queuesafe.judging.findings import Case

# The hook must stay quick, so past these a finding is not asked about.
_MOST_FINDINGS = 50
_MOST_HEIRS = 40


class Mendable:
    def __init__(self) -> None:
        self._answers: dict[tuple[str, str, str | None], bool] = {}

    def seen(self, case: "Case") -> "Case":
        identity = case.rule, case.problem.class_name, case.problem.member
        is_new = identity not in self._answers and len(self._answers) < _MOST_FINDINGS
        if case.severity == "breaking" and is_new:
            self._answers[identity] = False
            with optional():
                self._answers[identity] = _has_few_heirs(case) and _has_remedy(case)
        return case

    def marked(self, findings: list[Finding]) -> list[Finding]:
        return [
            finding._replace(mendable=True)
            if finding.severity == "breaking" and self._answers.get(finding.identity)
            else finding
            for finding in findings
        ]


def _has_remedy(case: "Case") -> bool:
    from queuesafe.fix.patch import LeftAlone
    from queuesafe.fix.remedies import remedy

    try:
        patch = remedy(case)
    except LeftAlone:
        return False
    if case.rule != "class-removed":
        return True
    # An old name that is kept as a subclass keeps its private state.
    is_alias = any(b"class_alias" in content for content in patch.files.values())
    return all(_has_remedy(c) for c in _behind_alias(case) if is_alias or c.rule != "private-state-lost")


def _behind_alias(case: "Case") -> "list[Case]":
    """What is found once the old name leads to the new class."""
    from queuesafe.judging.judge import judge
    from queuesafe.judging.restoration import Restoration

    before, successor = case.restoration, case.problem.successor
    aliased = Restoration(before.writer, before.reader, before.name, before.old)
    aliased.new = successor and before.reader.codebase.shape(successor[0])
    return list(judge(aliased, ("class-removed",)))


def _has_few_heirs(case: "Case") -> bool:
    """An edit is tried on every class that shares the property."""
    arrival, codebase = case.problem.arrival, case.restoration.reader.codebase
    found = [arrival.prop.owner] if arrival else []
    for declared in found:
        paths = codebase.heir_paths(declared)
        if len(found) + len(paths) > _MOST_HEIRS:
            return False
        classes = (c for file in map(codebase.file, paths) if file for c in file.classes)
        found += [c for c in classes if declared.name in c.supertypes and c not in found]
    return True
