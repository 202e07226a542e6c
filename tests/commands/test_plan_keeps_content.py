"""`plan`, `fix` and `fixture` in work trees that hold something else than git does."""

import os
import re
import shlex

import pytest

from tests.support.paperwork import paperwork, plan
from tests.support.php import BROKEN_JOB, PLAIN_JOB, REPORT
from tests.support.project import is_stopped, released

HISTORY = "# Changelog\n\n## 1.0\n\n" + "".join(f"- Change {number}\n" for number in range(200))
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def broken(repo, files):
    repo.write(files)
    released(repo).stage({REPORT: BROKEN_JOB})
    return repo


def refusal(repo, *command):
    before = repo.git("status", "--porcelain", "--ignored")
    result = repo.queuesafe(*command)
    assert (result.returncode, result.stdout) == (2, "")
    assert repo.git("status", "--porcelain", "--ignored") == before
    return result.stderr


def follow(repo, message):
    repo.git(*shlex.split(re.search(r"`git (.*)`", message)[1]))


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index", "--no-cone"])
def test_a_changelog_outside_the_sparse_checkout_is_not_taken_for_empty(repo, index):
    broken(repo, {"docs/CHANGELOG.md": HISTORY}).git("sparse-checkout", "set", index, "app")
    message = refusal(repo, "plan")
    assert "docs/CHANGELOG.md is tracked but not checked out" in message
    follow(repo, message)
    assert repo.queuesafe("plan").returncode == 0
    assert repo.read("docs/CHANGELOG.md").endswith(HISTORY.removeprefix("# Changelog\n"))


def test_a_tracked_changelog_that_is_missing_is_not_started_afresh(repo):
    broken(repo, {"CHANGELOG.md": HISTORY}).write({"CHANGELOG.md": None})
    follow(repo, refusal(repo, "plan"))
    assert repo.queuesafe("plan").returncode == 0
    assert "- Change 199\n" in repo.read("CHANGELOG.md")


def test_an_ignore_comment_saved_as_utf_16_counts(repo):
    comment = "@queuesafe-ignore constructor-only-default Report: never queued"
    broken(repo, {}).stage({"notes.txt": comment.encode("utf-16")})
    assert repo.queuesafe("check", "--staged").returncode == 0


def test_a_draft_outside_the_sparse_checkout_comes_with_the_command_that_adds_it(repo):
    broken(repo, {}).git("sparse-checkout", "set", "app")
    assert repo.queuesafe("plan").stdout.count("add it with `git add --sparse`") == 1


def test_nothing_is_written_if_the_file_of_plans_is_not_checked_out(repo):
    broken(repo, {"queuesafe.toml": 'plans = "ops/QUEUES.md"', "ops/QUEUES.md": HISTORY})
    repo.git("sparse-checkout", "set", "app")
    assert "ops/QUEUES.md is tracked but not checked out" in refusal(repo, "plan")


def test_fixture_does_not_replace_files_outside_the_sparse_checkout(repo):
    assert released(repo).queuesafe("fixture", "Report").returncode == 0
    repo.commit({REPORT: PLAIN_JOB + "\n"})
    repo.git("sparse-checkout", "set", "app")
    assert "is tracked but not checked out" in refusal(repo, "fixture", "Report")


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_changelog_that_git_overlooks_is_not_edited_in_vain(repo, flag):
    broken(repo, {"CHANGELOG.md": HISTORY}).git("update-index", flag, "CHANGELOG.md")
    follow(repo, refusal(repo, "plan"))
    repo.queuesafe("plan")
    assert "a changelog entry" not in repo.queuesafe("check").stdout


@pytest.mark.parametrize(("driver", "stored"), [("lfs", POINTER), ("git-crypt", "\0GITCRYPT\0\x01\x02")])
def test_a_changelog_that_is_still_in_its_stored_form_is_left_alone(repo, driver, stored):
    broken(repo, {".gitattributes": f"*.md filter={driver}\n", "CHANGELOG.md": stored})
    assert f"as the `{driver}` filter stores it" in refusal(repo, "plan")


@pytest.mark.parametrize("steps", [{"clean": "cat"}, {"clean": "base64", "smudge": "base64 -d"}])
def test_a_filter_that_leaves_the_real_text_on_disk_is_no_obstacle(repo, steps):
    for step, command in steps.items():
        repo.git("config", f"filter.x.{step}", command)
    broken(repo, {".gitattributes": "CHANGELOG.md filter=x\n", "CHANGELOG.md": HISTORY})
    assert repo.queuesafe("plan").returncode == 0
    assert "- Change 199\n" in repo.read("CHANGELOG.md")


def test_a_plan_is_not_drafted_into_a_submodule(repo):
    broken(repo, {}).git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},docs")
    (repo.path / "docs").mkdir()
    assert "is in the submodule docs" in refusal(repo, "plan")


@pytest.mark.parametrize("flags", [(), ("--staged",), ("--head", "HEAD")])
@pytest.mark.parametrize(
    ("link", "target", "file"),
    [("CHANGELOG.md", "site/log.md", "site/log.md"), ("docs/CHANGES", "../site/log", "site/log")],
)
def test_a_linked_changelog_counts(repo, flags, link, target, file):
    (repo.path / "docs").mkdir()
    os.symlink(target, repo.path / link)
    broken(repo, {file: HISTORY}).write({"docs/plan.md": plan()})
    output = repo.queuesafe("plan").stdout
    assert f"Added a changelog entry to {file}\nThe paperwork is complete" in output
    repo.commit({})
    assert repo.queuesafe("check", *flags).returncode == 0
    assert (repo.path / link).is_symlink()


def test_an_old_entry_behind_a_link_stays_old(repo):
    os.symlink("log.md", repo.path / "CHANGELOG.md")
    broken(repo, {"log.md": "- Report gains $format\n"})
    repo.write({"log.md": "- Other\n- Report gains $format\n", "plan.md": plan()})
    assert is_stopped(repo.queuesafe("check"))


def test_a_link_that_is_checked_out_as_text_is_not_overwritten(repo):
    os.symlink("log.md", repo.path / "CHANGELOG.md")
    broken(repo, {"log.md": HISTORY}).git("config", "core.symlinks", "false")
    repo.write({"CHANGELOG.md": None})
    repo.git("checkout", "CHANGELOG.md")
    assert "a link that git checked out as text" in refusal(repo, "plan")


def test_paperwork_that_the_gate_cannot_see_is_not_called_complete(repo):
    broken(repo, {".gitignore": "CHANGELOG.md\n"}).write({"plan.md": plan()})
    output = repo.queuesafe("plan").stdout
    assert "The gate does not yet see a changelog entry" in output
    assert "complete" not in output


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_paperwork_saved_as_utf_16_counts(repo, encoding):
    broken(repo, {}).stage({path: text.encode(encoding) for path, text in paperwork().items()})
    assert repo.queuesafe("check", "--staged").returncode == 0


@pytest.mark.parametrize(
    ("stored", "cause"),
    [(POINTER, "Git LFS"), ("\0GITCRYPT\0\x01", "git-crypt"), ("PK\3\4\0\0", "not plain text")],
)
def test_a_plan_that_is_not_text_gets_a_note(repo, stored, cause):
    broken(repo, {}).stage({"plan.md": stored})
    assert re.search(f"note: .*`plan.md`.*{cause}", repo.queuesafe("check", "--staged").stdout)
