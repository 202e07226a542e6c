"""Paperwork that names what many findings share."""

import pytest

from queuesafe.gate.causes import causes, moved_namespaces
from queuesafe.gate.circumstances import Circumstances, Stay
from queuesafe.report.drafts import changelog_line, plan_draft
from tests.support.paperwork import FINDING, paperwork


def moved(old, new):
    return FINDING._replace(rule="class-removed", member=None, class_name=old, successor=new)


MOVED = [moved(f"App\\Mails\\{name}", f"App\\Digests\\{name}") for name in ("Daily", "Team\\Weekly")]
DELETED = moved("App\\Mails\\Monthly", "")._replace(at_base=True)
INHERITED = [FINDING._replace(class_name=f"App\\{name}", path="app/BaseJob.php") for name in ("Aa", "Bb")]
QUEUE = FINDING._replace(
    rule="queue-abandoned", member_kind="queue", member="long-running", path="w.conf", line=3
)


def documented(verdict):
    return [judgement.documented for judgement in verdict.judgements]


@pytest.mark.parametrize(
    ("old", "new", "namespaces"),
    [
        ("App\\Mails\\Team\\A", "App\\Digests\\Team\\A", ("App\\Mails", "App\\Digests")),
        ("App\\Jobs\\A", "App\\Billing\\Jobs\\A", ("App\\Jobs", "App\\Billing\\Jobs")),
        ("Acme\\Jobs\\A", "Globex\\Jobs\\A", ("Acme", "Globex")),
        ("App\\Jobs\\A", "App\\Jobs\\B", None),
        ("A", "App\\A", None),
    ],
)
def test_a_move_is_from_one_namespace_to_another(old, new, namespaces):
    assert moved_namespaces(moved(old, new)) == namespaces


def test_findings_are_grouped_by_what_they_share():
    alike = [FINDING._replace(class_name=f"App\\C{n}", path=f"app/C{n}.php", member="a") for n in range(3)]
    assert [
        cause.title if cause.findings[1:] else "" for cause in causes([*MOVED, DELETED, *INHERITED, *alike])
    ] == [
        "2 classes moved from `App\\Mails` to `App\\Digests`",
        "",
        "2 classes get `$format` from `BaseJob`",
        "3 classes have the same problem with `a`",
    ]


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        ("`App\\Mails` moves", [True, True, False]),
        ("App\\Mails\\* moves", [True, True, False]),
        ("app/Mails/ moves", [True, True, False]),
        ("App\\Mails\\Team moves", [False, True, False]),
        ("App\\Mails\\Daily moves", [True, False, False]),
        ("The App has new Mails", [False, False, False]),
        ("App\\Digests is new", [False, False, False]),
    ],
)
def test_a_namespace_covers_the_classes_that_moved_out_of_it(gate, about, expected):
    assert documented(gate(paperwork(about), findings=[*MOVED, DELETED])) == expected


@pytest.mark.parametrize(("about", "passes"), [("Acme moves", False), ("Acme becomes Globex", True)])
def test_a_namespace_of_one_word_needs_the_new_one_too(gate, about, passes):
    findings = [moved(f"Acme\\{name}", f"Globex\\{name}") for name in ("Aa", "Bb")]
    assert gate(paperwork(about), findings=findings).passed is passes


@pytest.mark.parametrize(
    ("about", "passes"), [("BaseJob::$format is readonly", True), ("BaseJob is new", False)]
)
@pytest.mark.parametrize("count", [1, 2])
def test_a_base_class_covers_its_children(gate, about, passes, count):
    assert gate(paperwork(about), findings=INHERITED[:count]).passed is passes


@pytest.mark.parametrize(
    ("about", "passes"),
    [
        ("the `long-running` queue goes", True),
        ("Report leaves long-running", True),
        ("the long-running-2 queue goes", False),
        ("long-running exports are faster", False),
    ],
)
def test_a_queue_is_named_by_itself(gate, about, passes):
    assert gate(paperwork(about), findings=[QUEUE]).passed is passes


@pytest.mark.parametrize(
    ("kind", "member"),
    [
        ("command", "cache:tidy"),
        ("command", "--force"),
        ("view", "mail::a.b"),
        ("key", "a b"),
        ("connection", "x-1"),
    ],
)
def test_the_draft_names_a_member_of_any_spelling(gate, kind, member):
    findings = [FINDING._replace(member_kind=kind, member=member)]
    draft = plan_draft(findings, Circumstances()).replace("TODO", "see the runbook")
    assert gate({"CHANGELOG.md": changelog_line(findings), "plan.md": draft}, findings=findings).passed


def test_a_draft_spells_backslashes_as_php_does():
    draft = plan_draft([FINDING._replace(message="It was 'App\\\\Jobs\\\\Old' and [1].")], Circumstances())
    assert "`'App\\\\Jobs\\\\Old'` and `[1]`." in draft


def test_an_ignore_comment_may_name_the_namespace(gate):
    comment = {"a.txt": "@queuesafe-ignore class-removed App\\Mails: sent with sendNow() only"}
    assert documented(gate(comment, findings=[*MOVED, DELETED])) == [True, True, False]


@pytest.mark.parametrize("opening", [";", "#"])
def test_an_ignore_comment_works_in_a_workers_file(gate, opening):
    text = f"{opening} @queuesafe-ignore queue-abandoned: served elsewhere\n{opening} since May\ncommand=x\n"
    assert gate({"w.conf": text}, findings=[QUEUE]).passed


@pytest.mark.parametrize(
    ("entries", "counts"),
    [("- Drop the `long-running`\n  queue.", True), ("- A long-running bug\n- A faster queue", False)],
)
def test_one_entry_has_to_say_that_it_is_a_queue(gate, entries, counts):
    assert (
        gate({"CHANGELOG.md": entries}, findings=[QUEUE]).judgements[0].missing_changelog is None
    ) is counts


def test_a_plan_that_drains_a_queue_is_no_plan_for_dropping_it(gate):
    known = Circumstances({FINDING.class_name: [Stay("redis", "long-running", 0)]})
    draft = plan_draft([FINDING], known).replace("TODO", "see the runbook")
    assert "long-running" in draft
    verdict = gate({"plan.md": draft}, findings=[FINDING, QUEUE])
    assert [judgement.missing_plan is None for judgement in verdict.judgements] == [True, False]
