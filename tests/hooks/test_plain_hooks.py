"""The hooks in hooks/, fired by real git."""

import pytest

from tests.support.paperwork import paperwork
from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT, job
from tests.support.project import add_remote, clone, is_stopped, released, try_commit
from tests.support.repo import ROOT, Repo

BREAK = {REPORT: BROKEN_JOB}
UNRELATED = {"README.md": "More\n"}


def hooked(repo):
    repo.git("config", "core.hooksPath", ROOT / "hooks")
    return repo


@pytest.fixture
def project(repo):
    return hooked(released(repo))


def test_a_break_is_stopped_until_it_is_documented(project):
    assert is_stopped(try_commit(project, BREAK))
    result = try_commit(project, paperwork())
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_commit_that_only_deletes_a_job_is_stopped(project):
    assert is_stopped(try_commit(project, {REPORT: None}), "class-removed")


def test_a_rollout_finding_is_silent_but_listed_in_json(project):
    project.stage({"app/Jobs/Invoice.php": job("public $id;", name="Invoice")})
    assert [finding["severity"] for finding in project.findings("--staged")] == ["rollout"]
    result = try_commit(project, {})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_the_first_commit_passes(repo):
    assert not is_stopped(try_commit(hooked(repo), {"composer.json": COMPOSER} | BREAK))


def test_reshaping_a_job_that_never_left_the_branch_is_free(repo):
    hooked(repo).commit({"composer.json": COMPOSER})
    repo.git("switch", "-qc", "feature")
    repo.commit({REPORT: PLAIN_JOB})
    assert not is_stopped(try_commit(repo, BREAK))


@pytest.mark.parametrize("flags", [("-a",), (REPORT,), ("--amend", "-a")])
def test_commits_that_stage_for_themselves_are_seen(project, flags):
    project.commit(UNRELATED)
    project.write(BREAK)
    assert is_stopped(project.run("git", "commit", "-m", "edit", *flags))


def test_a_commit_of_named_paths_is_judged_without_the_other_staged_ones(project):
    project.stage(BREAK | UNRELATED | paperwork())
    assert is_stopped(project.run("git", "commit", "-m", "edit", REPORT))
    project.git("rm", "-qf", *paperwork())
    assert not is_stopped(project.run("git", "commit", "-m", "edit", "README.md"))


def test_only_what_is_staged_counts(project):
    project.stage(BREAK)
    project.write({REPORT: PLAIN_JOB} | paperwork())
    assert is_stopped(project.run("git", "commit", "-m", "edit"))
    project.stage(UNRELATED | dict.fromkeys(paperwork()))
    project.write(BREAK)
    assert not is_stopped(project.run("git", "commit", "-m", "edit"))


@pytest.mark.parametrize("flags", [(), ("--amend",)])
def test_only_the_commit_that_brings_a_finding_in_is_stopped(project, flags):
    project.commit(BREAK | {"app/notes.php": "<?php // @queuesafe-ignore no-such-rule: worth a note"})
    result = try_commit(project, UNRELATED, *flags)
    assert (result.returncode, result.stderr) == (0, "")
    assert project.queuesafe("check").returncode == 1


def test_an_earlier_finding_does_not_excuse_a_new_one(project):
    project.commit(BREAK)
    project.stage({REPORT: BROKEN_JOB.replace("public int $id", "private int $id")})
    findings = [finding for finding in project.findings("--staged") if finding["severity"] == "breaking"]
    assert {each["member"]: (each["blocks"], each["documented"]) for each in findings} == {
        "id": (True, False),
        "format": (False, False),
    }


def test_a_head_that_cannot_be_checked_excuses_nothing(project):
    project.commit(BREAK | {"composer.json": "{"})
    assert is_stopped(try_commit(project, {"composer.json": COMPOSER}))


def test_with_nothing_staged_the_branch_is_judged(project):
    project.commit(BREAK)
    assert is_stopped(project.queuesafe("check", "--staged"))
    assert not is_stopped(try_commit(project, {}, "--amend"))


@pytest.mark.parametrize("flags", [(), ("--amend",)])
def test_removing_the_paperwork_is_stopped(project, flags):
    project.commit(BREAK | paperwork())
    assert is_stopped(try_commit(project, {"docs/plan.md": None}, *flags))


