"""The verdict for a terminal: about a screen of it, unless all is asked for."""

from collections.abc import Iterator, Sequence

from queuesafe.finding import Excerpt, Finding
from queuesafe.gate.causes import Cause, causes, grouped
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.report.ways_out import accepting, carriers, ignore_comment, mending, still_missing
from queuesafe.terminal import paint, printable
from queuesafe.wording import counted, listed

_SEVERITY_STYLES = {"breaking": "red", "unverified": "yellow", "rollout": "blue"}
_MOST_NAMES = 3
_MOST_IN_FULL = 3
_MOST_LINES = 6
_EXCERPT_WIDTH = 120


def render(verdict: Verdict, *, everything: bool = False) -> str:
    blocking = [judgement for judgement in verdict.judgements if judgement.blocks]
    found = _causes(blocking, everything)
    in_full = len(found) if everything or len(found) <= _MOST_IN_FULL else _MOST_IN_FULL - 1
    others = list(_not_blocking(verdict.judgements, everything))
    lists = {
        "that close the gate": [_in_brief(cause) for cause in found[in_full:]],
        "that do not close the gate": others,
        "notes": [f"{paint('note:', 'yellow')} {printable(note)}" for note in verdict.notes],
    }
    is_grouped = len(found) + len(others) < len(verdict.judgements)
    is_cut = in_full < len(found) or any(len(lines) > _MOST_LINES for lines in lists.values())
    paragraphs = [
        *map(_in_full, found[:in_full]),
        *(lines if everything else _cut(lines, noun) for noun, lines in lists.items()),
        _closed(blocking, found[0], verdict.scope, everything) if blocking else [_open(verdict)],
    ]
    text = "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"
    if (is_grouped or is_cut) and not everything:
        text += paint("`queuesafe check --all` shows every finding.", "dim") + "\n"
    return text


def _causes(judgements: Sequence[Judgement], everything: bool) -> list[Cause]:
    findings = (judgement.finding for judgement in judgements)
    return [Cause((finding,)) for finding in findings] if everything else causes(findings)


def _cut(lines: list[str], noun: str) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return lines
    return [*lines[: _MOST_LINES - 1], f"and {len(lines) - _MOST_LINES + 1} more {noun}"]


def _in_full(cause: Cause) -> Iterator[str]:
    finding, *rest = cause.findings
    if rest:
        yield paint(f"{_title(cause)}. The first of them:", "bold")
    yield _heading(finding)
    yield f"  {printable(finding.message)}"
    if finding.excerpt:
        yield ""
        yield from _underlined(finding.excerpt, finding.line, _SEVERITY_STYLES[finding.severity])
    yield ""
    details = {
        "via:": finding.trail,
        "affects:": listed(carriers(finding), at_most=_MOST_NAMES),
        "queued:": finding.queued,
        "worker:": finding.worker,
        "fix:": finding.remedy,
        "confirm:": accepting(finding),
        "others:": listed([other.short_class for other in rest], at_most=_MOST_NAMES),
    }
    yield from (
        f"  {paint(f'{label:<8}', 'dim')} {printable(text)}" for label, text in details.items() if text
    )


def _in_brief(cause: Cause) -> str:
    about = _title(cause) if cause.findings[1:] else printable(cause.first.subject)
    return f"{_heading(cause.first)}  {about}"


def _heading(finding: Finding) -> str:
    severity = paint(finding.severity, _SEVERITY_STYLES[finding.severity])
    return f"{paint(_place(finding), 'bold')}  {severity}  {finding.heading}"


def _title(cause: Cause) -> str:
    return printable(cause.title.replace("`", ""))


def _place(finding: Finding) -> str:
    return f"{printable(finding.path)}:{finding.line}{' (before this change)' if finding.at_base else ''}"


def _underlined(excerpt: Excerpt, line: int, style: str) -> Iterator[str]:
    text = excerpt.text.rstrip()
    pieces = text[: excerpt.start], text[excerpt.start : excerpt.end], text[excerpt.end :]
    before, marked, after = (printable(piece.replace("\t", "    ")) for piece in pieces)
    if len(before) > _EXCERPT_WIDTH:
        before = f"...{before[-_EXCERPT_WIDTH // 2 :]}"
    shown = marked + after
    if len(shown) > _EXCERPT_WIDTH:
        marked, shown = marked[:_EXCERPT_WIDTH], f"{shown[:_EXCERPT_WIDTH]}..."
    underline = f"{'^' * max(_width(marked), 1)} {printable(excerpt.note)}".rstrip()
    yield f"  {paint(f'{line} |', 'dim')} {before}{shown}"
    yield f"  {' ' * len(str(line))} {paint('|', 'dim')} {' ' * _width(before)}{paint(underline, style)}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(1 + (east_asian_width(char) in "WF") for char in text if not combining(char))


def _not_blocking(judgements: Sequence[Judgement], everything: bool) -> Iterator[str]:
    """One line for each cause and the way in which it is let through."""
    by_state = grouped((judgement for judgement in judgements if not judgement.blocks), _state)
    for (state, remark), each in sorted(by_state.items(), key=lambda item: item[0][0] == "rollout"):
        for cause in _causes(each, everything):
            finding = cause.first
            about = finding.message if state == "rollout" else finding.subject
            about = _title(cause) if cause.findings[1:] else printable(about)
            yield paint(f"{_place(finding)}  {state}  {finding.heading}  {about}{printable(remark)}", "dim")


def _state(judgement: Judgement) -> tuple[str, str]:
    if not judgement.gating:
        return "rollout", ""
    if judgement.ignored is not None:
        return "ignored", f": {judgement.ignored}"
    if judgement.documented:
        return "documented", f", in {plan.path}:{plan.line}" if (plan := judgement.plan) else ""
    return "undocumented", ", from an earlier commit"


def _closed(blocking: Sequence[Judgement], first: Cause, scope: str, everything: bool) -> Iterator[str]:
    yield f"{paint('The gate is closed', 'red')} by {counted(len(blocking), 'finding')}{_aside(scope)}."
    by_command = mending([judgement.finding for judgement in blocking])
    yield f"Make the edit compatible, as above: that needs no paperwork. {by_command}".rstrip()
    yield "Or document it, starting from `queuesafe plan`. Still missing:"
    missing = [
        f"  - {printable(part)}" for part in still_missing(blocking, None if everything else _MOST_NAMES)
    ]
    yield from missing if everything else _cut(missing, "parts")
    comment, where = ignore_comment(first)
    yield f"A false alarm? Write `{printable(comment)}` {where}."


def _open(verdict: Verdict) -> str:
    gating = [judgement for judgement in verdict.judgements if judgement.gating]
    if not gating:
        summary = "Nothing breaks a queued job"
    elif any(judgement.inherited for judgement in gating):
        summary = "This commit brings in nothing undocumented"
    else:
        summary = f"The gate is open, with {counted(len(gating), 'finding')} documented"
    return f"{paint(summary, 'green')}{_aside(verdict.scope)}."


def _aside(text: str) -> str:
    return f" ({text})" if text else ""
