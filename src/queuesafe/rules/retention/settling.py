"""Decides, from history, the cases that the two sides of a change leave open."""

from collections.abc import Sequence

from queuesafe.analysis.history.tolerance import Weakened
from queuesafe.analysis.history.writers import Writers, date
from queuesafe.analysis.programs import Program
from queuesafe.git.history import Unavailable
from queuesafe.git.releases import NOT_YET
from queuesafe.rules.common.findings import Case
from queuesafe.rules.retention.expiry import Fate, fates
from queuesafe.rules.retention.notes import lacking_note, notes, remark
from queuesafe.rules.retention.older_writers import Written, may_be_stored, written
from queuesafe.rules.retention.sieve import MAPPING_RULE, Identity, Sieve, identity
from queuesafe.rules.retention.unseen_writers import in_doubt


def settle(sieve: Sieve, waiting: list[Case], stricter: list[Weakened], certain: set[Identity]) -> list[Case]:
    """`certain` are the findings that stand whatever history says."""
    writers, program = sieve.writers, sieve.program
    shared = [case for case in waiting if identity(case) in certain]
    waiting = [case for case in waiting if identity(case) not in certain]
    if writers.remote:
        # Dearer than a look at history, but cheaper than a fetch.
        stricter = [each for each in stricter if may_be_stored(program, each.shape.name)]
    if not waiting and not stricter:
        return shared
    try:
        with writers.reading():
            found, is_cut = all_fates(writers, program, waiting, stricter), writers.timeline.is_cut
    except Unavailable:
        found, is_cut = [Fate(case, "unproven") for case in waiting], True
    reported = {key[1:] for key in certain}
    kept = [fate for fate in found if fate.stands and identity(fate.case)[1:] not in reported]
    reported |= {identity(fate.case)[1:] for fate in kept}
    doubts = [c for c in in_doubt(program, stricter) if identity(c)[1:] not in reported] if is_cut else []
    sieve.notes += notes([fate for fate in found if identity(fate.case)[1:] not in reported], writers)
    if is_cut and (doubts or any(fate.why == "unproven" for fate in kept)):
        sieve.notes.append(lacking_note(writers))
    # Where several classes or releases share a finding, the one that needs it longest speaks for it.
    kept.sort(key=lambda fate: (fate.free_from or NOT_YET, fate.replaced or NOT_YET), reverse=True)
    for key, fate in {identity(fate.case): fate for fate in reversed(kept)}.items():
        if text := remark(fate):
            sieve.remarks[key] = date(fate.free_from) if fate.free_from else "", text
    return [*shared, *(fate.case for fate in kept), *doubts]


def all_fates(
    writers: Writers, program: Program, waiting: Sequence[Case], stricter: Sequence[Weakened]
) -> list[Fate]:
    claims = [case for case in waiting if writers.released or case.rule == MAPPING_RULE]
    found = [Written(case, 0) for case in waiting if not (writers.released or case.rule == MAPPING_RULE)]
    if writers.released or len(writers.timeline.releases) > 1:
        found += written(writers, program, claims, stricter)
    result = list(fates(writers, found))
    for case in (case for case in claims if not any(each.case is case for each in found)):
        if case.rule == MAPPING_RULE:
            result.append(Fate(case, "expired" if writers.spans_window else "unproven"))
        else:
            result.append(Fate(case, "unproven" if writers.timeline.is_cut else "unreleased"))
    return result
