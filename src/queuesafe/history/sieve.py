"""Passes on what the deployed code visibly queues, and asks history only about the rest."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change, compare
from queuesafe.history.blame import MAPPING_RULE
from queuesafe.history.builders import a_builder
from queuesafe.history.needs import needs
from queuesafe.history.tolerance import Weakened, weakened
from queuesafe.judging.affected_classes import restorations
from queuesafe.judging.findings import Case, merge
from queuesafe.judging.judge import judge
from queuesafe.laravel.framework.versions import in_package
from queuesafe.rules.queue_abandoned import dropped
from queuesafe.settings import DEFAULT_RETENTION, FOREVER

if TYPE_CHECKING:
    from queuesafe.history.writers import Remote, Writers

Identity = tuple[str, str, str | None]
QUEUE_RULE = "queue-abandoned"
# The rules that judge where the base has queued its jobs.
_ABOUT_THE_BASE = (QUEUE_RULE, "connection-removed")


def identity(case: Case) -> Identity:
    return case.rule, case.problem.class_name, case.problem.member


def deciding_paths(case: Case) -> list[str]:
    """The files of a stored class and of what holds it."""
    shapes = (case.restoration.old, *(link.holder for trail in case.trails for link in trail.links))
    return [*dict.fromkeys(c.source.path for s in shapes for c in s.lineage if not c.source.is_stub)]


def is_only_accepted(case: Case) -> bool:
    """Whether the base takes what the head refuses, but does not itself write it."""
    if case.rule != "type-changed":
        return case.rule == MAPPING_RULE
    from queuesafe.history.unions import is_never_passed

    return is_never_passed(case)


class Sieve:
    """For one program. `notes` and `broken` are ready once `findings` has run."""

    def __init__(self, change: Change, program: Program, remote: "Remote | None" = None) -> None:
        self.change, self.program, self._remote = change, program, remote
        self.settings = program.base.settings
        program.base.codebase.library.facts.setdefault((Sieve, program.base), self)
        self.notes: list[str] = []
        # The classes and members that break old payloads, and what the head has in their place.
        self.broken: set[tuple[str, str | None] | None] = set()
        # The findings that history has more to say of: the day from which each is free, if any, and why.
        self.remarks: dict[Identity, tuple[str, str]] = {}

    @staticmethod
    def of(change: Change, program: Program) -> "Sieve":
        """The one that this check uses already, with the history that it has read and may fetch."""
        return program.base.codebase.library.fact((Sieve, program.base), lambda: Sieve(change, program))

    @cached_property
    def days(self) -> int:
        if self.settings.retention is not None:
            return self.settings.retention
        is_package = in_package(self.program.base, (*self.program.paths, "")[0])
        return FOREVER if is_package else DEFAULT_RETENTION

    @cached_property
    def writers(self) -> "Writers":
        from queuesafe.history.writers import Writers

        return Writers(self.change, self.program, self.days, self._remote)

    def findings(self, seen: Callable[[Case], Case]) -> list[Finding]:
        """About old payloads. `seen` is shown each case behind one."""

        def noted(case: Case) -> Case:
            self.broken |= {identity(case)[1:], case.problem.successor}
            return seen(case)

        return [*map(self._dated, merge(map(noted, self._cases())))]

    def rollout_findings(self) -> list[Finding]:
        """About new payloads on an old worker, for which history plays no part."""
        way_back = restorations(self.program, rollback=True)
        return [*map(self._dated, merge(case for restoration in way_back for case in judge(restoration)))]

    def _cases(self) -> Iterator[Case]:
        certain: set[Identity] = set()
        waiting: list[Case] = []
        stricter: list[Weakened] = []
        for restoration in restorations(self.program):
            for case in judge(restoration):
                if identity(case) in certain or self._stands_anyway(case):
                    certain.add(identity(case))
                    yield case
                else:
                    waiting.append(case)
            stricter += weakened(restoration)
        reported = {key[1:] for key in certain}
        stricter = [w for w in dict.fromkeys(stricter) if w not in reported]
        if waiting or stricter:
            from queuesafe.history.settling import settle

            yield from settle(self, waiting, stricter, certain)

    def _dated(self, finding: Finding) -> Finding:
        if finding.severity == "rollout" or finding.identity not in self.remarks:
            return finding
        free_from, remark = self.remarks[finding.identity]
        return finding._replace(free_from=free_from, message=f"{finding.message} {remark}")

    def of_whole_change(self, findings: list[Finding]) -> list[Finding]:
        """Takes the findings of the rules for a whole change, in any program."""
        hides = self.program.base.codebase.hides
        own = [
            f for f in findings if f.rule in _ABOUT_THE_BASE and f.severity != "rollout" and not hides(f.path)
        ]
        lost = [] if QUEUE_RULE in self.settings.disable else dropped(self.program, self.change)
        if not own and not lost:
            return findings
        from queuesafe.history.whole_changes import sifted

        return [finding for finding in findings if finding not in own] + sifted(self, own, lost)

    def _stands_anyway(self, case: Case) -> bool:
        """Whether what is deployed today writes it, or else nothing can expire."""
        restoration, released = case.restoration, self.settings.released
        if not released and self.days == FOREVER:
            return True
        if is_only_accepted(case) or self.settings.exhaustive:
            return False
        unreleased = self._unreleased if released else set()
        if not unreleased.isdisjoint(deciding_paths(case)):
            return False
        wanted = needs(restoration.writer, restoration.name, restoration.old, case.trails)
        builders = (a_builder(restoration.writer, each) for each in wanted or () if each.path)
        return wanted is None or any(path and path not in unreleased for path in builders)

    @cached_property
    def _unreleased(self) -> set[str]:
        """The paths that differ between the base and what is deployed."""
        return set(compare(self.change.base.revision, self.writers.newest).paths)
