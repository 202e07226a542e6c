import pytest

from queuesafe.gate.judge import judge
from queuesafe.git.snapshot import INDEX, compare
from queuesafe.settings import Settings
from tests.support.paperwork import FINDING, paperwork
from tests.support.php import REPORT

COMMENT = "@queuesafe-ignore constructor-only-default: never queued"
CODE = "public string $format = 'csv',"
AT_LINE_3 = FINDING._replace(line=3)
DELETED = FINDING._replace(rule="class-removed", member=None, at_base=True, line=3)


def php(*lines):
    return {REPORT: "\n".join(["<?php", *lines, ""])}


@pytest.mark.parametrize(
    "lines",
    [
        (f"// {COMMENT}", CODE),
        ("", f"{CODE} // {COMMENT}"),
        (f"# {COMMENT}\r", CODE),
        (f"/** {COMMENT} */", CODE),
        ("//@QueueSafe-Ignore  Constructor-Only-Default :never queued", CODE),
        (f"// {COMMENT.replace(':', ' --')}", CODE),
    ],
)
def test_a_comment_covers_its_line_and_the_next(gate, lines):
    verdict = gate(php(*lines), findings=[AT_LINE_3])
    assert (verdict.passed, verdict.judgements[0].ignored, verdict.notes) == (True, "never queued", ())


def test_a_comment_may_end_a_docblock(gate):
    assert gate(php("/**", f" * {COMMENT}", " */", CODE), findings=[FINDING._replace(line=5)]).passed


def test_a_trailing_comment_covers_one_line_only(gate):
    below = FINDING._replace(line=3, member="locale")
    verdict = gate(php(f"{CODE} // {COMMENT}", "$locale"), findings=[FINDING._replace(line=2), below])
    assert [judgement.blocks for judgement in verdict.judgements] == [False, True]


@pytest.mark.parametrize(
    ("lines", "note"),
    [
        (("// @queuesafe-ignore constructor-only-default", CODE), "needs a reason"),
        (("/* @queuesafe-ignore constructor-only-default: */", CODE), "needs a reason"),
        (("// @queuesafe-ignore constructor-only-default: <reason>", CODE), "needs a reason"),
        (("// @queuesafe-ignore constructor-default: no", CODE), "did you mean `constructor-only-default`?"),
        (("// @queuesafe-ignore default-changed: never queued", CODE), "matches no finding"),
        (("", CODE, f"// {COMMENT}"), "matches no finding"),
    ],
)
def test_a_comment_that_does_not_work_says_why(gate, lines, note):
    verdict = gate(php(*lines), findings=[AT_LINE_3])
    assert not verdict.passed
    assert note in verdict.notes[0]


def test_a_comment_counts_only_in_the_change_that_adds_it(gate):
    before = php(f"// {COMMENT}", CODE.replace("csv", "pdf"))
    verdict = gate(php(f"    // {COMMENT}.", CODE), before, findings=[AT_LINE_3])
    assert not verdict.passed
    assert "was there before this change" in verdict.notes[0]


def test_moving_the_file_does_not_renew_a_comment(gate):
    after = php(f"// {COMMENT}", CODE)
    assert not gate(after | {"old.php": None}, {"old.php": after[REPORT]}, findings=[AT_LINE_3]).passed


def test_the_same_words_on_another_property_renew_only_that_one(gate):
    old = (f"// {COMMENT}", CODE)
    findings = [AT_LINE_3, FINDING._replace(line=5, member="locale")]
    verdict = gate(php(*old, f"// {COMMENT}", "$locale"), php(*old), findings=findings)
    assert [judgement.blocks for judgement in verdict.judgements] == [True, False]


@pytest.mark.parametrize(
    ("name", "passes"),
    [("Report", True), ("\\App\\Jobs\\Report", True), ("App\\Mail\\Report", False), ("Invoice", False)],
)
def test_the_class_form_works_from_any_changed_file(gate, name, passes):
    verdict = gate(
        {"notes.md": f"<!-- @queuesafe-ignore class-removed {name}: unused -->"}, findings=[DELETED]
    )
    assert verdict.passed is passes


def test_a_line_of_the_base_is_not_covered_by_the_same_line_of_the_head(gate):
    assert not gate(php("// @queuesafe-ignore class-removed: unused", CODE), findings=[DELETED]).passed


def test_a_shared_short_name_covers_neither_class(gate):
    findings = [DELETED, DELETED._replace(class_name="App\\Mail\\Report")]
    verdict = gate({"notes.md": "@queuesafe-ignore class-removed Report: unused"}, findings=findings)
    assert all(judgement.blocks for judgement in verdict.judgements)


def test_a_file_that_the_clone_lacks_is_no_obstacle(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    base = repo.git("write-tree")
    repo.git("update-index", "--add", "--cacheinfo", f"100644,{'1' * 40},bundle.js")
    verdict = judge([FINDING], compare(base, INDEX), Settings())
    assert not verdict.passed
    assert "no content for `bundle.js`" in verdict.notes[0]


def test_a_reason_may_run_over_several_lines(gate):
    for first, second in (("never queued,", "as it is sync"), ("", "never queued, as it is sync")):
        lines = f"// {COMMENT.replace('never queued', first)}", f"// {second}", CODE
        verdict = gate(php(*lines), findings=[FINDING._replace(line=4)])
        assert verdict.judgements[0].ignored == "never queued, as it is sync"
    assert not gate(php(f"// {COMMENT}", "#[A] $other,", CODE), findings=[FINDING._replace(line=4)]).passed


@pytest.mark.parametrize("between", ["/** The file's type. */", "#[SensitiveParameter]"])
def test_a_docblock_or_an_attribute_may_stand_between(gate, between):
    verdict = gate(php(f"// {COMMENT}", between, CODE), findings=[FINDING._replace(line=4)])
    assert verdict.judgements[0].ignored == "never queued"


def test_the_class_form_may_name_one_member(gate):
    comment = COMMENT.replace(":", " Report::$format:")
    verdict = gate({"notes.md": comment}, findings=[FINDING, FINDING._replace(member="locale")])
    assert [judgement.ignored for judgement in verdict.judgements] == ["never queued", None]


def test_a_plan_outranks_a_comment_on_its_class(gate):
    comment = {"notes.md": COMMENT.replace(":", " Report:")}
    verdict = gate(comment | paperwork(), findings=[FINDING, FINDING._replace(member="locale")])
    assert [judgement.ignored for judgement in verdict.judgements] == [None, "never queued"]


def test_a_remark_below_a_bare_comment_is_not_its_reason(gate):
    lines = f"// {COMMENT.partition(':')[0]}", "// The type of the file.", CODE
    assert not gate(php(*lines), findings=[FINDING._replace(line=4)]).passed


def test_a_comment_covers_an_attribute_below_it(gate):
    assert gate(php(f"// {COMMENT}", "#[Queue('mail')]", "class Report {}"), findings=[AT_LINE_3]).passed
