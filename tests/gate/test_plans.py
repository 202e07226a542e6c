import pytest

from tests.support.paperwork import ANSWERS, FINDING, plan

NO_PLAN = 'a "Queue migration" section that names `Report::$format`'
LABELS = ["Old payloads", "Workers", "Rollback", "Retire when"]
PLAN = plan()


def answered(template):
    return "".join(template.format(label=label, n=n) for n, label in enumerate(LABELS, 1))


def missing(verdict):
    part = verdict.judgements[0].missing_plan
    return part and str(part)


def unanswered(labels):
    return f"an answer to {labels} in the plan for `Report` in `plan.md`"


STYLES = [
    "* {label}: see the runbook\n",
    "{n}. {label}: see the runbook\n",
    "{n}) **{label}** - see the runbook\n",
    "- [x] {label}: see the runbook\n",
    "- **{label}:** see the runbook\n",
    "- __{label}__: see the runbook\n\n",
    "- *{label}* \u2014 see the runbook\n",
    "- `{label}`: see the runbook\n",
    "- {label}:\n  see the runbook\n",
    "- {label}:\nsee the runbook\n",
    "- {label}\n  - see the runbook\n",
    "- {label}:\n\n  see the runbook\n\n",
    "- {label}:\n\n```sh\n# Workers: no\nphp artisan queue:restart\n```\n\n",
    "{label}: see the runbook\n",
    "**{label}.** See the runbook.\n\n",
    "**{label}**\n\nSee the runbook.\n\n",
    "**{label}**\n- see the runbook\n\n",
    "**{label}:** see the runbook. ",
    "<b>{label}:</b> see the runbook\n\n",
    "> {label}: see the runbook\n",
    "### {label}\nSee the runbook.\n",
    "### {n}. {label}?\n\n#### Steps\n\n1. See the runbook.\n\n",
    "### \U0001f6a7 **{label}**: see the runbook\n",
    "### {label}\n\n{label}: see the runbook.\n",
    "{label}\n---\n\nSee the runbook.\n\n",
]


@pytest.mark.parametrize("style", STYLES)
def test_labels_count_in_any_style(gate, style):
    assert missing(gate({"plan.md": plan(answers=answered(style))})) is None


@pytest.mark.parametrize("style", [style for style in STYLES if "runbook" in style])
def test_empty_answers_count_in_no_style(gate, style):
    blank = style.replace("see the runbook", "").replace("See the runbook", "")
    verdict = gate({"plan.md": plan(answers=answered(blank))})
    assert missing(verdict) == unanswered('"Old payloads", "Workers", "Rollback" and "Retire when"')


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAN.replace("\n", "\r\n"),
        PLAN.replace("\n", "\r"),
        PLAN.replace(" ", "\xa0"),
        "Queue migration: Report gains $format\n=====\n" + ANSWERS,
        "# QUEUE MIGRATION\n`App\\Jobs\\Report::$format`\n\n" + ANSWERS.upper(),
        "###### **Queue Migration** for Report ($format) ######\n" + ANSWERS.lower(),
        "## 3. Queue migration\n```php\nnew Report(format: 'csv');\n```\n" + ANSWERS,
        "---\ntitle: Notes\n---\n# Deploying\n\n" + PLAN + "\n## Later\n\nTODO\n",
        PLAN.replace("drain again.", "<!-- What happens\n\nif the old code comes back? --> drain again."),
        PLAN + "\nTODO: tell support.\n",
        PLAN.replace("drain again.", "none needed"),
        PLAN.replace("drain again.", "Todo jobs are drained; see <https://example.com/runbook>"),
        PLAN.replace("- Rollback:", "- Roll-back plan:"),
        PLAN.replace("drain again.", "drain <b>again</b>,<br>then `queue:retry <id>` each Job<Report>"),
        PLAN.replace("drain again.", "drain each Todo, Note and Task; ask <ops@example.com>"),
        plan("", f"### What changes\nReport gains $format\n### Europe\n{ANSWERS}### America\n{ANSWERS}"),
        "# Report gains $format\n\n## Queue migration\n\n" + ANSWERS,
        plan(
            answers="| # | Question | Answer |\n|-|-|-|\n" + answered("| {n} | {label} | see the runbook |\n")
        ),
        "# Queue migrations\n## Template\n"
        + answered("- {label}: TODO\n")
        + "## Report, $format\n"
        + ANSWERS,
        plan(answers="| Question | Answer |\n|--|--|\n" + answered("| {label} | see the runbook |\n")),
        plan(answers=ANSWERS.replace("- Rollback: drain again.", "- Rollback:\n  - Workers: restart them")),
    ],
)
def test_a_plan_counts_as_people_write_it(gate, text):
    assert missing(gate({"docs/Any Name.MD": text})) is None


@pytest.mark.parametrize(
    "text",
    [
        f"<!--\n{PLAN}-->",
        f"An example:\n\n```markdown\n{PLAN}```\n",
        f"~~~\n{PLAN}~~~\n",
        PLAN.replace("## ", ""),
        PLAN.replace("Queue migration", "About the queue migration"),
        plan("Invoice gains $format"),
        plan("<!-- Report gains $format -->"),
        plan("") + "\n## Other\n\nReport gains $format\n",
    ],
)
def test_these_are_no_plan(gate, text):
    assert missing(gate({"plan.md": text})) == NO_PLAN


