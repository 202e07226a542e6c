"""From a change to its findings. Cheap to import: the parser loads only if PHP changed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from queuesafe.change.opening import opened
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings

if TYPE_CHECKING:
    from queuesafe.history.window import Remote
    from queuesafe.judging.findings import Case
    from queuesafe.php.model.library import Shared


class Examined(NamedTuple):
    findings: list[Finding]
    # Such as why an edit that would break a payload is free.
    notes: tuple[str, ...] = ()
    # Every rollout finding, also those that `findings` leaves out because the edit breaks old payloads too.
    way_back: tuple[Finding, ...] = ()


def find_findings(
    change: Change,
    settings: Settings,
    shared: "Shared | None" = None,
    seen: "Callable[[Case], Case]" = lambda case: case,
) -> list[Finding]:
    """`shared` carries files from one run to the next, and `seen` is shown each case behind a finding."""
    return examine(change, settings, None, shared, seen).findings


def examine(
    change: Change,
    settings: Settings,
    remote: "Remote | None" = None,
    shared: "Shared | None" = None,
    seen: "Callable[[Case], Case]" = lambda case: case,
) -> Examined:
    """History is fetched only through `remote`."""
    with opened(change, settings, shared=shared) as programs:
        if not programs:
            return Examined([])
        from queuesafe.check.main_loop import Check

        check = Check(programs, remote)
        found = check.findings(seen)
    found.sort(key=lambda f: (f.severity == "rollout", f.path, f.line, f.class_name, f.member or ""))
    return Examined(found, tuple(dict.fromkeys(check.notes)), tuple(check.way_back))
