"""The advice that the terminal and the comment both give. Backticks mark code."""

import shlex
from collections.abc import Sequence

from queuesafe.finding import Finding
from queuesafe.gate.causes import Cause


def mending(findings: Sequence[Finding]) -> str:
    """Empty where `queuesafe fix` can do nothing."""
    mendable = sum(finding.mendable for finding in findings)
    if mendable == len(findings):
        return "`queuesafe fix` does that for you."
    return f"`queuesafe fix` does that for {mendable} of the {len(findings)}." if mendable else ""


def accept_name(finding: Finding) -> str:
    """What `fix --accept` takes for this finding alone."""
    if finding.member is None:
        return finding.short_class
    return finding.subject if finding.member_kind == "property" else finding.member


def accepting(finding: Finding) -> str:
    """Empty where `queuesafe fix` has no question."""
    command = f"queuesafe fix --accept {shlex.quote(accept_name(finding))}"
    return finding.question and f"{finding.question} If so, run `{command}`."


def ignore_comment(cause: Cause) -> tuple[str, str]:
    """The comment for a false alarm, and where it goes."""
    finding = cause.first
    if cause.name or finding.at_base or finding.path.endswith(".json"):
        name = cause.name or finding.class_name
        return f"// @queuesafe-ignore {finding.rule} {name}: <reason>", "in any changed file"
    opening = "//" if finding.path.endswith(".php") else "#"
    return f"{opening} @queuesafe-ignore {finding.rule}: <reason>", "above the line"
