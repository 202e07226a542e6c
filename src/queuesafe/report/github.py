"""The verdict as GitHub Actions annotations."""

from queuesafe.gate.causes import causes
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.report.markup import clip
from queuesafe.terminal import printable

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A", ":": "%3A", ",": "%2C"})


def render(verdict: Verdict) -> str:
    # GitHub shows the first ten of each level, so gating findings go ahead of the quiet ones.
    # Then comes the first of each cause, so that a moved folder does not crowd out the rest.
    firsts = {cause.first for cause in causes(judgement.finding for judgement in verdict.judgements)}
    judgements = sorted(verdict.judgements, key=lambda j: (not j.gating, j.finding not in firsts))
    notes = (annotation("warning", note, title="queuesafe") for note in verdict.notes)
    return "".join([*notes, *map(_finding, judgements)])


def annotation(level: str, *lines: str, **properties: object) -> str:
    """One workflow command, on one line whatever the text holds."""
    # The runner cuts a message at 4,096 characters; a long line must not cost the ones after it.
    message = "\n".join(clip(printable(line), 600) for line in lines).translate(_IN_MESSAGE)
    pairs = (f"{name}={printable(str(value)).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {','.join(pairs)}::{message}\n"


def explanation(judgement: Judgement) -> list[str]:
    """What a marker on the finding's line says."""
    finding = judgement.finding
    if judgement.ignored is not None:
        return [finding.message, f"Ignored: {judgement.ignored}"]
    if judgement.documented:
        return [finding.message, "Documented in a migration plan."]
    facts = (
        ("On the worker", finding.worker),
        ("Fix", finding.remedy),
        *(("Or add", part) for part in judgement.missing),
    )
    return [finding.message, *(f"{label}: {text}" for label, text in facts if text)]


def _finding(judgement: Judgement) -> str:
    finding = judgement.finding
    place: dict[str, object] = {"file": finding.path}
    # A line of the base would mark some other code at the head.
    if not finding.at_base:
        place["line"] = finding.line
        if finding.excerpt:
            place |= {"col": finding.excerpt.start + 1, "endColumn": finding.excerpt.end + 1}
    level = "error" if judgement.blocks else "notice"
    return annotation(level, *explanation(judgement), **place, title=f"{finding.subject}: {finding.heading}")
