"""Edits that make a change compatible with payloads already in the queue."""

from collections.abc import Iterable

from queuesafe.finding import Finding
from queuesafe.fix.mendable import Identity, optional
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings


def preview(change: Change, settings: Settings, findings: Iterable[Finding]) -> dict[Identity, str]:
    """The edit that `queuesafe fix` makes for each finding, as a unified diff. It needs no work tree."""
    with optional():
        if wanted := [finding.identity for finding in findings if finding.mendable]:
            from queuesafe.fix.mend import previews

            return previews(change, settings, wanted)
    return {}
