"""Which two revisions `check` compares."""

import os
import re

import pytest

from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT
from tests.support.project import add_remote, clone, is_stopped, released
from tests.support.repo import Repo

BREAK = {REPORT: BROKEN_JOB}


def refusal(result):
    assert (result.returncode, result.stdout) == (2, "")
    (sentence,) = result.stderr.splitlines()
    return sentence


@pytest.mark.parametrize("default", ["main", "master"])
def test_the_whole_branch_is_checked(repo, default):
    released(repo).git("branch", "-M", "main", default)
    repo.commit(BREAK)
    repo.commit({"README.md": "More"})
    assert is_stopped(repo.queuesafe("check", cwd="app/Jobs"))


def test_files_that_were_only_touched_are_not_changed(repo):
    released(repo).git("config", "diff.autoRefreshIndex", "false")
    (repo.path / "notes.txt").write_text("New")
    for name in repo.git("ls-files").splitlines():
        os.utime(repo.path / name, (1, 1))
    assert "(1 file changed since" in repo.queuesafe("check").stdout


def test_the_remotes_head_wins_over_main(repo):
    released(repo, "release/next").commit(BREAK)
    local = clone(repo)
    local.git("switch", "-qc", "feature")
    assert not is_stopped(local.queuesafe("check"))
    assert is_stopped(local.queuesafe("check", "--base", "origin/main"))


def test_a_stale_local_main_is_not_the_base(repo):
    local = clone(released(repo, None))
    repo.commit(BREAK)
    local.git("fetch", "-q")
    local.git("switch", "-qc", "feature", "origin/main")
    assert not is_stopped(local.queuesafe("check"))


def test_a_stale_fork_is_not_the_base(repo):
    repo.commit({"composer.json": COMPOSER})
    add_remote(repo, "origin")
    repo.git("push", "origin", "main")
    repo.commit({REPORT: PLAIN_JOB})
    add_remote(repo, "upstream")
    repo.git("push", "upstream", "main")
    repo.git("switch", "-qc", "feature")
    repo.commit(BREAK)
    assert is_stopped(repo.queuesafe("check"))


def test_on_the_default_branch_the_base_is_its_upstream_or_else_head(repo):
    local = clone(released(repo, None))
    local.commit(BREAK)
    assert is_stopped(local.queuesafe("check"))
    local.git("branch", "--unset-upstream")
    assert not is_stopped(local.queuesafe("check"))


def test_a_lone_branch_is_the_default(repo):
    released(repo, None).git("branch", "-m", "trunk")
    repo.write(BREAK)
    assert is_stopped(repo.queuesafe("check"))


def test_the_setting_names_the_default_branch(repo):
    released(repo, "develop").commit(BREAK | {"queuesafe.toml": 'base-branch = "develop"'})
    repo.git("switch", "-qc", "feature")
    assert not is_stopped(repo.queuesafe("check"))
    repo.git("branch", "-D", "develop")
    assert "no branch `develop`, the `base-branch` in queuesafe.toml" in refusal(repo.queuesafe("check"))


@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_a_change_cannot_pick_its_own_base(repo, flags):
    released(repo).commit(BREAK)
    repo.git("switch", "-qc", "stacked")
    repo.write({"queuesafe.toml": 'base-branch = "feature"'})
    repo.git("add", "-A")
    assert repo.findings(*flags)


def test_a_branch_is_not_blamed_for_what_its_base_gained(repo):
    released(repo).commit({"README.md": "More"})
    repo.git("switch", "-q", "main")
    repo.commit(BREAK)
    assert not is_stopped(repo.queuesafe("check", "--base", "main", "--head", "feature"))


@pytest.mark.parametrize("flags", [(), ("--base", "main")])
def test_two_commits_need_no_work_tree(repo, flags):
    released(repo).commit(BREAK)
    bare = clone(repo, "--bare")
    assert is_stopped(bare.queuesafe("check", "--head", "feature", *flags))
    assert "no work tree" in refusal(bare.queuesafe("check", *flags))


def test_a_repository_without_commits_has_nothing_queued(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "-q", "--object-format=sha256")
    repo.write(BREAK)
    assert not is_stopped(repo.queuesafe("check"))


