import pytest

from tests.support.paperwork import paperwork
from tests.support.php import BROKEN_JOB, PLAIN_JOB, REPORT
from tests.support.project import is_stopped, released


def broken(repo, files=None):
    repo.write(files or {})
    released(repo).stage({REPORT: BROKEN_JOB})
    return repo


def plan(repo, *flags, **options):
    result = repo.queuesafe("plan", *flags, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def documents(repo):
    files = (path for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(repo.path)): path.read_bytes() for path in files}


def answer(repo):
    drafts = {path: text for path, text in documents(repo).items() if b"TODO" in text}
    repo.write({path: text.replace(b"TODO", b"see the runbook") for path, text in drafts.items()})


def test_the_draft_opens_the_gate_once_it_is_answered(repo):
    output = plan(broken(repo), cwd="app")
    assert (
        "Added a changelog entry to CHANGELOG.md\nDrafted a migration plan in docs/queue-migrations/"
        in output
    )
    result = repo.queuesafe("check")
    assert is_stopped(result)
    assert '- an answer to "Old payloads", "Workers", "Rollback" and "Retire when"' in result.stdout
    assert "a changelog entry" not in result.stdout
    answer(repo)
    assert not is_stopped(repo.queuesafe("check"))


@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_running_it_again_changes_nothing(repo, flags):
    plan(broken(repo), *flags)
    for edit in (documents, answer):
        edit(repo)
        before = documents(repo)
        assert "Drafted" not in plan(repo, *flags)
        assert documents(repo) == before


def test_a_later_finding_is_added_to_what_was_written(repo):
    plan(broken(repo))
    answer(repo)
    (draft,) = (repo.path / "docs/queue-migrations").iterdir()
    written = draft.read_text()
    repo.write({REPORT: BROKEN_JOB.replace("$format", "$locale").replace(">format", ">locale")})
    plan(repo)
    assert draft.read_text().startswith(written)
    assert is_stopped(repo.queuesafe("check"))
    answer(repo)
    assert not is_stopped(repo.queuesafe("check"))


def test_the_same_break_in_a_later_release_gets_paperwork_that_counts(repo):
    plan(broken(repo))
    answer(repo)
    repo.commit({REPORT: PLAIN_JOB})
    repo.git("branch", "-f", "main")
    repo.write({REPORT: BROKEN_JOB})
    plan(repo)
    (draft,) = (repo.path / "docs/queue-migrations").iterdir()
    draft.write_text(draft.read_text().replace("TODO", "as last time"))
    assert not is_stopped(repo.queuesafe("check"))


@pytest.mark.parametrize("files", [{REPORT: PLAIN_JOB}, paperwork()])
def test_it_writes_nothing_when_nothing_is_missing(repo, files):
    broken(repo).write(files)
    before = documents(repo)
    assert plan(repo).startswith("Nothing to write")
    assert documents(repo) == before


def test_the_changelog_keeps_its_bytes(repo):
    top, rest = b"\xef\xbb\xbf## Unreleased\r\n\r\n", b"* Caf\xe9\n\r\n## 1.0\r\n"
    plan(broken(repo, {"Changes.md": top + rest}))
    saved = documents(repo)["Changes.md"]
    assert saved.startswith(top + b"* Queued jobs are affected by changes to `App\\Jobs\\Report::$format`")
    assert saved.endswith(b".\r\n" + rest)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"changelog.d/.gitkeep": "", "changelog.d/README.md": "", "CHANGELOG.md": ""}, "changelog.d/2"),
        ({"public/lib/CHANGELOG.md": "# 1.0\n"}, "CHANGELOG.md"),
        ({"docs/changelog.md": "# 1.0\n"}, "docs/changelog.md"),
        ({"queuesafe.toml": 'changelogs = ["whats-new.md"]\nplans = "ops/QUEUES.md"'}, "whats-new.md"),
        ({"queuesafe.toml": 'changelogs = ["notes"]\nplans = "ops"'}, "notes/2"),
        ({"queuesafe.toml": 'changelogs = ["notes/*.txt"]'}, "notes/2"),
    ],
)
def test_it_writes_where_the_gate_reads(repo, files, place):
    assert f"Added a changelog entry to {place}" in plan(broken(repo, files))
    answer(repo)
    assert not is_stopped(repo.queuesafe("check"))


def test_a_changelog_in_utf_16_is_left_alone(repo):
    content = "# Changelog\n".encode("utf-16")
    result = broken(repo, {"CHANGELOG.md": content}).queuesafe("plan")
    assert result.returncode == 2
    assert "save it as UTF-8" in result.stderr
    assert documents(repo)["CHANGELOG.md"] == content


def test_paperwork_that_git_ignores_is_pointed_out(repo):
    result = broken(repo, {".gitignore": "docs/\n"}).queuesafe("plan")
    assert "git ignores docs/queue-migrations/" in result.stdout


@pytest.mark.parametrize(
    "text",
    [
        "# Log\n\n## Unreleased <!-- keep\nthis first -->\n\n## 1.0\n",
        "# Log\n\nSee <!-- a template\n\n## Unreleased\n\n- Example\n\n-->\n\n## 1.0\n",
        "# Log\r\n\r\n<!-- never closed\r\n\r\n## Unreleased\r\n",
        "<!--\n- Queued jobs are affected by changes to `App\\Jobs\\Report::$format`; "
        "follow the queue migration plan to deploy.\n-->\n",
    ],
)
def test_nothing_is_written_inside_a_comment(repo, text):
    plan(broken(repo, {"CHANGELOG.md": text, "PLANS.md": text, "queuesafe.toml": 'plans = "PLANS.md"'}))
    answer(repo)
    assert repo.queuesafe("check").returncode == 0
    for path in ("CHANGELOG.md", "PLANS.md"):
        assert text[text.index("<!--") :].partition("-->")[0] in repo.read(path)
