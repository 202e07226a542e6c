import json
import time

import pytest

from tests.support.cases import sides

DAY = 24 * 60 * 60


def day(ago):
    return time.strftime("%Y-%m-%d", time.gmtime(time.time() - ago * DAY))


def dated(ago):
    return {"GIT_COMMITTER_DATE": f"{int(time.time() - ago * DAY)} +0000"}


class Past:
    """A repository whose commits are dated. Projects are in the short form of tests/support/cases.py."""

    def __init__(self, repo):
        self.repo = repo

    def write(self, project):
        files = sides(project)[0]
        tracked = self.repo.git("ls-files").splitlines()
        self.repo.stage({name: None for name in tracked if name not in files} | files)

    def commit(self, ago, project=None):
        if project is not None:
            self.write(project)
        self.git(ago, "commit", "-q", "--allow-empty", "-m", f"{ago} days ago")
        return self.repo.git("rev-parse", "HEAD")

    def git(self, ago, *args):
        self.repo.run("git", *args, env=dated(ago)).check_returncode()

    def check(self, project, *flags):
        """The report on a staged edit, which must be the same with every shortcut off."""
        self.write(project)
        runs = (
            self.repo.queuesafe("check", "--staged", "--format", "json", *flags, env=env)
            for env in ({}, {"QUEUESAFE_EXHAUSTIVE": "1"})
        )
        quick, exhaustive = (Report(run) for run in runs)
        assert quick.summary == exhaustive.summary
        return quick


class Report:
    def __init__(self, run):
        assert run.returncode in (0, 1), run.stderr
        report = json.loads(run.stdout)
        self.findings = [finding for finding in report["findings"] if finding["severity"] != "rollout"]
        self.notes = " ".join(report["notes"])
        self.messages = " ".join(finding["message"] for finding in self.findings)
        self.summary = [f"{finding['severity']} {finding['rule']}" for finding in self.findings]


@pytest.fixture
def past(repo):
    return Past(repo)
