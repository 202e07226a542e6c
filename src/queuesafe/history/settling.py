"""Decides, from history, the cases that the two sides of a change leave open."""

from collections.abc import Sequence

from queuesafe.change.programs import Program
from queuesafe.git.history import Unavailable
from queuesafe.history.blame import MAPPING_RULE, is_same
from queuesafe.history.expiry import Fate, Payloads, fates
from queuesafe.history.needs import needs
from queuesafe.history.notes import lacking_note, notes, remark
from queuesafe.history.older_writers import Written, may_be_stored, written
from queuesafe.history.sieve import Identity, Sieve, identity, is_only_accepted
from queuesafe.history.tolerance import Weakened
from queuesafe.history.unions import last_passed
from queuesafe.history.unseen_writers import in_doubt
from queuesafe.history.writers import Writers, date
from queuesafe.judging.findings import Case, merge


def settle(sieve: Sieve, waiting: list[Case], stricter: list[Weakened], certain: set[Identity]) -> list[Case]:
    """`certain` are the findings that stand whatever history says."""
    writers, program = sieve.writers, sieve.program
    shared = [case for case in waiting if identity(case) in certain]
    waiting = [case for case in waiting if identity(case) not in certain]
    if writers.remote:
        # Dearer than a look at history, but cheaper than a fetch.
        stricter = [each for each in stricter if may_be_stored(program, each.name)]
    if not waiting and not stricter:
        return shared
    try:
        with writers.reading():
            found, is_cut = all_fates(writers, program, waiting, stricter), writers.timeline.is_cut
    except Unavailable:
        found, is_cut = [(case, Fate("unproven")) for case in waiting], True
    # Where several classes or releases share a finding, the one that needs it longest speaks for it.
    found.sort(key=lambda pair: pair[1].length, reverse=True)
    reported = {key[1:] for key in certain}
    kept = [(case, fate) for case, fate in found if fate.stands and identity(case)[1:] not in reported]
    reported |= {identity(case)[1:] for case, _ in kept}
    doubts = [c for c in in_doubt(program, stricter) if identity(c)[1:] not in reported] if is_cut else []
    freed = [(case, fate) for case, fate in found if identity(case)[1:] not in reported]
    sieve.notes += notes([(merge([case])[0].subject, fate) for case, fate in freed], writers)
    if is_cut and (doubts or any(fate.why == "unproven" for _, fate in kept)):
        sieve.notes.append(lacking_note(writers))
    for key, fate in {identity(case): fate for case, fate in reversed(kept)}.items():
        if text := remark(fate):
            sieve.remarks[key] = date(fate.free_from) if fate.free_from else "", text
    return [*shared, *(case for case, _ in kept), *doubts]


def all_fates(
    writers: Writers, program: Program, waiting: Sequence[Case], stricter: Sequence[Weakened]
) -> list[tuple[Case, Fate]]:
    found: list[Written] = []
    claims: list[Case] = []
    unborne: list[Case] = []
    for case in waiting:
        if case.rule != MAPPING_RULE and is_only_accepted(case):
            last = last_passed(writers, program, case)
            found += [Written(*last)] if last else []
            unborne += [] if last else [case]
        elif writers.released or case.rule == MAPPING_RULE:
            claims.append(case)
        else:
            found.append(Written(case, 0))
    if writers.released or len(writers.timeline.releases) > 1:
        judged = written(writers, program, claims, stricter)
        found += (
            each for each in judged if not any(is_same(each.case, c) for c in waiting if c not in claims)
        )
    unborne += (case for case in claims if not any(each.case is case for each in found))
    dated = zip((case for case, _ in found), fates(writers, [*map(_payloads, found)]), strict=True)
    return [*dated, *((case, _without_writer(writers, case)) for case in unborne)]


def _payloads(found: Written) -> Payloads:
    restoration = found.case.restoration
    writer, name, shape = restoration.writer, restoration.name, restoration.old
    return Payloads(found.position, writer, (name,), needs(writer, name, shape, found.case.trails))


def _without_writer(writers: Writers, case: Case) -> Fate:
    if is_only_accepted(case):
        return Fate("expired" if writers.spans_window else "unproven")
    return Fate("unproven" if writers.timeline.is_cut else "unreleased")
