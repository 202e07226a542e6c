"""Edits that make a change compatible with payloads already in the queue."""

from collections.abc import Iterable
from contextlib import suppress

from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings


def preview(
    change: Change, settings: Settings, findings: Iterable[Finding]
) -> dict[tuple[str, str, str | None], str]:
    """The edit that `queuesafe fix` makes for each finding, as a unified diff. It needs no work tree.

    A preview is an extra beside a verdict, so it never raises: a finding with no edit has no entry.
    """
    with suppress(Exception):
        if breaking := [finding for finding in findings if finding.severity == "breaking"]:
            from queuesafe.fix.previews import previews

            return previews(change, settings, breaking)
    return {}
