"""The verdict for scripts. Keys may be added, but none is removed or renamed."""

import json

from queuesafe.gate.causes import grouped
from queuesafe.gate.verdict import Answers, Judgement, Verdict


def render(verdict: Verdict) -> str:
    findings = [finding_entry(judgement) for judgement in verdict.judgements]
    report = {"findings": findings, "passed": verdict.passed, "notes": verdict.notes}
    return json.dumps(report, indent=2) + "\n"


def finding_entry(judgement: Judgement) -> dict[str, object]:
    finding, plan = judgement.finding, judgement.plan
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "class": finding.class_name,
        "member": finding.member,
        "affects": finding.affects,
        "affects_more": False,  # Always whole, but a released key is never removed.
        "path": finding.path,
        "line": finding.line,
        "at_base": finding.at_base,
        "message": finding.message,
        "remedy": finding.remedy,
        "queued": finding.queued or None,
        "worker": finding.worker or None,
        "trail": finding.trail or None,
        "member_kind": None if finding.member is None else finding.member_kind,
        "successor": finding.successor or None,
        "free_from": finding.free_from or None,
        "mendable": finding.mendable,
        "question": finding.question or None,
        "documented": judgement.documented,
        "blocks": judgement.blocks,
        "missing": judgement.missing,
        "ignored": judgement.ignored,
        "inherited": judgement.inherited,
        "plan": plan and plan_entry(plan),
    }


def plan_entry(plan: Answers) -> dict[str, object]:
    answers = grouped(plan.by_question, lambda pair: pair[0])
    joined = {question: " ".join(answer for _, answer in each) for question, each in answers.items()}
    return {"title": plan.title, "path": plan.path, "line": plan.line, "answers": joined}
