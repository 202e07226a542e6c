"""Every rule runs over every pair, so a case also shows which rules stay quiet."""

import tomllib
from pathlib import Path

import pytest

from tests.support.cases import agreed_findings, change_of, read_cases, summary

HERE = Path(__file__).parent
CASES = [case for file in sorted(HERE.glob("cases/*.txt")) for case in read_cases(file.read_text("utf-8"))]
OBSERVED = [
    case
    for file in sorted(HERE.glob("observed/*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(here, case):
    found = summary(agreed_findings(change_of(here, case.before, case.after)))

    gating = [line for line in found if not line.startswith("rollout") or line in case.expected]
    assert gating == sorted(line for line in case.expected if line != "safe")


@pytest.mark.parametrize("case", OBSERVED, ids=lambda case: case["name"])
def test_outcome_observed_on_laravel(here, case):
    found = agreed_findings(change_of(here, case["both"] | case["before"], case["both"] | case["after"]))

    accepted = ("breaking",) if case["expect"] == "breaking" else ("breaking", "unverified")
    named = [f"{finding.class_name} {finding.member}" for finding in found if finding.severity in accepted]
    if case["expect"] == "safe":
        assert named == []
        assert found or not case.get("rollout")
    else:
        assert any(case["names"] in name for name in named)
