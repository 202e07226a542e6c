"""Where git allows two readings of the past, an edit is free only in both."""

import subprocess
import time
from functools import partial
from unittest.mock import patch

import pytest

from queuesafe.check.examine import find_findings
from queuesafe.git.snapshot import INDEX, compare
from queuesafe.settings import Settings
from tests.retention.conftest import Past, day
from tests.retention.projects import GUARDED, IDLE, OLD, UNGUARDED, job, settings
from tests.support.cases import sides
from tests.support.repo import Repo
from tests.test_earned_passes import with_faulty_git

MISSING, GONE = ["breaking property-missing"], ["breaking class-removed"]
TAGS = settings('released = ["v*"]')


def stage_in(repo, folder, project):
    files = {f"{folder}/{path}": text for path, text in sides(project)[0].items()}
    repo.stage(dict.fromkeys(repo.git("ls-files").splitlines()) | files)


def summary(repo):
    found = repo.findings("--staged")
    return [f"{each['severity']} {each['rule']}" for each in found if each["severity"] != "rollout"]


@pytest.mark.parametrize(("ago", "expected"), [(5, MISSING), (200, [])])
def test_the_app_may_have_been_in_another_folder(past, ago, expected):
    past.commit(400, OLD)
    past.commit(ago, GUARDED)
    stage_in(past.repo, "backend", GUARDED)
    past.commit(2)
    stage_in(past.repo, "backend", UNGUARDED)
    assert summary(past.repo) == expected


@pytest.mark.parametrize(("ago", "expected"), [(5, MISSING), (200, [])])
def test_the_app_may_have_come_in_as_a_subtree(past, ago, expected):
    past.commit(400, OLD)
    app = past.commit(ago, GUARDED)
    past.repo.git("switch", "-q", "--orphan", "monorepo")
    past.commit(500)
    past.repo.git("merge", "-q", "-s", "ours", "--no-commit", "--allow-unrelated-histories", app)
    past.repo.git("read-tree", "--prefix=backend/", "-u", app)
    past.git(2, "commit", "-qm", f"Add 'backend/' from commit '{app}'")
    past.repo.git("branch", "-M", "main")
    stage_in(past.repo, "backend", UNGUARDED)
    assert summary(past.repo) == expected


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("Merge branch 'main' of github.com:shop/shop", GONE),
        ("Merge remote-tracking branch 'origin/main'", GONE),
        ("Merge branch 'main' into feature", GONE),
        ("Catch up", GONE),
        ("Merge pull request #7 from shop/feature", []),
        ("Merge branch 'feature'", []),
    ],
)
def test_a_second_parent_was_deployed_unless_the_merge_shows_otherwise(past, subject, expected):
    past.commit(400, job() + IDLE)
    past.repo.git("switch", "-qc", "other")
    past.commit(20, OLD)
    past.commit(10, job() + IDLE)
    past.repo.git("switch", "-q", "main")
    past.commit(15)
    past.git(5, "merge", "-q", "--no-ff", "-m", subject, "other")
    assert past.check(IDLE).summary == expected


def test_an_annotated_tag_is_released_on_its_own_date(past):
    past.commit(400, OLD + TAGS)
    past.git(400, "tag", "v1.0")
    past.commit(200, GUARDED + TAGS)
    past.git(10, "tag", "-m", "at last", "v1.1")
    assert f"free from {day(-80)}" in past.check(UNGUARDED + TAGS).messages


@pytest.mark.parametrize(
    ("tag", "expected"), [("v2.0.0-beta.1", MISSING), ("v2.0.0rc1", MISSING), ("v2.0.0", [])]
)
def test_only_a_final_release_retires_a_final_release(past, tag, expected):
    past.commit(400, OLD + TAGS)
    past.git(400, "tag", "v1.0.0")
    past.commit(200, GUARDED + TAGS)
    past.git(200, "tag", tag)
    assert past.check(UNGUARDED + TAGS).summary == expected


def test_a_clone_of_one_branch_may_lack_the_newest_tag(past, tmp_path):
    past.commit(400, IDLE + TAGS)
    past.git(400, "tag", "v1.0")
    past.commit(10, OLD + TAGS)
    past.repo.git("switch", "-qc", "release")
    past.commit(5)
    past.git(5, "tag", "v1.1")
    past.repo.git("switch", "-q", "main")
    past.repo.git("clone", "-q", "--single-branch", past.repo.path.as_uri(), str(tmp_path / "clone"))
    clone = Past(Repo(tmp_path / "clone"))

    report = clone.check(UNGUARDED + TAGS)

    assert clone.repo.git("tag") == "v1.0"
    assert report.summary == MISSING
    assert "This clone lacks part of the history" in report.notes


def test_a_head_that_is_dated_ahead_does_not_move_today(past):
    past.commit(400, OLD)
    past.commit(5, GUARDED)
    past.commit(-100, UNGUARDED)
    [finding] = past.repo.findings("--base", "HEAD^", "--head", "HEAD")
    assert f"free from {day(-85)}" in finding["message"]


@pytest.mark.parametrize("fault", ["exit 128", "exit 0", "{git} | head -c 30; exit 0"])
@pytest.mark.parametrize("call", ["rev-list*--format*", "diff-tree*--stdin*"])
def test_a_git_that_fails_or_ends_early_is_not_read_as_no_history(past, call, fault):
    past.commit(400, OLD)
    past.commit(5, GUARDED)
    past.commit(0, UNGUARDED)
    result = with_faulty_git(past.repo, call, fault)
    assert result.returncode == 2 and f"git {call.partition('*')[0]} failed" in result.stderr


@pytest.mark.parametrize(("setting", "expected"), [('retention = "forever"', MISSING), ("", [])])
def test_forever_reaches_past_the_releases_that_are_read_one_by_one(past, setting, expected):
    past.commit(3000, OLD + settings(setting))
    start = past.commit(2999, GUARDED + settings(setting))
    seconds = (int(time.time()) - hours * 3600 for hours in range(60_000, 0, -4))
    commits = [f"commit refs/heads/main\ncommitter a <a@example.com> {at} +0000\ndata 0\n" for at in seconds]
    stream = f"{commits[0]}from {start}\n{''.join(commits[1:])}"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=past.repo.path, input=stream, text=True, check=True)
    past.write(UNGUARDED + settings(setting))
    assert summary(past.repo) == expected


def test_a_check_that_asks_older_releases_leaves_no_process_behind(past, here):
    past.commit(200, OLD)
    base = past.commit(10, GUARDED)
    past.write(UNGUARDED)

    with patch("subprocess.Popen", partial(_started, subprocess.Popen, started := [])):
        [finding] = find_findings(compare(base, INDEX), Settings())

    assert finding.rule == "property-missing"
    assert started
    assert [process.args for process in started if process.poll() is None] == []


def _started(popen, processes, *args, **options):
    processes.append(popen(*args, **options))
    return processes[-1]
