"""Marks the findings that `queuesafe fix` mends, and those for which it has a question.

`check` and `fix` ask the same remedies about the same cases, so they agree. A run with no finding loads none.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from queuesafe.finding import Finding
from queuesafe.git.run import GitFailed
from queuesafe.git.snapshot import Change

if TYPE_CHECKING:
    from queuesafe.fix.patch import Patch
    from queuesafe.judging.findings import Case

Identity = tuple[str, str, str | None]


@contextmanager
def optional() -> Iterator[None]:
    """A suggestion must never cost the verdict, unless git itself has failed."""
    try:
        yield
    except GitFailed:
        raise
    except Exception:
        return


class Proposals:
    """For each finding, and each stored class that it reaches: the patch, or why there is none."""

    def __init__(self, is_optional: bool = False) -> None:
        self._guard = optional if is_optional else nullcontext
        self.by_finding: dict[Identity, dict[str, Patch | str]] = {}

    def seen(self, case: "Case") -> "Case":
        if case.restoration.rollback:
            return case
        found = self.by_finding.setdefault((case.rule, case.problem.class_name, case.problem.member), {})
        if not any(isinstance(each, str) for each in found.values()):
            found[case.restoration.name] = "no edit could be worked out"
            with self._guard():
                from queuesafe.fix.remedies import proposal

                found[case.restoration.name] = proposal(case)
        return case

    def marked(self, findings: Iterable[Finding], change: Change) -> list[Finding]:
        return [self._marked(finding, change) for finding in findings]

    def _marked(self, finding: Finding, change: Change) -> Finding:
        if finding.severity == "rollout":
            return finding
        # The rule about queues says where adding the queue to Horizon's list would do.
        if finding.mendable:
            from queuesafe.fix.horizon import keep_queue

            self.by_finding[finding.identity] = {"": keep_queue(finding, change)}
        found = self.by_finding.get(finding.identity, {}).values()
        patches = [each for each in found if not isinstance(each, str)]
        if not patches or len(patches) < len(found):
            return finding._replace(mendable=False)
        question = next((patch.question for patch in patches if patch.question), "")
        return finding._replace(mendable=not question, question=question)
