"""The verdict in a few words that hold none of the user's text."""

from collections.abc import Iterable

from queuesafe.finding import Finding
from queuesafe.gate.causes import causes
from queuesafe.gate.verdict import Verdict
from queuesafe.wording import counted


def headline(verdict: Verdict) -> str:
    if blocking := _edits(j.finding for j in verdict.judgements if j.blocks):
        return f"{counted(blocking, 'edit')} can break queued jobs"
    if accepted := _edits(j.finding for j in verdict.judgements if j.gating):
        return f"the gate is open for {counted(accepted, 'edit')} to queued payloads"
    return "no edit breaks jobs already in the queue"


def _edits(findings: Iterable[Finding]) -> int:
    return sum(1 if cause.name else len(cause.findings) for cause in causes(findings))
