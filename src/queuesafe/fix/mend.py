"""Patches a draft until findings are gone. An edit is kept only if the checker confirms it."""

from collections.abc import Callable, Collection, Sequence

from queuesafe.fix.draft import Draft, Identity, Trouble
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.php.model.source import Source

# Raises LeftAlone for a path that must not be written.
Guard = Callable[[str], object]

_UNCONFIRMED = "`queuesafe check` could not confirm the usual edit here"


def mend(draft: Draft, wanted: Collection[Identity], guard: Guard) -> Draft:
    """All or nothing: what an edit brings to light, such as private state behind an alias, is mended too."""
    others = {trouble for trouble in draft.proposals if trouble.identity not in wanted}
    # One finding may take two different edits, but never the same one twice.
    tried: set[tuple[Trouble, str]] = set()
    while troubles := [trouble for trouble in draft.proposals if trouble not in others]:
        patches: list[tuple[Trouble, Patch]] = []
        for trouble in troubles:
            patch = _patch_for(draft, trouble, trouble.identity in wanted)
            if (trouble, patch.summary) in tried:
                raise LeftAlone(_UNCONFIRMED)
            # A patch holds whole files, so a second one for the same file waits for the next round.
            if all(patch.files.keys().isdisjoint(other.files) for _, other in patches):
                _vet(patch, guard)
                patches.append((trouble, patch))
                tried.add((trouble, patch.summary))
        draft = draft.patched(patches)
    return draft


def mend_all(draft: Draft, wanted: Sequence[Identity], guard: Guard) -> tuple[Draft, dict[Identity, str]]:
    """As many as can be mended, and why not the others. Together first, since each round runs the checker."""
    refused = {
        t.identity: why for t, why in draft.proposals.items() if t.identity in wanted and isinstance(why, str)
    }
    wanted = [identity for identity in wanted if identity not in refused]
    try:
        return mend(draft, set(wanted), guard), refused
    except LeftAlone as reason:
        if len(wanted) == 1:
            return draft, refused | {wanted[0]: str(reason)}
    draft, first = mend_all(draft, wanted[: len(wanted) // 2], guard)
    draft, second = mend_all(draft, wanted[len(wanted) // 2 :], guard)
    return draft, refused | first | second


def _patch_for(draft: Draft, trouble: Trouble, was_asked_for: bool) -> Patch:
    proposal = draft.proposals[trouble]
    if isinstance(proposal, Patch):
        return proposal
    if was_asked_for:
        raise LeftAlone(proposal)
    subject = next(finding.subject for finding in draft.findings if finding.identity == trouble.identity)
    raise LeftAlone(f"the usual edit would leave {trouble.identity[0]} on {subject}, where {proposal}")


def _vet(patch: Patch, guard: Guard) -> None:
    for path, content in patch.files.items():
        guard(path)
        if Source("", content).unreadable:
            raise LeftAlone(_UNCONFIRMED)
