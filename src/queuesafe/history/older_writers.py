"""Judges the payloads of other releases than the base, opening only those in which a class differs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.history.blame import MAPPING_RULE, blamed, is_same
from queuesafe.history.tolerance import Weakened
from queuesafe.history.versions import Watch, versions
from queuesafe.history.watches import watch_of, watches_of
from queuesafe.history.writers import Writers
from queuesafe.judging.findings import Case
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import trails

# Before the window, a release is opened only to learn of a long delay, or for a note.
MOST_OPENED_BEFORE_WINDOW = 3


class Written(NamedTuple):
    case: Case
    # In the timeline: the last release whose payloads meet it.
    position: int


def written(
    writers: Writers, program: Program, claims: Sequence[Case], stricter: Sequence[Weakened]
) -> Iterator[Written]:
    """`claims` are cases of the base that count only if a release bears them out."""
    watched: dict[Watch, list[Case]] = {w: [] for each in stricter for w in watches_of(program.base, each)}
    for case in claims:
        watched.setdefault(watch_of(case), []).append(case)
    closed: set[Watch] = set()
    opened_before_window: set[int] = set()
    for watch, position, is_as_base, _ in versions(writers, watched) if watched else ():
        if watch in closed or not (watched[watch] or (not is_as_base and may_be_stored(program, watch.name))):
            continue
        if is_as_base:
            borne_out, others = [case for case in watched[watch] if case.rule != MAPPING_RULE], []
        else:
            if position >= writers.timeline.writers and not program.base.settings.exhaustive:
                opened_before_window.add(position)
                if len(opened_before_window) > MOST_OPENED_BEFORE_WINDOW:
                    return
            others = blamed(writers.at(position), program, watch.name, watch.words)
            borne_out = [case for case in watched[watch] if _bears_out(case, others, writers.at(position))]
            others = [other for other in others if not any(is_same(other, case) for case in claims)]
            others = [other for other in others if writers.released or not _is_about_meaning(other, program)]
        yield from (Written(case, position) for case in (*borne_out, *others))
        watched[watch] = [case for case in watched[watch] if case not in borne_out]
        is_answered = borne_out or any(case.problem.member in (watch.words or ()) for case in others)
        if is_answered and not watched[watch]:
            closed.add(watch)


def may_be_stored(program: Program, name: str) -> bool:
    """With its properties, unless the class is gone."""
    shape = load(program.base, name)
    if shape is None or load(program.head, name) is None:
        return shape is not None
    return any(trail.first.state for trail in trails(program.base, shape))


def _is_about_meaning(case: Case, program: Program) -> bool:
    """What a new property's default should be is told by the base's worker, which ran every older job too."""
    arrival, shape = case.problem.arrival, load(program.base, case.restoration.name)
    is_new = arrival and shape and all(prop.name != arrival.prop.name for prop in shape.properties)
    return bool(is_new) and case.rule in ("wrong-default", "value-lost")


def _bears_out(claim: Case, found: list[Case], writer: Revision) -> bool:
    """A mapping is needed by any release that stores a key which only the base takes."""
    if any(is_same(claim, case) for case in found):
        return True
    name, base, head = claim.restoration.name, claim.restoration.writer, claim.restoration.reader
    shape = load(writer, name) if claim.rule == MAPPING_RULE else None
    if shape is None:
        return False
    to_head, to_base = (Restoration(writer, reader, name, shape) for reader in (head, base))
    if not (to_base.restorable and to_head.restorable):
        return False
    taken = [a.slot for a in to_base.restored.arrivals if a.prop.name == claim.problem.member]
    return to_head.stored.opaque or any(slot in taken for slot in to_head.restored.leftovers)
