"""The same edits through pre-commit, the Action and the other commands. Needs the `dev` extra."""

import os
import subprocess
import time

from benchmarks.timing import Sample, bare_start
from tests.github.hub import Event, Hub, Job
from tests.github.runner import run_action
from tests.support.repo import ROOT, SCRIPTS, Repo


def runs(bench, count):
    jobs = list(bench.workspace.job_edits(count))
    yield "`check`, in the work tree", bench.staged(jobs, bench.queuesafe, "check")
    yield "`plan`", bench.staged(jobs, bench.queuesafe, "plan")
    yield "`fix`", bench.staged(jobs, bench.queuesafe, "fix")
    yield from _through_pre_commit(bench, jobs)
    samples, requests = zip(
        *(_action(bench, number, *job) for number, job in enumerate(jobs[:5])), strict=True
    )
    yield f"the Action, from install to comment, with at most {max(requests)} API requests", samples


def _through_pre_commit(bench, jobs):
    revision = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
    idle = "{repo: local, hooks: [{id: idle, name: idle, entry: 'true', language: system}]}"
    hooks = {
        "pre-commit, with a hook that does nothing": idle,
        "pre-commit, one job edited": f"{{repo: '{ROOT}', rev: {revision}, hooks: [{{id: queuesafe}}]}}",
    }
    config = bench.scratch / "pre-commit.yaml"
    env = os.environ | {"PRE_COMMIT_HOME": str(bench.scratch / "hooks"), "GIT_INDEX_FILE": ".git/index"}
    for label, hook in hooks.items():
        config.write_text(f"repos: [{hook}]")
        bench.time(SCRIPTS / "pre-commit", "install-hooks", "-c", config, env=env)
        yield label, bench.staged(jobs, SCRIPTS / "pre-commit", "run", "-c", config, env=env)


def _action(bench, number, name, content):
    workspace = bench.workspace
    base, branch = workspace.git("rev-parse", "HEAD"), workspace.git("branch", "--show-current")
    workspace.stage(name, content)
    workspace.git(
        "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "commit", "-qm", "edit"
    )
    head = workspace.git("rev-parse", "HEAD")
    hub = Hub(bench.scratch / f"hub{number}")
    hub.api.pull = {"number": 7, "head": {"sha": head, "ref": "edit"}, "base": {"sha": base, "ref": branch}}
    job = Job(hub, Event("pull_request", {"pull_request": hub.api.pull}, head), hub.folder / "job")
    job.workspace = Repo(workspace.path)
    start, began = bare_start(bench.python), time.perf_counter()
    status = run_action(job, no_proxy="127.0.0.1").status
    seconds = time.perf_counter() - began
    hub.api.close()
    workspace.git("reset", "-q", "--hard", base)
    return Sample(seconds, seconds / start, 0, status), len(hub.api.requests)
