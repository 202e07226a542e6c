"""A repository as GitHub holds it, and jobs checked out as actions/checkout does it."""

import json
from itertools import count
from typing import NamedTuple

from tests.github.fake import GIT_AUTHORIZATION, PREFIX, TOKEN, FakeGitHub
from tests.support.php import COMPOSER, PLAIN_JOB, REPORT
from tests.support.repo import Repo

NO_COMMIT = "0" * 40


class Event(NamedTuple):
    name: str
    payload: dict
    # GITHUB_SHA: what actions/checkout takes by default.
    commit: str


class Outcome(NamedTuple):
    status: int
    log: str
    summary: str
    outputs: dict

    @property
    def commands(self):
        """The workflow commands that the runner would obey."""
        obeyed, resume = [], None
        for line in self.log.splitlines():
            if resume:
                resume = None if line == resume else resume
            elif line.startswith("::stop-commands::"):
                resume = f"::{line.removeprefix('::stop-commands::')}::"
            elif line.lstrip().startswith("::") or "##[" in line:
                obeyed.append(line)
        assert resume is None
        return obeyed


class Hub:
    def __init__(self, folder):
        self.folder = folder
        self.api = FakeGitHub(folder)
        self.origin = Repo.create(folder / "acme/shop")
        self.origin.git("config", "uploadpack.allowFilter", "true")
        self.origin.commit({"composer.json": COMPOSER, REPORT: PLAIN_JOB})
        self._jobs = count(1)

    def tip(self, branch):
        return self.origin.git("rev-parse", branch)

    def commit(self, branch, files, start="main"):
        exists = self.origin.git("branch", "--list", branch)
        self.origin.git("switch", "-q", *([branch] if exists else ["-c", branch, start]))
        return self.origin.commit(files)

    def pad(self, branch, commits):
        """Adds empty commits, quickly."""
        entry = f"commit refs/heads/{branch}\ncommitter a <a@example.com> now\ndata 0\n"
        stream = f"{entry}from {self.tip(branch)}\n\n" + f"{entry}\n" * (commits - 1)
        self.origin.run("git", "fast-import", "--date-format=now", stdin=stream).check_returncode()

    def merge(self, into, branch):
        self.origin.git("switch", "-q", into)
        self.origin.git("merge", "-q", "--no-ff", "--no-edit", branch)
        return self.tip("HEAD")

    def pull_request(self, branch="feature", base="main", base_sha=None, name="pull_request", mergeable=True):
        self.origin.git("update-ref", "refs/pull/7/head", branch)
        if mergeable:
            self.origin.git("switch", "-q", "--detach", base)
            self.origin.git("merge", "-q", "--no-ff", "--no-edit", branch)
            self.origin.git("update-ref", "refs/pull/7/merge", "HEAD")
        self.api.pull = {
            "number": 7,
            "body": None,
            "head": {"sha": self.tip(branch), "ref": branch},
            "base": {"sha": base_sha or self.tip(base), "ref": base},
        }
        commit = self.tip("refs/pull/7/merge" if name == "pull_request" else "main")
        return Event(name, {"pull_request": self.api.pull}, commit)

    def push(self, branch, files):
        before = self.tip(branch) if self.origin.git("branch", "--list", branch) else NO_COMMIT
        return push_event(f"refs/heads/{branch}", before, self.commit(branch, files))

    def job(self, event, commit=None, depth=1, persist=False, partial=False):
        job = Job(self, event, self.folder / f"job {next(self._jobs)}")
        git, header = job.workspace.git, f"http.{self.api.url}/.extraheader"
        git("remote", "add", "origin", f"{self.api.url}/acme/shop")
        git("config", header, f"AUTHORIZATION: {GIT_AUTHORIZATION}")
        extent = [f"--depth={depth}"] if depth else ["+refs/heads/*:refs/remotes/origin/*"]
        blobs = ["--filter=blob:none"] if partial else []
        git("fetch", "-q", "--no-tags", *blobs, "origin", *extent, commit or event.commit)
        git("checkout", "-q", "--detach", commit or event.commit)
        if not persist:
            git("config", "--unset", header)
        self.api.git_requests.clear()
        self.api.requests.clear()
        return job

    def run(self, event, *flags, **env):
        return self.job(event).run(*flags, **env)


def push_event(ref, before, after, commit=None):
    payload = {"ref": ref, "before": before, "after": after, "repository": {"default_branch": "main"}}
    return Event("push", payload, commit or after)


class Job:
    def __init__(self, hub, event, folder):
        self.workspace = Repo.create(folder / "workspace")
        self.temp = folder / "temp"
        self.temp.mkdir()
        (self.temp / "event.json").write_text(json.dumps(event.payload))
        self.env = {
            "GITHUB_ACTION": "__acme_queuesafe",
            "GITHUB_API_URL": hub.api.url + PREFIX,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_JOB": "queuesafe",
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_RUN_ID": "42",
            "GITHUB_SERVER_URL": hub.api.url,
            "GITHUB_SHA": event.commit,
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_WORKFLOW": "CI",
            "RUNNER_TEMP": str(self.temp),
        }

    def step(self, *command, env, cwd=""):
        output, summary = self.temp / "output", self.temp / "summary"
        output.write_text("")
        summary.write_text("")
        result = self.workspace.run(*command, env=self.env | env, cwd=cwd)
        outputs = dict(line.split("=", 1) for line in output.read_text("utf-8").splitlines())
        return Outcome(result.returncode, result.stdout + result.stderr, summary.read_text("utf-8"), outputs)

    def run(self, *flags, **env):
        return self.step("queuesafe", "github", *flags, env={"GITHUB_TOKEN": TOKEN} | env)
