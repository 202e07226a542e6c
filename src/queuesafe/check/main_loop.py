"""Checks old payloads on the new code, then new payloads on the old code, then the change as a whole."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.history.sieve import Sieve
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import change_findings
from queuesafe.judging.rule import Checked
from queuesafe.settings import Settings

if TYPE_CHECKING:
    from queuesafe.history.writers import Remote


def findings_in(
    change: Change,
    settings: Settings,
    programs: Sequence[Program],
    remote: "Remote | None",
    seen: Callable[[Case], Case],
) -> tuple[list[Finding], list[str]]:
    """With the notes. History is fetched only through `remote`."""
    checked, sieves = Checked(change, settings, programs, []), [Sieve(change, p, remote) for p in programs]
    for sieve in sieves if settings.released else ():
        sieve.writers.check_patterns()
    found = [finding for sieve in sieves for finding in sieve.findings(seen)]
    for sieve in sieves:
        # An edit that breaks old payloads is not reported again for the way back.
        found += (f for f in sieve.rollout_findings() if f.identity[1:] not in sieve.broken)
    of_whole_change = change_findings(checked, last=False)
    for sieve in sieves:
        of_whole_change = sieve.of_whole_change(of_whole_change)
    found = change_findings(checked._replace(reported=found + of_whole_change), last=True)
    return found, [note for sieve in sieves for note in sieve.notes]
