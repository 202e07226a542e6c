"""Checks each of a repository's last commits that touch PHP against its parent: findings, time and memory.

python -m benchmarks.replay REPOSITORY [--commits 500] [--stored | --paths GLOB...] [--merges] [--exhaustive]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from statistics import median
from typing import NamedTuple

from benchmarks.timing import Sample, sample

MOST_MEGABYTES = 400


class Run(NamedTuple):
    commit: str
    changed: int
    sample: Sample
    # None if it could not be checked.
    findings: list[dict] | None

    @property
    def budget(self):
        return 150 + self.changed / 4

    @property
    def is_over_budget(self):
        return self.sample.starts > self.budget or self.sample.megabytes > MOST_MEGABYTES

    def __str__(self):
        cost = f"{self.sample.starts:.0f} of {self.budget:.0f} starts, {self.sample.megabytes:.0f} MB"
        return f"{self.commit[:10]} ({cost})"


def git(repository, *args):
    return subprocess.check_output(["git", "-C", repository, *args], text=True, errors="replace")


def check(repository, commit, **env):
    changed = git(repository, "diff-tree", "-r", "--name-only", f"{commit}^", commit, "--", "*.php")
    changed_files = len(changed.splitlines())
    flags = ["--base", f"{commit}^", "--head", commit, "--format", "json"]
    command = [sys.executable, "-I", "-m", "queuesafe", "check", *flags]
    with tempfile.NamedTemporaryFile("r") as report:
        timed = sample(sys.executable, command, report.name, cwd=repository, env=os.environ | env)
        findings = json.load(report)["findings"] if timed.status in (0, 1) else None
    return Run(commit, changed_files, timed, findings)


def stored_paths(repository):
    """The classes that are stored today, and the usual folders, for those that once were."""
    command = [sys.executable, "-I", "-m", "queuesafe", "list", "--head", "HEAD", "--format", "json"]
    classes = json.loads(subprocess.check_output(command, cwd=repository))["classes"]
    folders = ("Jobs", "Events", "Listeners", "Mail", "Notifications")
    return [*(each["path"] for each in classes), *(f"*app/*{folder}/*.php" for folder in folders)]


def replay(options):
    paths = stored_paths(options.repository) if options.stored else options.paths
    limits = f"-{options.commits}", f"--skip={options.skip}"
    kinds = ("--merges", "--full-history") if options.merges else ("--no-merges", "--min-parents=1")
    log = git(options.repository, "log", *kinds, *limits, "--format=%H", "--", *paths)
    for commit in log.split():
        run = check(options.repository, commit)
        for f in (finding for finding in run.findings or () if finding["severity"] != "rollout"):
            print(commit[:10], f["severity"], f["rule"], f"{f['path']}:{f['line']}", f["message"], flush=True)
        yield run


def summary(runs):
    found = [(run.commit, f["severity"]) for run in runs for f in run.findings or ()]
    commits = Counter(severity for _, severity in set(found))
    for severity, count in sorted(Counter(severity for _, severity in found).items()):
        yield f"{severity}: {count} findings in {commits[severity]} commits"
    starts = [run.sample.starts for run in runs]
    tail = sorted(starts)[len(starts) * 95 // 100]
    yield f"{len(runs)} commits: median {median(starts):.1f} starts, 95th percentile {tail:.1f}"
    yield f"slowest: {max(runs, key=lambda run: run.sample.starts)}"
    yield f"nearest to its budget: {max(runs, key=lambda run: run.sample.starts / run.budget)}"
    yield f"largest: {max(runs, key=lambda run: run.sample.megabytes)}"


def faults(runs, options):
    for run in runs:
        if run.findings is None:
            yield f"not checked: {run}"
        elif options.exhaustive:
            if check(options.repository, run.commit, QUEUESAFE_EXHAUSTIVE="1").findings != run.findings:
                yield f"differs with every shortcut off: {run}"
        elif run.is_over_budget:
            yield f"over its budget: {run}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--commits", type=int, default=500)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--paths", nargs="+", default=["*.php"], help="take the commits that touch these")
    parser.add_argument("--stored", action="store_true", help="take those that touch a stored class")
    parser.add_argument("--merges", action="store_true", help="take merges, each against its first parent")
    parser.add_argument("--exhaustive", action="store_true", help="compare with a run that takes no shortcut")
    parser.add_argument("--save", metavar="FILE", help="write each commit's cost and findings as JSON lines")
    options = parser.parse_args()
    runs = list(replay(options))
    if not runs:
        parser.error("no commit touches these paths")
    if options.save:
        with open(options.save, "w") as file:
            file.writelines(json.dumps(run._asdict() | run.sample._asdict()) + "\n" for run in runs)
    failed = list(faults(runs, options))
    print(*summary(runs), *failed, sep="\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
