"""The ordinary check of a class, with each writer in the base's place."""

from collections.abc import Callable, Iterable

from queuesafe.finding import Finding
from queuesafe.history.class_question import ClassQuestion, is_alias, subject_of
from queuesafe.history.notes import dated, notes
from queuesafe.history.questions import Fate, Subject, answers
from queuesafe.history.suspects import (
    MAPPING_RULE,
    Suspect,
    is_made_for_a_queue,
    supposed_cases,
    suspects,
)
from queuesafe.history.window import Window
from queuesafe.judging.findings import Case, merge
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.serialization.restored_state import restore_hook

_DOUBT = "That holds only if an older release queued such jobs, and this clone lacks the history to tell."


def old_payload_findings(
    window: Window, restorations: Iterable[Restoration], seen: Callable[[Case], Case]
) -> list[Finding]:
    """`restorations` are the base's. `seen` is shown each case behind a finding."""
    program = window.program
    # By the name in the payload, which for an alias is not the class's own.
    shown = {(each.name, each.old): _cases_shown(each) for each in restorations}
    edited = (shape for name, shape in shown if not is_alias(name, shape))
    suspected = {(suspect.shape.name, suspect.shape): suspect for suspect in suspects(program, edited)}
    keys = (key for key in {**shown, **suspected} if shown.get(key) or key in suspected)
    asked = (
        ClassQuestion(program, key[0], shown.get(key, []), suspected.get(key, Suspect(key[1])))
        for key in keys
    )
    found = answers(window, [each.question for each in asked])

    cases: dict[Subject, list[Case]] = {}
    for case in (case for each in shown.values() for case in each):
        cases.setdefault(subject_of(case), []).append(case)
    fates = {subject: answer.fate for subject, answer in found.items()}
    for subject, (each, _) in found.items():
        cases.setdefault(subject, [each.report] if isinstance(each.report, Case) else [])
    for suspect in suspected.values() if window.is_cut else ():
        if is_made_for_a_queue(program.base, suspect.shape):
            supposed = supposed_cases(program, suspect)
            window.notes += [window.how_to_fetch()] if supposed or suspect.reshaped | suspect.narrowed else []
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


def _cases_shown(restoration: Restoration) -> list[Case]:
    """A lost key mapping never hides what the base's own payloads meet."""
    cases = list(judge(restoration, skipped=(MAPPING_RULE,)))
    if restore_hook(restoration.old):
        known = set(map(subject_of, cases))
        cases += (case for case in judge(restoration) if subject_of(case) not in known)
    return cases
