"""Every format, when there is more to say than fits a screen."""

import json

import pytest

from queuesafe.gate.verdict import Answers
from queuesafe.report import markdown, render, text
from tests.report.findings import blocked, documented, rollout, verdict

LINKS = markdown.Links("https://github.com/acme/shop/blob/old", "https://github.com/acme/shop/blob/new")
PLAN = Answers("docs/my plan.md", 3, (("Old payloads", "drained by @ops"), ("Rollback", "drain again.")))


def of_classes(make, count, **changes):
    return [make(class_name=f"App\\Job{n}", path=f"app/Job{n}.php", **changes) for n in range(count)]


DELETED = of_classes(blocked, 40, rule="class-removed", member=None, at_base=True)
NEW = of_classes(rollout, 30, rule="class-removed", member=None, message="It is new.")
UNRELATED = [blocked(member=f"p{n}") for n in range(30)]
MANY = verdict(*DELETED, *UNRELATED, *NEW, notes=tuple(f"Note {n}." for n in range(20)))


def test_the_terminal_gets_a_screen_and_the_way_to_the_rest():
    lines = render("text", MANY).splitlines()
    assert len(lines) <= 50
    assert lines[0] == "40 classes are gone. The first of them:"
    assert "  - a changelog entry that names `Job0`, `Job1`, `Job2` and 38 more" in lines
    assert "and 24 more that close the gate" in lines
    assert lines[-1] == "`queuesafe check --all` shows every finding."


def test_everything_is_there_on_request():
    output = text.render(MANY, everything=True)
    assert (output.count("  breaking  "), output.count("  rollout  "), output.count("note:")) == (70, 30, 20)
    assert " more" not in output and "--all" not in output


def test_the_comment_folds_all_but_a_screen():
    page = markdown.render(MANY, LINKS)
    in_view = "".join(part.rpartition("</details>")[2] for part in page.split("<details>")[:3])
    assert len([line for line in in_view.splitlines() if line]) < 30
    assert all(f"[`app/Job{n}.php:18`]" in page for n in range(40))


def test_json_keeps_every_finding_and_its_rule():
    findings = json.loads(render("json", MANY))["findings"]
    assert (len(findings), sum(finding["rule"] == "class-removed" for finding in findings)) == (100, 70)


def test_json_has_the_new_keys():
    known = documented(successor="kind", free_from="2027-03-01", mendable=True)._replace(plan=PLAN)
    first, second = json.loads(render("json", verdict(known, DELETED[0])))["findings"]
    keys = ("member_kind", "successor", "free_from", "mendable", "plan")
    plan = {"title": PLAN.title, "path": PLAN.path, "line": 3, "answers": dict(PLAN.by_question)}
    assert [first[key] for key in keys] == ["property", "kind", "2027-03-01", True, plan]
    assert [second[key] for key in keys] == [None, None, None, False, None]


def test_each_cause_gets_one_of_the_ten_annotations_that_github_shows():
    assert "$p5" in "".join(render("github", verdict(*DELETED, *UNRELATED)).splitlines()[:10])


@pytest.mark.parametrize("format_name", ["text", "github"])
@pytest.mark.parametrize(
    "judgement", [NEW[0], NEW[0]._replace(gating=True, missing_plan=DELETED[0].missing_plan)]
)
def test_a_new_class_is_not_headed_class_removed(format_name, judgement):
    heading = render(format_name, verdict(judgement)).splitlines()[0]
    assert "new class" in heading and "class-removed" not in heading


@pytest.mark.parametrize("format_name", ["text", "markdown"])
@pytest.mark.parametrize(
    ("mendable", "advice"), [(0, None), (1, "does that for 1 of the 2."), (2, "does that for you.")]
)
def test_fix_is_suggested_only_where_it_can_do_something(format_name, mendable, advice):
    output = render(format_name, verdict(*(blocked(member=f"p{n}", mendable=n < mendable) for n in range(2))))
    assert f"`queuesafe fix` {advice}" in output if advice else "queuesafe fix" not in output


def test_an_open_gate_shows_the_answers_once_and_links_to_them():
    page = markdown.render(verdict(*(j._replace(plan=PLAN) for j in of_classes(documented, 9))), LINKS)
    assert page.endswith(
        f"the answers in [`docs/my plan.md:3`]({LINKS.head}/docs/my%20plan.md?plain=1#L3):\n\n"
        "- **Old payloads:** drained by `@ops`\n- **Rollback:** drain again.\n"
    )
    assert page.count("Rollback") == 1
