"""Verdicts made by hand, for the formats that GitHub shows."""

from queuesafe.finding import Excerpt, Finding
from queuesafe.gate.verdict import Judgement, Missing, Verdict

FORMAT = Finding(
    rule="constructor-only-default",
    severity="breaking",
    class_name="App\\Jobs\\Report",
    member="format",
    affects=("App\\Jobs\\Report",),
    path="app/Jobs/Report.php",
    line=18,
    message="Report jobs already in the queue have no $format, and workers never run the constructor.",
    remedy="declare `public string $format = 'csv';` on the class and assign it in the constructor",
    excerpt=Excerpt("        public string $format = 'csv',", 22, 29, "read in handle(), line 24"),
    queued="Report {id}",
    worker="Typed property App\\Jobs\\Report::$format must not be accessed before initialization",
)


def blocked(**changes):
    finding = FORMAT._replace(**changes)
    changelog = Missing("a changelog entry that names", f"`{finding.short_class}`")
    plan = Missing('a "Queue migration" section that names', f"`{finding.subject}`")
    return Judgement(finding, True, changelog, plan)


def documented(**changes):
    return Judgement(FORMAT._replace(**changes), gating=True)


def ignored(reason, **changes):
    return Judgement(FORMAT._replace(**changes), gating=True, ignored=reason)


def rollout(**changes):
    return Judgement(FORMAT._replace(severity="rollout", **changes), gating=False)


def verdict(*judgements, notes=()):
    return Verdict(judgements, notes)
