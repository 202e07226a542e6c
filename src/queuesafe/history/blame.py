"""The ordinary check of a class, with each writer in the base's place."""

from collections.abc import Callable

from queuesafe.finding import Finding
from queuesafe.history.at_base import AtBase, Subject, subject_of
from queuesafe.history.class_question import ClassQuestion
from queuesafe.history.fates import Fate
from queuesafe.history.notes import standing
from queuesafe.history.questions import answers
from queuesafe.history.suspects import supposed_cases
from queuesafe.history.window import Window
from queuesafe.judging.findings import Case, merge
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue

_DOUBT = "That holds only if an older release queued such jobs, and this clone lacks the history to tell."


def old_payload_findings(
    window: Window, at_base: list[AtBase], seen: Callable[[Case], Case]
) -> list[Finding]:
    """`seen` is shown each case behind a finding."""
    questions = ((each, ClassQuestion(window, each)) for each in at_base)
    asked = [(each, own) for each, own in questions if each.cases or own.searched or each.suspect.members]
    found = answers(window, [each.question for _, each in asked])
    cases: dict[Subject, list[Case]] = {}
    for case in (case for each in at_base for case in each.cases):
        cases.setdefault(subject_of(case), []).append(case)
    fates = {subject: answer.fate for subject, answer in found.items()}
    for subject, (each, _) in found.items():
        cases.setdefault(subject, [each.report] if isinstance(each.report, Case) else [])
    for (_, shown, _, _, suspect), question in asked if window.is_cut else ():
        if is_made_for_a_queue(window.program.base, suspect.shape):
            supposed = supposed_cases(window.program, suspect, bool(question.searched) and not shown)
            window.notes += [window.how_to_fetch()] if supposed or suspect.narrowed else []
            for case in supposed:
                if not fates.get(subject := subject_of(case), Fate("expired")).stands:
                    cases[subject], fates[subject] = [case.in_doubt(_DOUBT)], Fate("unproven")
    settled = [
        (finding, fates[subject])
        for subject, each in cases.items()
        for finding in merge(map(seen, each) if fates[subject].stands else each)
    ]
    return standing(settled, window)
