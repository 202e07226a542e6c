"""Patches a draft until findings are gone. An edit is kept only if the checker confirms it."""

import time
from collections.abc import Callable, Collection, Sequence

from queuesafe.fix.draft import Draft, FindingInClass
from queuesafe.fix.mendable import Identity
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.git.snapshot import Change
from queuesafe.php.model.source import Source, decode
from queuesafe.settings import Settings

# Raises LeftAlone for a path that must not be written.
Guard = Callable[[str], object]

_UNCONFIRMED = "`queuesafe check` could not confirm the usual edit here"
# The verdict waits for the previews, so no edit is tried after this long.
_PREVIEW_SECONDS = 15


def mend_all(draft: Draft, wanted: Sequence[Identity], guard: Guard) -> tuple[Draft, dict[Identity, str]]:
    """As many as can be mended, and why not the others. Together first, since each round runs the checker."""
    try:
        return _mend(draft, set(wanted), guard), {}
    except LeftAlone as reason:
        if len(wanted) == 1:
            return draft, {wanted[0]: str(reason)}
    draft, first = mend_all(draft, wanted[: len(wanted) // 2], guard)
    draft, second = mend_all(draft, wanted[len(wanted) // 2 :], guard)
    return draft, first | second


def previews(change: Change, settings: Settings, wanted: Sequence[Identity]) -> dict[Identity, str]:
    """Each file is shown once, with the first finding that edits it, so that the diffs apply together."""
    deadline = time.monotonic() + _PREVIEW_SECONDS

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
    return {identity: decode(draft.diff(files)) for identity, files in paths.items() if files}


def _mend(draft: Draft, wanted: Collection[Identity], guard: Guard) -> Draft:
    """All or nothing. What an edit brings to light, such as private state behind an alias, goes with it."""
    known = {finding.identity for finding in draft.findings}
    aliased = {name for rule, name, _ in wanted if rule == "class-removed"}

    def is_due(target: FindingInClass) -> bool:
        patch = draft.proposals[target]
        is_proved = isinstance(patch, Patch) and not patch.question
        is_uncovered = target.identity not in known
        return target.identity in wanted or (is_uncovered and (is_proved or target.stored_class in aliased))

    # One finding may take two different edits, but never the same one twice.
    tried: set[tuple[FindingInClass, str]] = set()
    while targets := [*filter(is_due, draft.proposals)]:
        patches: list[tuple[FindingInClass, Patch]] = []
        for target in targets:
            patch = draft.proposals[target]
            if isinstance(patch, str):
                raise LeftAlone(patch)
            if (target, patch.summary) in tried:
                raise LeftAlone(_UNCONFIRMED)
            # A patch holds whole files, so a second one for the same file waits for the next round.
            if all(patch.files.keys().isdisjoint(other.files) for _, other in patches):
                _vet(patch, guard)
                patches.append((target, patch))
                tried.add((target, patch.summary))
        draft = draft.patched(patches)
    return draft


def _vet(patch: Patch, guard: Guard) -> None:
    for path, content in patch.files.items():
        guard(path)
        if Source("", content).unreadable:
            raise LeftAlone(_UNCONFIRMED)
