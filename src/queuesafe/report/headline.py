"""The verdict in a few words that hold none of the user's text."""

from queuesafe.gate.verdict import Verdict
from queuesafe.wording import counted


def headline(verdict: Verdict) -> str:
    if blocking := sum(judgement.blocks for judgement in verdict.judgements):
        return f"{counted(blocking, 'edit')} can break queued jobs"
    if accepted := sum(judgement.gating for judgement in verdict.judgements):
        return f"the gate is open for {counted(accepted, 'edit')} to queued payloads"
    return "no edit breaks jobs already in the queue"
