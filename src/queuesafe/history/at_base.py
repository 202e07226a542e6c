"""The ordinary check of each class, with the base as the writer, and what it leaves for history to say."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from queuesafe.history.suspects import MAPPING_RULE, Suspect, suspects
from queuesafe.history.window import Window
from queuesafe.judging.affected_classes import restoration_of
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import is_never_queued
from queuesafe.laravel.framework.revision import Searches
from queuesafe.laravel.serialization.autoloading import is_alias
from queuesafe.laravel.serialization.restored_state import restore_hook

# A class and its member, or a queue's name.
Subject = tuple[str, str | None]


class AtBase(NamedTuple):
    """What the base's own payloads of one class meet, and what older ones may."""

    restoration: Restoration
    cases: list[Case]
    # What the rules looked for, and the part of it that could bring another finding.
    searches: Searches
    open_searches: Searches
    suspect: Suspect


def open_questions(window: Window, restorations: Iterable[Restoration]) -> list[AtBase]:
    """Without the classes whose edit breaks no payload of any release."""
    # By the name in the payload, which for an alias is not the class's own.
    edited = {(each.name, each.old): each for each in restorations}
    shapes = (shape for name, shape in edited if not is_alias(name, shape))
    suspected = {(suspect.shape.name, suspect.shape): suspect for suspect in suspects(window, shapes)}
    found = []
    for key in edited | suspected:
        restoration = edited.get(key) or restoration_of(window.program, *key)
        suspect = suspected.get(key, Suspect(key[1]))
        restoration.read_elsewhere |= suspect.read_elsewhere
        if key in edited:
            found.append(_judged(restoration, suspect))
        else:  # The class is as it was, but the change may give it other values along with their new reader.
            shown = _cases(restoration) if suspect.narrowed else []
            found.append(AtBase(restoration, shown, Searches.none(), Searches.none(), suspect))
    return [each for each in found if each.cases or any(each.open_searches) or each.suspect.members]


def _judged(restoration: Restoration, suspect: Suspect) -> AtBase:
    cases, searches = restoration.writer.with_searches(partial(_cases, restoration))
    if is_never_queued(restoration.old) and restoration.new:
        return AtBase(restoration, cases, searches, Searches.none(), suspect)
    # A class with a finding needs no search for where else it may have been stored.
    known = {restoration.old} if cases else set()
    left = searches._replace(stored=searches.stored - known, built=searches.built - known)
    return AtBase(restoration, cases, searches, left, suspect)


def _cases(restoration: Restoration) -> list[Case]:
    """A lost key mapping never hides what the base's own payloads meet."""
    cases = list(judge(restoration, skipped=(MAPPING_RULE,)))
    if restore_hook(restoration.old):
        known = set(map(subject_of, cases))
        cases += (case for case in judge(restoration) if subject_of(case) not in known)
    return cases


def subject_of(case: Case) -> Subject:
    return case.problem.class_name, case.problem.member
