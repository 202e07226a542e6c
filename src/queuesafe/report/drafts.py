"""The changelog line and the plan that an author starts from."""

import re
from collections.abc import Iterator, Sequence

from queuesafe.finding import Finding
from queuesafe.gate.causes import Cause, causes, moved_namespaces
from queuesafe.gate.circumstances import Circumstances
from queuesafe.report.markup import clip, code, prose
from queuesafe.report.steps import ChangeKind, kind_of, steps
from queuesafe.wording import listed

_HINTS = {
    "Old payloads": "Which steps above will you take? If a job is left over, what is lost?",
    "Workers": "Who restarts them, and how do you know that no old one is left?",
    "Rollback": "What happens to the jobs queued after the deploy, if the old code comes back?",
    "Retire when": "What shows that no old job is waiting, delayed or failed?",
}
_ROLLBACK_HINTS: dict[ChangeKind, str] = {
    "deletion": "The old code would dispatch these jobs again. Is that safe?",
    "retirement": "If an old job turns up after all, how does the support for it come back?",
    "revert": "Will the reverted change come back, and must it then read the jobs queued meanwhile?",
    "rename": "The old code does not know the new name. What happens to the jobs that hold it?",
    "queue move": "Who takes the jobs on the new queue, if the old workers come back?",
    "new queue": "Who takes the jobs on the new queue, if the old code comes back?",
}


def changelog_line(findings: Sequence[Finding]) -> str:
    """One list item, without a line end. It uses full names, which no other finding can make ambiguous."""
    changes = listed([*dict.fromkeys(name for cause in causes(findings) for name in _names(cause))])
    return f"- Queued jobs are affected by changes to {changes}; follow the queue migration plan to deploy."


def plan_draft(findings: Sequence[Finding], known: Circumstances) -> str:
    """One section for all the findings. It opens the gate only once its four questions are answered."""
    found = causes(findings)
    title = listed([*dict.fromkeys(name for cause in found for name in _names(cause, short=True))], at_most=2)
    kinds = {kind_of(finding, known) for finding in findings}
    rollback = _ROLLBACK_HINTS.get(kinds.pop()) if len(kinds) == 1 else None
    hints = _HINTS | {"Rollback": rollback or _HINTS["Rollback"]}
    parts = {
        "What changes": [line for cause in found for line in _change(cause)],
        "Steps": [f"{number}. {_inert(step)}" for number, step in enumerate(steps(findings, known), 1)],
        # The hints are comments, so that deleting the TODO alone answers nothing.
        "Decisions": [f"- {question}: TODO <!-- {hint} -->" for question, hint in hints.items()],
    }
    sections = (f"### {heading}\n\n" + "\n".join(lines) for heading, lines in parts.items())
    return "\n\n".join([f"## Queue migration: {title}", *sections]) + "\n"


def _change(cause: Cause) -> Iterator[str]:
    finding, names = cause.first, _names(cause)
    outcome = f" On the worker: {finding.worker}" if finding.worker else ""
    about = _inert(finding.message + outcome)
    if len(cause.findings) == 1:
        yield f"- {names[0]}: {about}"
    else:
        yield f"- {_inert(cause.title)}. For example: {about}"
        yield from (f"  - {name}" for name in names if not cause.name)


def _names(cause: Cause, short: bool = False) -> list[str]:
    first = cause.first
    if first.is_about_workers:
        return [f"the {_quoted(first.member or '')} {first.member_kind}"]
    if cause.name and (namespaces := moved_namespaces(first)):
        return ["{} (now {})".format(*map(_quoted, namespaces))]
    if cause.name:
        return [_quoted(first.subject_as(cause.name))]
    return [_quoted(each.subject if short else each.subject_as(each.class_name)) for each in cause.findings]


def _quoted(name: str) -> str:
    return code(_defused(name))


def _inert(text: str) -> str:
    return prose(_defused(clip(text)))


def _defused(text: str) -> str:
    """Values quoted from PHP must not become a comment or an ignore comment in the draft."""
    return re.sub(r"(?i)(?<=@)(?=queuesafe)|(?<=<)(?=!--)", " ", text)
