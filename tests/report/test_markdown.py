import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from queuesafe.report.markdown import Links, render, render_failure
from tests.report.findings import FORMAT, blocked, documented, ignored, rollout, verdict

LINKS = Links("https://github.com/acme/shop/blob/old", "https://github.com/acme/shop/blob/new")
DIFF = "@@ -18 +18 @@\n-    public string $format = 'csv',\n+    string $format = 'csv',\n"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def tokens(markdown):
    return [token for block in PARSER.parse(markdown) for token in [block, *(block.children or [])]]


def contents(markdown, kind):
    return [token.content for token in tokens(markdown) if token.type == kind]


def test_a_closed_gate_reads_from_verdict_to_checklist_to_finding():
    page, _, paperwork = render(verdict(blocked()), LINKS, {FORMAT.identity: DIFF}).partition("<details>")
    assert page.split("\n") == [
        "### ❌ queuesafe: 1 edit can break queued jobs",
        "",
        "Make the edit compatible, as below, and nothing else is needed. Or, to ship it as it is, add:",
        "",
        "- [ ] a changelog entry that names `Report`",
        '- [ ] a "Queue migration" section that names `Report::$format`',
        "",
        f"#### `Report::$format` in [`app/Jobs/Report.php:18`]({LINKS.head}/app/Jobs/Report.php#L18)",
        "",
        "**Breaking:** Report jobs already in the queue have no `$format`, and workers never run the "
        "constructor.",
        "",
        "- **In the queue:** `Report {id}`",
        "- **On the worker:** Typed property `App\\Jobs\\Report::$format` must not be accessed before "
        "initialization",
        "- **Why:** `queuesafe explain constructor-only-default`",
        "- **Fix:** declare `public string $format = 'csv';` on the class and assign it in the constructor",
        "",
        "`queuesafe fix` makes this edit:",
        "",
        "```diff",
        *DIFF.splitlines(),
        "```",
        "",
        "",
    ]
    line, plan, ignore = contents("<details>" + paperwork, "fence")
    assert line.startswith("- ") and "App\\Jobs\\Report::$format" in line
    assert plan.startswith("## Queue migration")
    assert ignore == "// @queuesafe-ignore constructor-only-default: <reason>\n"


def test_only_the_missing_part_is_asked_for():
    page = render(verdict(blocked()._replace(missing_changelog=None)))
    assert "changelog" not in page
    assert page.count("- [ ]") == 1


def test_one_entry_serves_two_findings_of_a_class():
    assert render(verdict(blocked(), blocked(member="locale"))).count("- [ ] a changelog entry") == 1


def test_a_diff_goes_with_its_own_finding_alone():
    page = render(verdict(blocked(member="locale"), blocked()), diffs={FORMAT.identity: DIFF})
    assert ["```diff" in part for part in page.split("\n#### ")] == [False, False, True]


def test_a_deleted_line_is_linked_at_the_base():
    page = render(verdict(blocked(at_base=True, path="app/My Jobs/É(1)\udce9.php")), LINKS)
    assert f"({LINKS.base}/app/My%20Jobs/%C3%89%281%29%E9.php#L18), before this change" in page


def test_a_shared_cause_names_the_jobs_it_reaches():
    page = render(verdict(blocked(affects=tuple(f"App\\Job{n}" for n in range(40)), trail="A -> $b")))
    assert "**Reaches:** `Job0`, `Job1`, `Job2`, `Job3`, `Job4` and 35 more" in page
    assert "**Stored through:** `A -> $b`" in page


def test_findings_that_need_nothing_are_one_line_each():
    page = render(verdict(documented(), ignored("never queued", member="a"), rollout(member="b")))
    assert page.startswith("### ✅ queuesafe: the gate is open for 2 edits")
    lines = [line for line in page.splitlines() if line.startswith("- ")]
    assert [line.split("`")[1] for line in lines] == ["Report::$a", "Report::$format", "Report::$b"]
    assert lines[0].endswith("`constructor-only-default`, never queued")


def test_a_clean_change_is_one_line():
    assert render(verdict()) == "### ✅ queuesafe: no edit breaks jobs already in the queue\n"


@pytest.mark.parametrize("message", [FORMAT.message, "😀 @a " * 20_000], ids=["ordinary", "huge"])
def test_a_thousand_findings_fit_in_a_comment(message):
    many = [blocked(class_name=f"App\\Job{n}", member=f"p{n}", message=message) for n in range(1000)]
    diffs = {judgement.finding.identity: DIFF * 1000 for judgement in many[:2]}
    page = render(verdict(*many, ignored("never queued")), LINKS, diffs)
    shown = page.count("\n#### ")
    assert len(page.encode()) < 65_000
    assert shown >= 3
    assert "1000 edits" in page and f"**{1000 - shown} more do not fit here.**" in page
    assert "never queued" in page
    assert page.count("<details>") == page.count("</details>")


def test_findings_past_the_second_are_folded():
    page = render(verdict(*(blocked(member=f"p{n}") for n in range(8))))
    assert page.partition("<summary>6 more edits</summary>")[0].count("\n#### ") == 2


def test_a_value_with_backticks_stays_whole():
    page = render(verdict(blocked(message="The default was `'select `id`'`, not `''`.")))
    assert {"'select `id`'", "''"} <= set(contents(page, "code_inline"))


AWKWARD = [
    *"`*_~[]()<>!#@$&|\\:-+=.'\" \t\r\n\x1b\u202e\udce9",
    *("``", "```", "\n```\n", "`" * 300, "@octocat", "#1", "GH-1", ":smile:", "<b>", "</details>", "<!--"),
    *("https://example.com", "www.example.com", "a@example.com", "&#64;", "word", "1.", "\n# ", "\n- "),
]


def holding(text):
    prose = dict.fromkeys(("message", "remedy", "queued", "worker", "trail", "member", "path"), text)
    named = prose | {"class_name": f"App\\{text}", "affects": (text, "Other")}
    judgements = blocked(**named), documented(**named), ignored(text, **named), rollout(**named)
    diffs = {judgements[0].finding.identity: text}
    return render(verdict(*judgements, notes=(text,)), LINKS, diffs) + "\n" + render_failure(text)


def structure(markdown):
    return [token.type for token in tokens(markdown) if token.type not in ("text", "code_inline")]


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(st.sampled_from(AWKWARD), max_size=12).map(lambda parts: "x" + "".join(parts)))
@example("x`a``b` `@octocat")
@example("x]: https://example.com `")
def test_users_text_stays_text(text):
    page = holding(text)
    assert structure(page) == structure(holding("word"))
    # What GitHub would still turn into a mention, a link, an emoji or maths.
    assert not re.search(r"[@#$<`]|GH-\d|:\w+:|://|www\.\w", " ".join(contents(page, "text")))
    assert page.replace("\n", "").replace("\t", "").isprintable()
