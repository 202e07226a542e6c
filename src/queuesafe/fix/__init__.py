"""Edits that make a change compatible with payloads already in the queue."""

import time
from collections.abc import Iterable
from contextlib import suppress

from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings

# Each preview runs the checker again, and a comment has room for only so many.
_MOST_PREVIEWS = 20
# The verdict waits for the previews, so none is begun after this long.
_SECONDS = 15


def preview(
    change: Change, settings: Settings, findings: Iterable[Finding]
) -> dict[tuple[str, str, str | None], str]:
    """The edit that `queuesafe fix` makes for each finding, as a unified diff. It needs no work tree.

    A preview is an extra beside a verdict, so it never raises: a finding with no edit has no entry.
    """
    diffs, deadline = {}, time.monotonic() + _SECONDS
    with suppress(Exception):
        if breaking := [finding for finding in findings if finding.severity == "breaking"]:
            from queuesafe.fix.diff import unified
            from queuesafe.fix.draft import Draft
            from queuesafe.fix.mend import mend
            from queuesafe.fix.remedies import RULES
            from queuesafe.php.source import decode

            wanted = [finding.identity for finding in breaking if finding.rule in RULES]
            draft = Draft(change, settings)
            for identity in wanted[:_MOST_PREVIEWS]:
                if time.monotonic() > deadline:
                    break
                with suppress(Exception):
                    diffs[identity] = decode(unified(mend(draft, {identity})))
    return diffs
