"""In a container job, the checkout belongs to another user."""

import os
import shutil

from tests.github.fake import TOKEN
from tests.support.php import BROKEN_JOB, REPORT
from tests.support.repo import QUEUESAFE

# Before 2.38, git reads `safe.directory` from the system's and the user's files alone.
OLDER_GIT = """#!/bin/sh
for name in $(env | sed -n 's/^\\(GIT_CONFIG_KEY_[0-9]*\\)=safe.directory$/\\1/p'); do
    export "$name=not.read"
done
exec {git} "$@"
"""


def test_another_users_checkout_is_checked_with_an_older_git(hub, tmp_path):
    hub.commit("feature", {REPORT: BROKEN_JOB})
    job = hub.job(hub.pull_request())
    (tmp_path / "git").write_text(OLDER_GIT.format(git=shutil.which("git")))
    (tmp_path / "git").chmod(0o755)
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    assert job.workspace.run("git", "status", env=env).returncode == 128

    outcome = job.step(QUEUESAFE, "github", env=env | {"GITHUB_TOKEN": TOKEN})

    assert (outcome.status, outcome.outputs.get("blocking")) == (1, "1"), outcome.log
