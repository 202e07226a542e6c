"""Checks old payloads on the new code, then new payloads on the old code, then the change as a whole."""

from collections.abc import Callable, Sequence

from queuesafe.change.programs import Program
from queuesafe.check.queues import with_older_senders
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.history.blame import old_payload_findings
from queuesafe.history.readers import keys_no_longer_read
from queuesafe.history.window import Remote, Window
from queuesafe.judging.affected_classes import restorations, way_back
from queuesafe.judging.findings import Case, merge
from queuesafe.judging.judge import change_findings, judge
from queuesafe.judging.registry import all_rules
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.settings import Settings


class Check:
    """Runs the rules, and consults history where a verdict needs it. Only `remote` may fetch any."""

    def __init__(
        self, change: Change, settings: Settings, programs: Sequence[Program], remote: Remote | None
    ) -> None:
        self._checked = Checked(change, settings, programs, [])
        self._windows = [Window.of(change, program, remote) for program in programs]
        # The classes and members that break old payloads, and what the head has in their place.
        self._broken: set[tuple[str, str | None] | None] = set()
        # Ready once `findings` has run: all that an old worker cannot do with new payloads.
        self.way_back: list[Finding] = []

    def findings(self, seen: Callable[[Case], Case]) -> list[Finding]:
        """`seen` is shown each case behind a finding about old payloads."""
        for window in self._windows:
            window.check_patterns()
        old = self._old_payloads(seen)
        new = self._new_payloads()
        # An edit that breaks old payloads is not reported again for the way back.
        repeated = [finding for finding in new if finding.identity[1:] in self._broken]
        found = [*old, *(finding for finding in new if finding not in repeated), *self._whole_change()]
        found = change_findings(self._checked._replace(reported=found), last=True)
        self.way_back = [*repeated, *(finding for finding in found if finding.severity == "rollout")]
        return found

    @property
    def notes(self) -> list[str]:
        _, settings, programs, _ = self._checked
        rules = (
            r for r in all_rules().values() if isinstance(r, ChangeRule) and r.name not in settings.disable
        )
        of_rules = (note for rule in rules for program in programs for note in rule.notes(program))
        return [*(note for window in self._windows for note in window.notes), *of_rules]

    def _old_payloads(self, seen: Callable[[Case], Case]) -> list[Finding]:
        def noted(case: Case) -> Case:
            self._broken |= {(case.problem.class_name, case.problem.member), case.problem.successor}
            return seen(case)

        return [
            f for each in self._windows for f in old_payload_findings(each, restorations(each.program), noted)
        ]

    def _new_payloads(self) -> list[Finding]:
        """Only the base's workers can meet them, so no older release is judged."""
        swapped = (way_back(each.program, keys_no_longer_read(each)) for each in self._windows)
        return [
            f for each in swapped for f in merge(case for restoration in each for case in judge(restoration))
        ]

    def _whole_change(self) -> list[Finding]:
        found = change_findings(self._checked, last=False)
        for window in self._windows:
            found = with_older_senders(window, found)
        return found