def test_paperwork_from_an_earlier_commit_of_the_branch_counts(project):
    project.commit(paperwork())
    assert not is_stopped(try_commit(project, BREAK))


def diverge(project, on_main, on_feature):
    project.git("switch", "-q", "main")
    project.commit(on_main)
    project.git("switch", "-q", "feature")
    project.commit(on_feature)


def test_a_clean_merge_is_not_blamed_for_what_main_gained(project):
    diverge(project, BREAK, UNRELATED)
    assert not is_stopped(project.run("git", "merge", "--no-edit", "main"))
    assert project.git("rev-list", "--merges", "HEAD")


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_resolving_a_conflict_is_blamed_only_for_what_it_adds(project, command):
    diverge(project, BREAK | {"README.md": "Other\n"}, UNRELATED)
    assert "CONFLICT" in project.run("git", command, "main").stdout
    assert is_stopped(try_commit(project, UNRELATED | {REPORT: None}), "class-removed")
    assert not is_stopped(try_commit(project, BREAK))


def test_merging_an_undocumented_break_into_main_is_stopped(project):
    diverge(project, UNRELATED, BREAK)
    project.git("switch", "-q", "main")
    assert is_stopped(project.run("git", "merge", "--no-edit", "feature"))


def test_pulling_is_not_blamed_for_what_the_remote_gained(repo):
    local = hooked(clone(released(repo, None)))
    repo.commit(BREAK)
    local.commit(UNRELATED)
    assert not is_stopped(local.run("git", "pull", "--no-rebase", "--no-edit"))


def test_a_linked_worktree_and_a_subfolder(project):
    linked = Repo(project.path.with_name("linked"))
    project.git("worktree", "add", "-q", "-b", "other", linked.path)
    linked.write(BREAK)
    assert is_stopped(linked.run("git", "commit", "-am", "edit", cwd="app/Jobs"))
    linked.stage({})
    assert is_stopped(linked.queuesafe("check", "--staged", cwd="app"))


def test_settings_are_found_under_a_client_that_takes_paths_literally(project):
    project.commit({"queuesafe.toml": "rolling = true"})
    project.git("branch", "-f", "main")
    project.stage({"app/Jobs/Invoice.php": job("public $id;", name="Invoice")})
    assert is_stopped(project.run("git", "--literal-pathspecs", "commit", "-m", "edit"), "rollout")


def test_without_a_default_branch_each_commit_is_judged_against_the_last(project):
    project.git("branch", "-m", "main", "trunk")
    assert is_stopped(try_commit(project, BREAK))


def test_a_push_is_judged_as_its_pull_request_will_be(project):
    add_remote(project)
    assert not is_stopped(project.run("git", "push", "origin", "main", "feature"))
    project.commit(BREAK)
    project.git("switch", "-q", "main")
    assert is_stopped(project.run("git", "push", "origin", "main:other", "feature"))
    project.git("push", "--no-verify", "origin", "feature")
    project.git("switch", "-q", "feature")
    project.commit(UNRELATED)
    assert is_stopped(project.run("git", "push", "origin", "feature"))
    project.commit(paperwork())
    assert not is_stopped(project.run("git", "push", "origin", "feature"))
    assert not is_stopped(project.run("git", "push", "origin", ":feature"))


def test_a_push_to_main_is_judged_against_what_that_remote_has(project):
    for remote in ("origin", "production"):
        add_remote(project, remote)
        project.git("push", remote, "main")
    project.commit(BREAK)
    project.git("push", "--no-verify", "origin", "feature:main")
    assert is_stopped(project.run("git", "push", "production", "feature:main"))


@pytest.mark.parametrize(("base", "is_closed"), [("main", True), ("earlier", False)])
def test_a_hook_may_name_its_base(project, base, is_closed):
    project.commit(BREAK)
    project.git("branch", "earlier")
    tip = project.commit(UNRELATED)
    pushed = f"refs/heads/feature {tip} refs/heads/feature {'0' * 40}\n"
    assert is_stopped(project.queuesafe("check", "--pre-push", "--base", base, stdin=pushed)) == is_closed
    assert is_stopped(project.queuesafe("check", "--staged", "--base", base)) == is_closed
