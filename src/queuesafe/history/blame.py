"""The ordinary check of a class, with each writer in the base's place."""

from collections.abc import Callable, Iterable
from functools import partial

from queuesafe.finding import Finding
from queuesafe.history.class_question import AtBase, ClassQuestion, subject_of
from queuesafe.history.fates import Fate
from queuesafe.history.former_names import is_alias
from queuesafe.history.notes import dated, notes
from queuesafe.history.questions import Subject, answers
from queuesafe.history.searches import watches_for, with_searches
from queuesafe.history.suspects import MAPPING_RULE, Suspect, supposed_cases, suspects
from queuesafe.history.window import Window
from queuesafe.judging.affected_classes import restoration_of
from queuesafe.judging.findings import Case, merge
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import is_never_queued
from queuesafe.laravel.framework.revision import Searches
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.php.model.shape import Shape

_DOUBT = "That holds only if an older release queued such jobs, and this clone lacks the history to tell."


def old_payload_findings(
    window: Window, restorations: Iterable[Restoration], seen: Callable[[Case], Case]
) -> list[Finding]:
    """`restorations` are the base's. `seen` is shown each case behind a finding."""
    program = window.program
    # By the name in the payload, which for an alias is not the class's own.
    edited = {(each.name, each.old): each for each in restorations}
    shapes = (shape for name, shape in edited if not is_alias(name, shape))
    suspected = {(suspect.shape.name, suspect.shape): suspect for suspect in suspects(window, shapes)}
    at_base: dict[tuple[str, Shape], AtBase] = {}
    for key in edited | suspected:
        restoration = edited.get(key) or restoration_of(program, *key)
        restoration.read_elsewhere |= suspected[key].read_elsewhere if key in suspected else set()
        if key in edited:
            at_base[key] = _judged(restoration)
        else:  # The class is as it was, but the change may give it other values along with their new reader.
            shown = _cases(restoration) if suspected[key].narrowed else []
            at_base[key] = AtBase(restoration, shown, Searches.none(), [])
    asked = {
        key: ClassQuestion(window, each, suspected.get(key, Suspect(key[1])))
        for key, each in at_base.items()
        if each.cases or each.watches or key in suspected
    }
    found = answers(window, [each.question for each in asked.values()])

    cases: dict[Subject, list[Case]] = {}
    for case in (case for each in at_base.values() for case in each.cases):
        cases.setdefault(subject_of(case), []).append(case)
    fates = {subject: answer.fate for subject, answer in found.items()}
    for subject, (each, _) in found.items():
        cases.setdefault(subject, [each.report] if isinstance(each.report, Case) else [])
    for key in asked if window.is_cut else ():
        suspect, is_open = suspected.get(key, Suspect(key[1])), bool(at_base[key].watches)
        if is_made_for_a_queue(program.base, suspect.shape):
            supposed = supposed_cases(program, suspect, is_open and not at_base[key].cases)
            window.notes += [window.how_to_fetch()] if supposed or suspect.narrowed else []
            for case in supposed:
                if not fates.get(subject := subject_of(case), Fate("expired")).stands:
                    cases[subject], fates[subject] = [case.in_doubt(_DOUBT)], Fate("unproven")
    settled = [
        (finding, fates[subject])
        for subject, each in cases.items()
        for finding in merge(map(seen, each) if fates[subject].stands else each)
    ]
    window.notes += notes(settled, window)
    return [dated(finding, fate, window) for finding, fate in settled if fate.stands]


def _judged(restoration: Restoration) -> AtBase:
    base, old = restoration.writer, restoration.old
    cases, searches = with_searches(base, partial(_cases, restoration))
    if is_never_queued(old) and restoration.new:
        return AtBase(restoration, cases, searches, [])
    # A class with a finding needs no search for where else it may have been stored.
    known = {old} if cases else set()
    left = searches._replace(stored=searches.stored - known, built=searches.built - known)
    return AtBase(restoration, cases, searches, [*watches_for(base, left)])


def _cases(restoration: Restoration) -> list[Case]:
    """A lost key mapping never hides what the base's own payloads meet."""
    cases = list(judge(restoration, skipped=(MAPPING_RULE,)))
    if restore_hook(restoration.old):
        known = set(map(subject_of, cases))
        cases += (case for case in judge(restoration) if subject_of(case) not in known)
    return cases
