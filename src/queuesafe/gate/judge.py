"""Holds each finding against the paperwork that the same change adds."""

from collections.abc import Sequence

from queuesafe.finding import Finding
from queuesafe.gate.changelog import Changelog
from queuesafe.gate.ignores import Ignores
from queuesafe.gate.names import Names
from queuesafe.gate.plans import Plans
from queuesafe.gate.unreadable import unreadable
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings


def is_gating(finding: Finding, settings: Settings) -> bool:
    return finding.severity != "rollout" or settings.rolling


def judge(findings: Sequence[Finding], change: Change, settings: Settings) -> Verdict:
    gating = [finding for finding in findings if is_gating(finding, settings)]
    if not gating:
        return Verdict(tuple(Judgement(finding, gating=False) for finding in findings))
    names = Names(gating)
    changelog, plans = Changelog(change, settings, names), Plans(change, names)
    ignores = Ignores(change, gating, names)

    def judged(finding: Finding) -> Judgement:
        if not is_gating(finding, settings):
            return Judgement(finding, gating=False)
        if reason := ignores.reason_for(finding):
            return Judgement(finding, gating=True, ignored=reason)
        missing = changelog.missing_for(finding), plans.missing_for(finding)
        return Judgement(finding, True, *missing, plan=plans.answers_for(finding))

    verdict = Verdict(tuple(map(judged, findings)))
    return (
        verdict
        if verdict.passed
        else verdict._replace(notes=(*ignores.notes(), *unreadable(change, settings)))
    )
