import pytest

from queuesafe.errors import CannotCheck
from queuesafe.gate.places import is_changelog
from queuesafe.settings import Settings
from tests.support.paperwork import FINDING

MISSING = "a changelog entry that names `Report`"
OLD = "# Changelog\n\n## 1.0\n\n- Report now sends its\n  result by mail.\n- Something else.\n"


def missing(verdict):
    part = verdict.judgements[0].missing_changelog
    return part and str(part)


@pytest.mark.parametrize(
    "text",
    [
        "- Report gains a format",
        "* **Report**: new format",
        "1. `App\\Jobs\\Report::$format` is new",
        "+ _Report_'s payload changed",
        "- App\\\\Jobs\\\\Report changed",
        "### Report\n",
        "1.1\n    Report gains a format",
        "| Job | Change |\n|---|---|\n| Report | format |",
        "\ufeff- Report gains a format\r\n",
        "- Caf\xe9 Report".encode("latin-1"),
        "- `<!--` is escaped\n- Report gains a format",
    ],
)
def test_an_entry_counts_in_any_style(gate, text):
    assert missing(gate({"CHANGELOG.md": text})) is None


@pytest.mark.parametrize(
    "text",
    [
        "- Reports gain a format",
        "- GenerateReport gains a format",
        "- Report_v2 gains a format",
        "- The report gains a format",
        "- App\\Report\\Mailer gains a format",
        "- App\\Mail\\Report gains a format",
        "<!-- - Report gains a format -->",
        "- Nothing <!-- yet\n\n- Report gains a format\n\n-->",
        "<!-- never closed\n\n- Report gains a format",
        "[//]: # (Report gains a format)",
        "- See [this](https://example.com/Report)",
    ],
)
def test_the_class_must_be_a_whole_visible_word(gate, text):
    assert missing(gate({"CHANGELOG.md": text})) == MISSING


@pytest.mark.parametrize(
    "after",
    [
        {"CHANGELOG.md": OLD + "- Unrelated.\n"},
        {"CHANGELOG.md": OLD.replace("\n", "\r\n")},
        {"CHANGELOG.md": "\ufeff" + OLD.replace("- ", "* ")},
        {"CHANGELOG.md": OLD.replace("its\n  result", "its result")},
        {"CHANGELOG.md": OLD.replace("Report", "`Report`")},
        {"CHANGELOG.md": OLD.replace("mail.\n", "mail.\n  And an unrelated line.\n")},
        {"CHANGELOG.md": "## Unreleased\n\n- Report now\n  sends its result by mail.\n"},
        {"CHANGELOG.md": None, "HISTORY.md": OLD},
        {"CHANGELOG.md": OLD.replace("mail.", "mail (#12).")},
        {"CHANGELOG.md": OLD.replace("its\n  result", "its\n- result")},
        {"CHANGELOG.md": OLD.replace("Report", "App\\Jobs\\Report")},
        {"changelog.d/copy.md": "Report now sends its result by mail."},
    ],
)
def test_an_old_entry_stays_old(gate, after):
    assert "the base already had" in missing(gate(after, before={"CHANGELOG.md": OLD}))


def test_an_old_entry_stays_old_with_its_accents_split_off(gate):
    assert missing(gate({"CHANGELOG.md": "- Report cafe\u0301"}, {"CHANGELOG.md": "- Report caf\xe9"}))


def test_a_new_entry_counts_beside_an_old_one(gate):
    assert missing(gate({"CHANGELOG.md": OLD + "- Report gains a format.\n"}, {"CHANGELOG.md": OLD})) is None


@pytest.mark.parametrize(
    "added", [", and gains a format.", ", and takes a new argument that waiting Report jobs lack."]
)
def test_an_old_entry_may_be_added_to(gate, added):
    after = OLD.replace("by mail.", f"by email{added}")
    assert missing(gate({"CHANGELOG.md": after}, {"CHANGELOG.md": OLD})) is None


def test_an_entry_with_a_placeholder_does_not_count(gate):
    assert "placeholder" in missing(gate({"CHANGELOG.md": "- Report: TODO\n- Something else.\n"}))


def test_an_untouched_changelog_does_not_count(gate):
    assert missing(gate({"README.md": "Report gains a format"}, {"CHANGELOG.md": OLD})) == MISSING


def test_two_classes_with_one_short_name_need_their_full_names(gate):
    twin = FINDING._replace(class_name="App\\Mail\\Report")
    verdict = gate({"CHANGELOG.md": "- Report and App\\Mail\\Report changed"}, findings=[FINDING, twin])
    assert [
        judgement.missing_changelog and str(judgement.missing_changelog) for judgement in verdict.judgements
    ] == [
        "a changelog entry that names `App\\Jobs\\Report`",
        None,
    ]


def test_a_name_of_several_words_may_be_in_any_case(gate):
    finding = FINDING._replace(class_name="App\\SendReport")
    assert missing(gate({"CHANGELOG.md": "- SENDREPORT CHANGED"}, findings=[finding])) is None


def test_a_changelog_past_the_limit_is_refused(gate):
    with pytest.raises(CannotCheck, match=r"CHANGELOG\.md is past the limit"):
        gate({"CHANGELOG.md": "- Report\n" * 60_000})


def test_which_files_are_changelogs():
    usual = """CHANGELOG.md changelog.MD ChangeLog CHANGES.rst HISTORY.md NEWS docs/release-notes.md
        RELEASE_NOTES.txt CHANGELOG-2.x.md packages/billing/CHANGELOG.md changelog.d/12.feature
        .changeset/odd-cats.md changelogs/unreleased/report.yml .changes/next/report.md"""
    others = """README.md app/Models/History.php app/Changes/Report.php app/Changelog.php history-of-art.md
        vendor/acme/lib/CHANGELOG.md resources/views/changelog.blade.php docs/queue-migrations/report.md"""
    assert [
        path for path in (usual + " " + others).split() if is_changelog(path, Settings())
    ] == usual.split()


def test_the_setting_replaces_the_usual_places():
    settings = Settings(changelogs=("docs/whats-new", "notes/*.txt"))
    paths = ["docs/whats-new/a.md", "notes/b.txt", "notes/c.md", "CHANGELOG.md"]
    assert [is_changelog(path, settings) for path in paths] == [True, True, False, False]


@pytest.mark.parametrize(
    "text", ["- 修改Report任务", "- Report에 추가", "```html\n<!--\n```\n\n- Report changed"]
)
def test_the_text_around_a_name_does_not_hide_it(gate, text):
    assert missing(gate({"CHANGELOG.md": text})) is None
