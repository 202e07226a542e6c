import pytest

from queuesafe.gate.circumstances import Circumstances
from queuesafe.report.drafts import changelog_line, plan_draft
from tests.support.paperwork import FINDING, paperwork

ROLLOUT = FINDING._replace(severity="rollout")


@pytest.mark.parametrize("severity", ["breaking", "unverified"])
@pytest.mark.parametrize(
    "files", [(), ("CHANGELOG.md",), ("docs/plan.md",), ("CHANGELOG.md", "docs/plan.md")]
)
def test_the_gate_needs_both_parts(gate, severity, files):
    verdict = gate(
        {path: paperwork()[path] for path in files}, findings=[FINDING._replace(severity=severity)]
    )
    assert verdict.passed is (len(files) == 2)
    assert len(verdict.judgements[0].missing) == 2 - len(files)


@pytest.mark.parametrize("rolling", [False, True])
def test_a_rollout_finding_closes_the_gate_only_for_rolling_deploys(gate, rolling):
    assert gate({}, findings=[ROLLOUT], rolling=rolling).passed is not rolling


def drafted(findings, answer):
    return {
        "CHANGELOG.md": changelog_line(findings),
        "plan.md": plan_draft(findings, Circumstances()).replace("TODO <", answer),
    }


@pytest.mark.parametrize(("answer", "passes"), [("TODO <", False), ("<", False), ("see the runbook <", True)])
def test_a_draft_opens_the_gate_only_once_it_is_answered(gate, answer, passes):
    findings = [
        FINDING,
        *(FINDING._replace(class_name=f"App\\N{n}\\Report", member=f"m{n}") for n in range(9)),
    ]
    verdict = gate(drafted(findings, answer), findings=findings)
    assert {judgement.documented for judgement in verdict.judgements} == {passes}


@pytest.mark.parametrize(
    "value",
    ["<!--", "`<!--", "``` <!--", "\n## Other", "@queuesafe-ignore constructor-only-default Report: x"],
)
@pytest.mark.parametrize(("answer", "passes"), [("TODO <", False), ("see the runbook <", True)])
def test_values_quoted_in_a_draft_stay_text(gate, value, answer, passes):
    findings = [FINDING._replace(message=f"The default was {value} and is `{value}`.")]
    assert gate(drafted(findings, answer), findings=findings).passed is passes
