"""A check has two halves that do not depend on each other: old payloads, and the way back with the queues."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from queuesafe.analysis.edits import resting_on_constants
from queuesafe.analysis.programs import Program
from queuesafe.aside import aside, pays
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.rules.common.compare import change_findings
from queuesafe.rules.common.findings import Case
from queuesafe.rules.common.rule import Checked
from queuesafe.rules.retention.sieve import Sieve
from queuesafe.settings import Settings

if TYPE_CHECKING:
    from queuesafe.analysis.history.writers import Remote


class _SecondHalf(NamedTuple):
    # For each program.
    rollouts: list[list[Finding]]
    of_whole_change: list[Finding]
    notes: list[str]


def findings_in(
    change: Change,
    settings: Settings,
    programs: Sequence[Program],
    remote: "Remote | None",
    seen: Callable[[Case], Case],
) -> tuple[list[Finding], list[str]]:
    """With the notes. History is fetched only through `remote`, which two processes cannot do at once."""
    checked, sieves = Checked(change, settings, programs, []), [Sieve(change, p, remote) for p in programs]
    for sieve in sieves if settings.released else ():
        sieve.writers.check_patterns()
    at_once = bool(programs) and not remote and pays(sum(len(p.code_paths) for p in programs))
    if at_once:
        _share(programs)
    with aside(partial(_second_half, checked, sieves), at_once) as finish:
        found = [finding for sieve in sieves for finding in sieve.findings(seen)]
        notes = [note for sieve in sieves for note in sieve.notes]
        second = finish()
    # An edit that breaks old payloads is not reported again for the way back.
    for sieve, rollouts in zip(sieves, second.rollouts, strict=True):
        found += (finding for finding in rollouts if finding.identity[1:] not in sieve.broken)
    found = change_findings(checked._replace(reported=found + second.of_whole_change), last=True)
    return found, notes + second.notes


def _second_half(checked: Checked, sieves: list[Sieve]) -> _SecondHalf:
    rollouts = [sieve.rollout_findings() for sieve in sieves]
    found = change_findings(checked, last=False)
    for sieve in sieves:
        found = sieve.of_whole_change(found)
    return _SecondHalf(rollouts, found, [note for sieve in sieves for note in sieve.notes])


def _share(programs: Sequence[Program]) -> None:
    """What both halves need is worked out first, so that their processes hold it only once."""
    for program in programs:
        resting_on_constants(program)
    programs[0].base.codebase.library.share_with_fork()
