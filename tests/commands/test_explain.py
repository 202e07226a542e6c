import pytest

from queuesafe.commands.main import run
from queuesafe.judging.registry import rule_names
from tests.support.repo import ROOT


@pytest.fixture
def explain(capsys, monkeypatch, tmp_path):
    """Outside any repository."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def explain(*args, status=0):
        assert run(["explain", *args]) == status
        return "".join(capsys.readouterr())

    return explain


def test_it_lists_every_rule(explain):
    assert [line.split()[0] for line in explain().splitlines() if line[:1].isalpha()] == rule_names()


def test_a_lesson_has_the_example_the_outcome_and_the_releases(explain):
    text = explain("property-renamed")
    assert [line for line in text.splitlines() if line[:1].isalpha()] == [
        "property-renamed",
        "Before",
        "After",
        "What the worker does",
        "The safe way, release 1",
        "The safe way, release 2",
    ]
    assert "$values['reportId'] = $values['id'];" in text
    assert "needs a changelog entry and a migration plan" in " ".join(text.split())
    assert text == explain("Property_Renamed")


def test_prose_fits_a_narrow_terminal(explain, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    prose = [line for line in explain("default-changed").splitlines() if not line.startswith("    ")]
    assert max(map(len, prose + explain().splitlines()[:-1])) <= 60


def test_colour_is_only_for_those_who_want_it(explain, monkeypatch):
    assert "\x1b" not in explain("default-changed")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1mBefore\x1b[0m" in explain("default-changed")


def test_an_unknown_rule_gets_the_nearest(explain):
    assert explain("default-change", status=2) == (
        "queuesafe: there is no rule `default-change`; did you mean `default-changed`?\n"
    )


def test_the_manual_is_current(explain):
    manual = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert manual == explain("--format", "markdown"), (
        "run `queuesafe explain --format markdown > docs/rules.md`"
    )
    assert len(manual.splitlines()) < len(rule_names()) + 15
    assert all(f'<a name="{name}">' in manual for name in rule_names())


def test_one_lesson_in_markdown_is_whole(explain):
    lesson = explain("type-changed", "--format", "markdown")
    assert lesson.startswith("## type-changed\n")
    assert "### What the worker does" in lesson and "```php" in lesson
