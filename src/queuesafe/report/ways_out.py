"""What the terminal and the comment both say about a finding. Backticks mark code."""

import shlex
from collections.abc import Sequence

from queuesafe.finding import Finding
from queuesafe.gate.causes import Cause, grouped
from queuesafe.gate.verdict import Judgement, Missing
from queuesafe.wording import listed


def carriers(finding: Finding) -> list[str]:
    """The short names of the queued classes that the finding reaches, unless that is just its own class."""
    names = () if finding.affects == (finding.class_name,) else finding.affects
    shorts = [name.rpartition("\\")[2] for name in names]
    return [short if shorts.count(short) == 1 else name for name, short in zip(names, shorts, strict=True)]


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


def still_missing(judgements: Sequence[Judgement], names_at_most: int | None = 3) -> list[str]:
    """What the findings that close the gate need, without saying anything twice."""
    parts = [*(j.missing_changelog for j in judgements), *(j.missing_plan for j in judgements)]
    alike = grouped(dict.fromkeys(filter(None, parts)), lambda part: (part.before, part.after))
    return [
        str(Missing(before, listed([part.name for part in each], names_at_most), after))
        for (before, after), each in alike.items()
    ]


def ignore_comment(cause: Cause) -> tuple[str, str]:
    """The comment for a false alarm, and where it goes."""
    finding = cause.first
    if cause.name or finding.at_base or finding.path.endswith(".json"):
        name = cause.name or finding.class_name
        return f"// @queuesafe-ignore {finding.rule} {name}: <reason>", "in any changed file"
    opening = "//" if finding.path.endswith(".php") else "#"
    return f"{opening} @queuesafe-ignore {finding.rule}: <reason>", "above the line"
