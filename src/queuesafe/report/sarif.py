"""The verdict as SARIF 2.1.0, within what GitHub's code scanning requires."""

import hashlib
import json
import os
from urllib.parse import quote

from queuesafe.finding import Finding
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.judging.registry import all_rules
from queuesafe.report.github import explanation
from queuesafe.report.markup import clip
from queuesafe.terminal import printable

_MOST_RESULTS = 25_000
_LONGEST_DESCRIPTION = 1_024
# In a SARIF message, braces mark arguments and brackets mark links.
_AS_TEXT = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"})


def render(verdict: Verdict) -> str:
    judgements = sorted(verdict.judgements, key=lambda judgement: not judgement.blocks)
    notes = [{"level": "warning", "message": _message(note)} for note in verdict.notes]
    run = {
        "tool": {"driver": {"name": "queuesafe", "rules": _rules()}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(judgement) for judgement in judgements[:_MOST_RESULTS]],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _rules() -> list[dict[str, object]]:
    return [
        {
            "id": rule.name,
            "shortDescription": {"text": clip(rule.summary, _LONGEST_DESCRIPTION)},
            "fullDescription": {"text": clip(rule.explanation.split("\n\n")[0], _LONGEST_DESCRIPTION)},
            "help": {"text": rule.explanation},
        }
        for rule in all_rules().values()
    ]


def _result(judgement: Judgement) -> dict[str, object]:
    finding = judgement.finding
    place = {"artifactLocation": {"uri": quote(os.fsencode(finding.path))}, "region": _region(finding)}
    # Not `primaryLocationLineHash`: upload-sarif computes that one, and warns of any that differs.
    fingerprint = hashlib.sha256(json.dumps(finding.identity).encode()).hexdigest()[:32]
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": "error" if judgement.blocks else "note",
        "message": _message(*explanation(judgement)),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"queuesafeIdentity/v1": fingerprint},
    }
    if judgement.ignored is not None:
        result["suppressions"] = [{"kind": "inSource", "justification": printable(judgement.ignored)}]
    return result


def _region(finding: Finding) -> dict[str, int]:
    """Code scanning wants all four bounds. Columns count from 1, and the end is exclusive."""
    line = 1 if finding.at_base else max(finding.line, 1)
    start, end = finding.excerpt[1:3] if finding.excerpt and not finding.at_base else (0, 0)
    return {"startLine": line, "startColumn": start + 1, "endLine": line, "endColumn": end + 1}


def _message(*lines: str) -> dict[str, str]:
    return {"text": "\n".join(clip(printable(line)) for line in lines).translate(_AS_TEXT)}
