"""Which past commits the gate would have stopped."""

import json
import os
import pty
import subprocess
import time

import pytest

from tests.support.paperwork import paperwork
from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT, job
from tests.support.project import clone
from tests.support.repo import QUEUESAFE, Repo

SINCE = "replay", "--since", "2001-01-01"
FILLER = {f"app/Plain{n}.php": f"<?php namespace App; class Plain{n} {{}}" for n in range(40)}


def replayed(repo, *flags, since="2001-01-01"):
    result = repo.queuesafe("replay", "--since", since, "--format", "json", *flags)
    return json.loads(result.stdout)["commits"]


def dated(repo, days_ago, subject):
    date = {"GIT_COMMITTER_DATE": f"{int(time.time()) - days_ago * 86_400} +0000"}
    repo.run("git", "commit", "-q", "--allow-empty", "-m", subject, env=date).check_returncode()


@pytest.fixture
def history(repo):
    repo.commit({"composer.json": COMPOSER, REPORT: PLAIN_JOB, **FILLER}, "Start")
    repo.git("switch", "-qc", "feature")
    repo.commit({REPORT: BROKEN_JOB.replace("csv", "pdf")}, "Add a format")
    repo.commit({REPORT: BROKEN_JOB}, "Prefer CSV")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge formats \x1b[2J", "feature")
    repo.commit({"README.md": "Reports"}, "Describe it")
    return repo


def test_a_merged_branch_is_one_commit_and_the_report_says_why(history):
    result = history.queuesafe(*SINCE)
    assert (result.returncode, result.stderr) == (0, "")
    assert (
        "Merge formats \\x1b[2J\n  app/Jobs/Report.php:12  breaking  constructor-only-default\n"
        in result.stdout
    )
    assert "The gate would have stopped 1 of 2 commits." in result.stdout
    hint = result.stdout.rpartition("queuesafe ")[2].split()
    assert history.queuesafe(*hint).returncode == 1


def test_each_commit_gets_the_findings_of_a_check_of_its_own(history):
    """With a few files changed, the stock of earlier commits is used; with many, it is renewed."""
    money = "<?php namespace App; class Money { public function __construct(public int $cents) {} }"
    holder = job("public function __construct(public \\App\\Money $sum) {}", "Pay", "send($this->sum)")
    for files in (
        {"app/Money.php": money, "app/Jobs/Pay.php": holder},
        {"app/Money.php": money.replace("cents", "amount")},
        {"app/Jobs/Pay.php": None, "app/Money.php": money},
        {path: text + "\n" for path, text in FILLER.items()},
        {"app/Jobs/Pay.php": holder},
        {"app/Money.php": None, REPORT: None},
    ):
        history.commit(files)
    commits = replayed(history)
    assert [each["passed"] for each in commits] == [False, True, True, False, False, True, True, False]
    for each in commits:
        assert each["findings"] == history.findings("--base", each["parent"], "--head", each["commit"])
    assert commits[0]["php_files"] == 2 and commits[0]["seconds"] > 0


def test_a_documented_commit_is_not_stopped(history):
    history.commit({REPORT: None, **paperwork("Report is gone")})
    newest = replayed(history)[0]
    assert newest["passed"] and newest["findings"][0]["documented"]


def test_settings_can_be_tried_before_they_are_committed(history):
    history.write({"queuesafe.toml": 'exclude = ["app/Jobs"]'})
    assert "stopped none of 2 commits" in history.queuesafe(*SINCE).stdout
    assert "stopped 1 of 2 commits" in history.queuesafe(*SINCE, "--head", "main").stdout


def test_it_needs_no_work_tree(history):
    assert "stopped 1 of 2 commits" in clone(history, "--bare").queuesafe(*SINCE).stdout


@pytest.mark.parametrize("since", ["1 month", "30 days ago", "4.weeks"])
def test_a_wrong_clock_hides_no_other_commit(repo, since):
    for days_ago, subject in ((99, "first"), (60, "old"), (9, "recent"), (4000, "wrong clock"), (1, "new")):
        dated(repo, days_ago, subject)
    assert [each["subject"] for each in replayed(repo, since=since)] == ["new", "recent"]


@pytest.mark.parametrize("since", ["banana", "", "2026-13-45", "01/02/2026"])
def test_an_unclear_date_is_refused(history, since):
    result = history.queuesafe("replay", "--since", since)
    assert (result.returncode, result.stdout) == (2, "")
    assert "a date such as 2026-09-01" in result.stderr


def test_no_commit_is_not_reported_as_a_pass(history):
    assert "has no commit in that time" in history.queuesafe("replay", "--since", "2999-01-01").stdout


def test_a_commit_that_cannot_be_checked_costs_no_other(history):
    history.commit({"composer.json": "{", REPORT: PLAIN_JOB})
    result = history.queuesafe(*SINCE)
    assert (result.returncode, "1 commit could not be checked" in result.stderr) == (2, True)
    assert "not checked: composer.json is not valid JSON" in result.stdout
    assert [each["passed"] for each in replayed(history)] == [None, True, False]


def test_a_shallow_clone_says_what_to_fetch(history):
    result = clone(history, "--depth", "2").queuesafe(*SINCE)
    assert (result.returncode, result.stdout) == (2, "")
    assert "git fetch --unshallow" in result.stderr


def test_a_terminal_gets_a_progress_bar_that_is_then_erased(history):
    screen, terminal = pty.openpty()
    options = {"cwd": history.path, "env": os.environ | {"TERM": "xterm"}, "stdout": subprocess.DEVNULL}
    subprocess.run([QUEUESAFE, *SINCE], stderr=terminal, check=True, **options)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert f"[{'#' * 15}{'.' * 15}] 1/2 commits, 1 stopped" in shown
    assert shown.endswith("\r\x1b[K")


def test_outside_a_repository(tmp_path):
    result = Repo(tmp_path).queuesafe(*SINCE, env={"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)})
    assert (result.returncode, result.stdout) == (2, "")