def test_unusual_git_settings_change_nothing(repo):
    released(repo)
    settings = (
        "diff.renames=copies core.quotepath=true color.ui=always diff.external=false diff.relative=true"
    )
    for setting in (*settings.split(), "log.showSignature=true", "column.ui=always"):
        repo.git("config", *setting.split("="))
    repo.stage({REPORT: None, 'app/Jobs/é "a"\n\x1b[2J.php': BROKEN_JOB})
    for flags in ((), ("--staged",)):
        result = repo.queuesafe("check", *flags, cwd="app")
        assert is_stopped(result, "class-removed")
        assert 'app/Jobs/é "a"\\n\\x1b[2J.php:' in result.stdout


def test_a_partial_clone_fetches_what_it_needs_or_says_that_it_cannot(repo):
    released(repo, None).commit({"queuesafe.toml": "rolling = true"})
    repo.commit(BREAK)
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = clone(repo, "--filter=blob:none", "--no-checkout")
    command, lazy = ("check", "--base", "HEAD~1", "--head", "HEAD"), {"GIT_NO_LAZY_FETCH": "0"}
    partial.git("remote", "set-url", "origin", repo.path.with_name("gone"))
    assert "partial clone" in refusal(partial.queuesafe(*command, env=lazy))
    partial.git("remote", "set-url", "origin", repo.path.as_uri())
    assert is_stopped(partial.queuesafe(*command, env=lazy))


@pytest.mark.parametrize("flag", ["--base", "--head"])
@pytest.mark.parametrize("name", ["nope", "", "--all", "main..HEAD", "HEAD:README.md", "^HEAD"])
def test_an_unknown_revision_is_named(repo, flag, name):
    assert f"git knows no commit `{name}`" in refusal(released(repo).queuesafe("check", f"{flag}={name}"))


def test_a_commit_may_be_named_by_its_message(repo):
    released(repo).commit({"README.md": "More"}, message="the last release")
    repo.commit(BREAK)
    assert is_stopped(repo.queuesafe("check", "--base", ":/last release"))


def test_no_default_branch_is_not_a_pass(repo):
    released(repo).git("branch", "-m", "main", "trunk")
    assert "pass --base, or set `base-branch`" in refusal(repo.queuesafe("check"))


def test_unrelated_history_is_not_a_pass(repo):
    released(repo).git("switch", "-q", "--orphan", "other")
    repo.commit(BREAK)
    assert "shares no commit with `main`" in refusal(repo.queuesafe("check"))


@pytest.mark.parametrize(
    ("default", "cloned", "flags"),
    [
        ("main", (), ()),
        ("main", ("--no-single-branch",), ()),
        ("main", ("--origin", "gitlab"), ()),
        ("trunk", (), ()),
        ("main", (), ("--base", "main")),
        ("main", (), ("--base", "origin/main")),
        ("main", ("--no-tags",), ("--base", "v1")),
    ],
)
def test_the_advice_for_a_shallow_clone_works_at_the_first_try(repo, default, cloned, flags):
    released(repo).git("tag", "v1")
    repo.commit(BREAK)
    repo.git("switch", "-q", "main")
    repo.git("branch", "-M", default)
    shallow = clone(repo, "--depth", "1", "--branch", "feature", *cloned)
    command = re.search(r"run `(.*?)`", refusal(shallow.queuesafe("check", *flags)))[1]
    shallow.run("sh", "-c", command).check_returncode()
    assert is_stopped(shallow.queuesafe("check", *flags))


@pytest.mark.parametrize("flags", [(), ("--staged",), ("--base", "a", "--head", "b")])
def test_no_repository_and_no_git(tmp_path, flags):
    folder = Repo(tmp_path)
    outside = {"GIT_CEILING_DIRECTORIES": str(tmp_path.parent), "LC_ALL": "C"}
    assert "not a git repository" in refusal(folder.queuesafe("check", *flags, env=outside))
    assert "git is not on the PATH" in refusal(folder.queuesafe("check", *flags, env={"PATH": ""}))
