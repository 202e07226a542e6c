"""Upgrades and removed packages, from the edit to the open gate. cases/upgrades.txt has each row."""

import json
import time

import pytest

from tests.support.migrations import answered
from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT

UNIQUE = PLAIN_JOB.replace("implements ", "implements \\Illuminate\\Contracts\\Queue\\ShouldBeUnique, ")
POST = "<?php namespace App; class Post extends \\Illuminate\\Database\\Eloquent\\Model { %s }"


def lock(laravel, *others):
    packages = [{"name": "laravel/framework", "version": laravel}]
    packages += [{"name": name, "version": "v1.0.0"} for name in others]
    return {"composer.lock": json.dumps({"packages": packages})}


def upgraded(repo, old, new, job=PLAIN_JOB):
    repo.commit({"composer.json": COMPOSER, REPORT: job, **lock(old)})
    repo.stage(lock(new))
    return repo


def test_the_lock_file_alone_stops_the_commit_and_a_plan_lets_it_through(repo):
    result = upgraded(repo, "v10.48.0", "v11.2.0", UNIQUE).queuesafe("check", "--staged")
    assert result.returncode == 1
    assert "From laravel/framework 10.48.0 to 11.2.0, the key of a unique job's lock changes" in result.stdout
    assert "affects: Report" in result.stdout
    repo.queuesafe("plan")
    (path,) = (repo.path / "docs/queue-migrations").iterdir()
    assert "Pause what dispatches `Report`" in path.read_text()
    path.write_text(answered(path.read_text()))
    assert repo.queuesafe("check").returncode == 0


def test_an_ordinary_edit_loads_none_of_it(repo):
    upgraded(repo, "v13.0.0", "v13.0.0").stage({REPORT: BROKEN_JOB})
    imported = repo.queuesafe("check", "--staged", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "queuesafe.judging.judge" in imported
    assert "upgrades" not in imported and "package_users" not in imported


def test_the_ignore_comment_that_is_offered_works(repo):
    output = upgraded(repo, "v10.48.0", "v11.2.0", UNIQUE).queuesafe("check").stdout
    comment = output.rpartition("Write `")[2].partition("`")[0]
    repo.write({REPORT: UNIQUE + comment.replace("<reason>", "running it twice does no harm")})
    assert repo.queuesafe("check").returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("v13.20.0", "v14.0.0", "the change from 13.20.0 to 14.0.0 was not fully judged"),
        ("v13.26.1", "v13.99.0", "knows Laravel up to 13.26"),
        ("v13.0.0", "dev-master", "needs two version numbers"),
        ("v12.60.0", "v13.0.0", "If QUEUE_CONNECTION is `redis` in production: the default Redis prefix"),
        ("v14.0.0", "v14.0.1", None),
        ("v13.0.0", "v13.26.9", None),
    ],
)
def test_what_cannot_be_judged_gets_a_note(repo, old, new, note):
    result = upgraded(repo, old, new).queuesafe("check", "--staged")
    assert result.returncode == 0
    assert note in result.stdout if note else not result.stdout


@pytest.mark.parametrize(("days_ago", "is_stopped"), [(10, True), (200, False)])
def test_a_package_must_stay_for_a_while_after_its_last_use(repo, days_ago, is_stopped):
    app = {"composer.json": COMPOSER, "config/scout.php": "<?php return ['queue' => true];"}
    used = (
        app | lock("v13.0.0", "laravel/scout") | {"app/Post.php": POST % "use \\Laravel\\Scout\\Searchable;"}
    )
    for days, files in ((400, used), (days_ago, {"app/Post.php": POST % ""})):
        repo.stage(files)
        date = {"GIT_COMMITTER_DATE": f"{int(time.time()) - days * 86_400} +0000"}
        repo.run("git", "commit", "-qm", "Release", env=date).check_returncode()
    repo.stage(lock("v13.0.0"))
    found = [(finding["rule"], bool(finding["free_from"])) for finding in repo.findings()]
    assert found == [("package-removed", True)] * is_stopped
