"""The verdict for a terminal."""

from collections.abc import Iterator, Sequence

from queuesafe.finding import Excerpt, Finding
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.terminal import paint, printable
from queuesafe.wording import counted, listed

_SEVERITY_STYLES = {"breaking": "red", "unverified": "yellow", "rollout": "blue"}
_MAX_AFFECTED = 3
_EXCERPT_WIDTH = 120


def render(verdict: Verdict) -> str:
    blocking = [judgement for judgement in verdict.judgements if judgement.blocks]
    paragraphs = [
        *(_in_full(judgement.finding) for judgement in blocking),
        (_in_brief(judgement) for judgement in verdict.judgements if not judgement.blocks),
        (f"{paint('note:', 'yellow')} {printable(note)}" for note in verdict.notes),
        _closed(blocking, verdict.scope) if blocking else [_open(verdict)],
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"


def _in_full(finding: Finding) -> Iterator[str]:
    severity = paint(finding.severity, _SEVERITY_STYLES[finding.severity])
    yield f"{paint(_place(finding), 'bold')}  {severity}  {finding.rule}"
    yield f"  {printable(finding.message)}"
    if finding.excerpt:
        yield ""
        yield from _underlined(finding.excerpt, finding.line, _SEVERITY_STYLES[finding.severity])
    yield ""
    details = {
        "via:": finding.trail,
        "affects:": _affected(finding),
        "queued:": finding.queued,
        "worker:": finding.worker,
        "fix:": finding.remedy,
    }
    yield from (
        f"  {paint(f'{label:<8}', 'dim')} {printable(text)}" for label, text in details.items() if text
    )


def _place(finding: Finding) -> str:
    return f"{printable(finding.path)}:{finding.line}{' (before this change)' if finding.at_base else ''}"


def _affected(finding: Finding) -> str:
    if finding.affects == (finding.class_name,):
        return ""
    return listed([name.rpartition("\\")[2] for name in finding.affects], at_most=_MAX_AFFECTED)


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


def _in_brief(judgement: Judgement) -> str:
    finding = judgement.finding
    if not judgement.gating:
        state, remark = "rollout", finding.message
    elif judgement.ignored is not None:
        state, remark = "ignored", f"{finding.subject}: {judgement.ignored}"
    elif judgement.documented:
        state, remark = "documented", finding.subject
    else:
        state, remark = "undocumented", f"{finding.subject}, from an earlier commit"
    return paint(f"{_place(finding)}  {state}  {finding.rule}  {printable(remark)}", "dim")


def _closed(blocking: Sequence[Judgement], scope: str) -> Iterator[str]:
    first = blocking[0].finding
    yield f"{paint('The gate is closed', 'red')} by {counted(len(blocking), 'finding')}{_aside(scope)}."
    yield "Make the edit compatible, as above: that needs no paperwork. `queuesafe fix` does the clear cases."
    yield "Or document it, starting from `queuesafe plan`. Still missing:"
    missing = dict.fromkeys(part for judgement in blocking for part in judgement.missing)
    yield from (f"  - {printable(part)}" for part in missing)
    if first.at_base:
        where = f"{printable(first.class_name)}: <reason>` in any changed file"
        yield f"A false alarm? Write `@queuesafe-ignore {first.rule} {where}."
    else:
        yield f"A false alarm? Write `// @queuesafe-ignore {first.rule}: <reason>` above the line."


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