def test_only_markdown_of_the_project_counts(gate):
    assert missing(gate({"plan.txt": PLAN, "vendor/acme/plan.md": PLAN})) == NO_PLAN


@pytest.mark.parametrize(
    "answer",
    [
        *("TODO", "tbd", "_TBD_", "`TODO`", "Todo: ask ops", "drain, then FIXME", "...", "?", "-", "&nbsp;"),
        *("WIP", "<describe it>", "[fill in]", "{{ rollback }}", "<!-- drain again -->", "\n\n  ```\n  ```"),
        *("go back to <tag>", "tbd later", "todo, ask ops", "To be confirmed"),
    ],
)
def test_a_placeholder_is_no_answer(gate, answer):
    hint = " (text such as `<id>` needs backticks)" * (answer in ("<describe it>", "go back to <tag>"))
    assert missing(gate({"plan.md": PLAN.replace("drain again.", answer)})) == unanswered('"Rollback"') + hint


@pytest.mark.parametrize("rest", ["\nThanks for reading.\n", "- Owner: ops\n", "\n### Notes\n\nMore.\n"])
def test_an_empty_answer_borrows_no_later_text(gate, rest):
    text = PLAN.partition("failed_jobs")[0] + "\n" + rest
    assert missing(gate({"plan.md": text})) == unanswered('"Retire when"')


def test_answers_in_a_code_fence_or_another_section_do_not_count(gate):
    text = plan(answers=f"```\n{ANSWERS}```\n") + plan("Invoice")
    assert missing(gate({"plan.md": text})).startswith('an answer to "Old payloads", "Workers"')


@pytest.mark.parametrize("rest", ["", "\nThe old format stays.\n"])
def test_the_member_must_be_named(gate, rest):
    verdict = gate({"plan.md": plan("Report") + rest})
    assert missing(verdict) == f"{NO_PLAN} (the one in `plan.md` names only the class)"


def test_a_finding_without_a_member_needs_only_its_class(gate):
    assert missing(gate({"plan.md": plan("Report")}, findings=[FINDING._replace(member=None)])) is None


@pytest.mark.parametrize(
    "after",
    [
        {"plan.md": None, "docs/moved.md": PLAN},
        {"copy.md": PLAN},
        {"copy.md": f"# Report\n\n{PLAN}\nAn unrelated remark.\n"},
        {"plan.md": "# Plans\n\n#" + PLAN.replace("\n", "\r\n").replace("- ", "1. ")},
        {"plan.md": PLAN.replace("is drained ", "is\n  drained\n  ")},
        {"plan.md": plan(answers="".join(reversed(ANSWERS.splitlines(keepends=True))))},
        {"plan.md": PLAN + "\nAn unrelated remark.\n"},
        {"plan.md": PLAN + "\n" + plan("Invoice")},
        {"plan.md": PLAN.replace("deploy.", "deploy (done).")},
        {"plan.md": None, "docs/moved.md": PLAN.replace("every host", "each server")},
    ],
)
def test_an_old_plan_stays_old(gate, after):
    assert "the base already had" in missing(gate(after, before={"plan.md": PLAN}))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (plan("Invoice"), plan("Invoice") + PLAN),
        (plan("Report gains $locale"), plan("Report gains $locale") + PLAN),
        (plan("Report"), plan("Report") + "\nIt now gains `$format` in the same way.\n"),
        (PLAN.replace("drain again.", "TODO"), PLAN),
        (plan("Report gains $locale"), PLAN),
        (PLAN, PLAN.replace("every host", "each server") + plan("Report gains $format again")),
    ],
)
def test_a_new_plan_may_repeat_old_answers(gate, before, after):
    assert missing(gate({"plan.md": after}, before={"plan.md": before})) is None


@pytest.mark.parametrize("heading", ["## Queue migration: ", "## "])
def test_a_page_title_does_not_lend_one_plans_answers_to_another(gate, heading):
    before = f"# Queue migrations\n\n{heading}Invoice\n\n{ANSWERS}\n"
    after = f"{before}{heading}Report gains $format\n\n" + answered("- {label}:\n")
    assert missing(gate({"plan.md": after}, before={"plan.md": before})).startswith("an answer to")


def test_a_finished_plan_counts_beside_a_draft(gate):
    assert missing(gate({"a.md": plan(answers=answered("- {label}: TODO\n")), "b.md": PLAN})) is None


def test_a_subsection_of_a_page_of_plans_needs_its_own_answers(gate):
    before = f"# Queue migrations\n\n## Invoice\n\n{ANSWERS}\n## Reminder\n\n{ANSWERS}\n"
    after = f"{before}## Report gains $format\n\nTo follow.\n"
    assert missing(gate({"plan.md": after}, before={"plan.md": before})).startswith("an answer to")


def test_a_draft_that_is_not_staged_is_pointed_out(repo, gate):
    repo.write({".git/info/exclude": "report.md", "docs/queue-migrations/report.md": PLAN})
    assert gate({"a.txt": ""}).notes == (
        "`docs/queue-migrations/report.md` is not staged, so it does not count; `git add` it.",
    )
