"""The verdict for scripts. Keys may be added, but none is removed or renamed."""

import json

from queuesafe.gate.verdict import Judgement, Verdict


def render(verdict: Verdict) -> str:
    findings = [_finding(judgement) for judgement in verdict.judgements]
    return (
        json.dumps({"findings": findings, "passed": verdict.passed, "notes": verdict.notes}, indent=2) + "\n"
    )


def _finding(judgement: Judgement) -> dict[str, object]:
    finding = judgement.finding
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "class": finding.class_name,
        "member": finding.member,
        "affects": finding.affects,
        "path": finding.path,
        "line": finding.line,
        "at_base": finding.at_base,
        "message": finding.message,
        "remedy": finding.remedy,
        "queued": finding.queued or None,
        "worker": finding.worker or None,
        "trail": finding.trail or None,
        "documented": judgement.documented,
        "blocks": judgement.blocks,
        "missing": judgement.missing,
        "ignored": judgement.ignored,
        "inherited": judgement.inherited,
    }
