"""The edits of `queuesafe fix`, shared out among the findings that they mend."""

import time
from collections.abc import Sequence

from queuesafe.fix.diff import unified
from queuesafe.fix.draft import Draft
from queuesafe.fix.mend import mend_all
from queuesafe.fix.mendable import Identity
from queuesafe.fix.patch import LeftAlone
from queuesafe.git.snapshot import Change
from queuesafe.php.model.source import decode
from queuesafe.settings import Settings

# The verdict waits for the previews, so no edit is tried after this long.
_SECONDS = 15


def previews(change: Change, settings: Settings, wanted: Sequence[Identity]) -> dict[Identity, str]:
    """Each file is shown once, with the first finding that edits it, so that the diffs apply together."""
    deadline = time.monotonic() + _SECONDS

    def in_time(path: str) -> None:
        if time.monotonic() > deadline:
            raise LeftAlone("time is up")

    draft, _ = mend_all(Draft(change, settings), wanted, in_time)
    causes: dict[str, Identity] = {}
    paths: dict[Identity, set[str]] = {}
    shown: set[str] = set()
    for (identity, stored_class), patch in draft.patches:
        # What an edit brought to light belongs to the finding that asked for that edit.
        cause = identity if identity in wanted else causes.get(stored_class, wanted[0])
        causes[stored_class] = cause
        paths.setdefault(cause, set()).update(patch.files.keys() - shown)
        shown.update(patch.files)
    return {identity: decode(unified(draft, files)) for identity, files in paths.items() if files}
