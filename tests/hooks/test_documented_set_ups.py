"""Each set-up in docs/hook.md, as written there, with the real hook manager."""

import os
import re
import shutil
import subprocess

import pytest
import yaml

from tests.support.paperwork import paperwork
from tests.support.php import BROKEN_JOB, PLAIN_JOB, REPORT
from tests.support.project import add_remote, is_stopped, released, try_commit
from tests.support.repo import ROOT

MANUAL = (ROOT / "docs/hook.md").read_text("utf-8")
HUSKY = "husky@9.1.7"
BREAK = {REPORT: BROKEN_JOB}
DELETION = {REPORT: None}


def documented(first_line):
    """The manual's code block that starts with this comment."""
    return re.search(rf"(?ms)^```\w+\n(# {re.escape(first_line)}\n.*?)^```", MANUAL)[1]


def succeed(repo, *command):
    result = repo.run(*command)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="session")
def node_modules(tmp_path_factory):
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("husky needs npm")
    folder = tmp_path_factory.mktemp("husky")
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(["npm", "install", "--prefix", folder, *options, HUSKY], check=True)
    return folder / "node_modules"


def plain(repo, request):
    shutil.copytree(ROOT / "hooks", repo.path / ".git/hooks", dirs_exist_ok=True)


def pre_commit(repo, request, command="pre-commit"):
    """The installed command stands in for the download, which test_managers.py covers."""
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    config = yaml.safe_load(documented(".pre-commit-config.yaml"))
    assert config["repos"][0]["hooks"] == [{"id": hook["id"]}]
    config["repos"] = [{"repo": "local", "hooks": [hook | {"language": "system"}]}]
    repo.write({".pre-commit-config.yaml": yaml.safe_dump(config)})
    succeed(repo, command, "install")


def prek(repo, request):
    pre_commit(repo, request, "prek")


def lefthook(repo, request):
    repo.write({"lefthook.yml": documented("lefthook.yml")})
    (repo.path / ".lefthook/pre-push").mkdir(parents=True)
    shutil.copy(ROOT / "hooks/pre-push", repo.path / ".lefthook/pre-push/queuesafe")
    succeed(repo, "lefthook", "install")


def husky(repo, request):
    succeed(repo, request.getfixturevalue("node_modules") / ".bin/husky")
    shutil.copytree(ROOT / "hooks", repo.path / ".husky", dirs_exist_ok=True)


def set_up(repo, request, install):
    released(repo, None)
    install(repo, request)
    repo.commit({})
    add_remote(repo)
    repo.git("push", "--set-upstream", "origin", "main")
    # As in a clone. Without it, lefthook takes every file for pushed and skips nothing.
    repo.git("remote", "set-head", "origin", "main")
    repo.git("switch", "-qc", "feature")
    return repo


@pytest.fixture(params=[plain, pre_commit, prek, lefthook, husky])
def project(repo, request):
    return set_up(repo, request, request.param)


def push(project, *refs):
    return project.run("git", "push", "origin", *refs)


def test_a_commit_is_stopped_until_it_is_documented(project):
    assert is_stopped(try_commit(project, DELETION), "class-removed")
    project.stage({REPORT: PLAIN_JOB})
    project.write(BREAK)
    assert is_stopped(project.run("git", "commit", "-am", "edit"))
    assert not is_stopped(try_commit(project, paperwork()))
    assert not is_stopped(push(project, "feature"))


def test_a_push_that_only_deletes_a_job_is_stopped(project):
    project.commit(DELETION)
    assert is_stopped(push(project, "feature"), "class-removed")


def test_a_branch_is_judged_while_another_is_checked_out(project):
    project.commit(BREAK)
    project.git("switch", "-qc", "harmless", "main")
    project.commit({"README.md": "More\n"})
    project.git("switch", "-q", "main")
    assert is_stopped(push(project, "feature"))
    project.git("switch", "-q", "feature")
    assert not is_stopped(push(project, "harmless"))


def test_a_clean_merge_that_brings_a_break_into_main_is_stopped(project):
    project.commit(DELETION)
    project.git("switch", "-q", "main")
    assert is_stopped(project.run("git", "merge", "--no-ff", "--no-edit", "feature"), "class-removed")


@pytest.mark.parametrize(("install", "hook"), [(plain, ".git/hooks/pre-push"), (husky, ".husky/pre-push")])
def test_a_hook_that_was_there_still_learns_what_is_pushed(repo, request, install, hook):
    """Git LFS uploads its files from such a hook, so to replace or starve it loses them."""
    project = set_up(repo, request, install)
    shared = documented("git lists the pushed branches once, so pass the list on")
    project.write({hook: f'#!/bin/sh\n{shared}cat > ".git/pushed-to-$1"\n'})
    tip = project.commit({"README.md": "More\n"})
    assert not is_stopped(push(project, "feature"))
    assert project.read(".git/pushed-to-origin").split()[:2] == ["refs/heads/feature", tip]

    project.commit(BREAK)
    assert is_stopped(push(project, "feature"))


@pytest.mark.parametrize(("install", "hook"), [(husky, ".husky/pre-push"), (lefthook, "lefthook.yml")])
def test_a_hook_that_gets_no_list_of_branches_judges_the_one_checked_out(repo, request, install, hook):
    project = set_up(repo, request, install)
    starved = project.read(hook).replace("exec ", "cat > /dev/null\nexec ").replace("use_stdin: true", "")
    project.commit({hook: starved} | BREAK)
    assert is_stopped(push(project, "feature"))

    project.git("push", "--no-verify", "origin", "feature")
    assert not is_stopped(push(project, "feature")), "git lists no branch when all is up to date"
