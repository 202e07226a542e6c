"""Checks old payloads on the new code, then new payloads on the old code, then the change as a whole."""

from collections.abc import Callable, Sequence

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.at_base import open_questions
from queuesafe.history.readers import keys_no_longer_read
from queuesafe.history.window import Remote, Window
from queuesafe.judging.affected_classes import restorations, way_back
from queuesafe.judging.findings import Case, merge
from queuesafe.judging.judge import judge
from queuesafe.judging.occasions import change_rules


class Check:
    """Runs the rules, and consults history where a verdict needs it. Only `remote` may fetch any."""

    def __init__(self, programs: Sequence[Program], remote: Remote | None) -> None:
        self._windows = [Window.of(program, remote) for program in programs]
        # The classes and members that break old payloads, and what the head has in their place.
        self._broken: set[tuple[str, str | None] | None] = set()
        # Ready once `findings` has run: all that an old worker cannot do with new payloads, and any remarks.
        self.way_back: list[Finding] = []
        self.notes: list[str] = []

    def findings(self, seen: Callable[[Case], Case]) -> list[Finding]:
        """`seen` is shown each case behind a finding about old payloads."""
        for window in self._windows:
            window.check_patterns()
        found = [f for window in self._windows for f in self._old_payloads(window, seen)]
        new = [f for window in self._windows for f in self._new_payloads(window)]
        # An edit that breaks old payloads is not reported again for the way back.
        repeated = [finding for finding in new if finding.identity[1:] in self._broken]
        found += (finding for finding in new if finding not in repeated)
        for window in self._windows:
            for rule in change_rules(window.program):
                found = [*found, *rule.check(window.program, found)]
                window.notes += rule.notes(window.program)
            self.notes += window.notes
        self.way_back = [*repeated, *(finding for finding in found if finding.severity == "rollout")]
        return found

    def _old_payloads(self, window: Window, seen: Callable[[Case], Case]) -> list[Finding]:
        def noted(case: Case) -> Case:
            self._broken |= {(case.problem.class_name, case.problem.member), case.problem.successor}
            return seen(case)

        if not (at_base := open_questions(window, restorations(window.program))):
            return []
        from queuesafe.history.blame import old_payload_findings

        return old_payload_findings(window, at_base, noted)

    def _new_payloads(self, window: Window) -> list[Finding]:
        """Only the base's workers can meet them, so no older release is judged."""
        swapped = way_back(window.program, keys_no_longer_read(window))
        return merge(case for restoration in swapped for case in judge(restoration))
