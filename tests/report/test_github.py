from queuesafe.report.github import render
from tests.report.findings import FORMAT, blocked, documented, ignored, rollout, verdict


def test_a_blocking_finding_is_an_error_on_its_line():
    assert render(verdict(blocked())).split("%0A") == [
        "::error file=app/Jobs/Report.php,line=18,col=23,endColumn=30,"
        f"title=Report%3A%3A$format%3A constructor-only-default::{FORMAT.message}",
        f"On the worker: {FORMAT.worker}",
        f"Fix: {FORMAT.remedy}",
        "Or add: a changelog entry that names `Report`",
        'Or add: a "Queue migration" section that names `Report::$format`\n',
    ]


def test_the_rest_are_notices_with_the_gating_ones_first():
    lines = render(verdict(rollout(), documented(), ignored("never queued"), notes=("a note",))).splitlines()
    assert [line.split()[0] for line in lines] == ["::warning", "::notice", "::notice", "::notice"]
    assert "Documented" in lines[1]
    assert lines[2].endswith("Ignored: never queued")


def test_a_line_of_the_base_is_not_marked_at_the_head():
    assert render(verdict(blocked(at_base=True))).startswith("::error file=app/Jobs/Report.php,title=")


def test_users_text_cannot_end_the_command_or_start_another():
    text = "100%0A,a::b\r\n::warning::c\x1b[2J\udce9"
    [line] = render(verdict(blocked(path=text, message=text))).splitlines()
    _, properties, message = line.split("::", 2)
    assert properties.startswith(
        "error file=100%250A%2Ca%3A%3Ab\\r\\n%3A%3Awarning%3A%3Ac\\x1b[2J\\xe9,line="
    )
    assert message.startswith("100%250A,a::b\\r\\n::warning::c\\x1b[2J\\xe9%0A")


def test_what_is_missing_survives_the_runners_cut():
    long = "x" * 10_000
    message = render(verdict(blocked(message=long, worker=long, remedy=long))).split("::", 2)[2]
    assert len(message) <= 4096
    assert "Queue migration" in message


def test_a_clean_change_prints_nothing():
    assert render(verdict()) == ""
