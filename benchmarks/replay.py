"""Runs `queuesafe replay` on a repository, then checks its slowest commits each in a process of its own.

python -m benchmarks.replay REPOSITORY [--commits 200 | --since DATE] [--alone 20] [--exhaustive]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from statistics import median

from benchmarks.budgets import MEGABYTES, starts_for_change
from benchmarks.timing import sample


def timed(repository, *arguments, **env):
    """The cost of a command, and its JSON report. That is None if it printed none."""
    command = [sys.executable, "-I", "-m", "queuesafe", *arguments, "--format", "json"]
    with tempfile.NamedTemporaryFile("r") as output:
        cost = sample(sys.executable, command, output.name, cwd=repository, env=os.environ | env)
        return cost, json.loads(output.read() or "null")


def date_of_oldest(repository, count):
    log = ["git", "-C", repository, "log", "--first-parent", f"-{count}", "--format=%cI"]
    return subprocess.check_output(log, text=True).split()[-1]


def findings(commits):
    found = [(commit["commit"][:10], finding) for commit in commits for finding in commit["findings"]]
    for name, f in found:
        if f["severity"] != "rollout":
            yield f"{name} {f['severity']} {f['rule']} {f['path']}:{f['line']} {f['message']}"
    in_commits = Counter(severity for _, severity in {(name, f["severity"]) for name, f in found})
    for severity, count in sorted(Counter(f["severity"] for _, f in found).items()):
        yield f"{severity}: {count} findings in {in_commits[severity]} commits"


def budget(commit):
    return starts_for_change(commit["php_files"])


def check_alone(repository, commit):
    """As the hook and the Action do, with nothing parsed beforehand."""
    cost, report = timed(repository, "check", "--base", commit["parent"], "--head", commit["commit"])
    is_same = report is not None and report["findings"] == commit["findings"]
    commit["alone"] = {"starts": cost.starts, "megabytes": cost.megabytes, "same_findings": is_same}


def described(commit):
    starts, megabytes, _ = commit["alone"].values()
    return f"{commit['commit'][:10]} ({starts:.0f} of {budget(commit)} starts, {megabytes:.0f} MB)"


def costs(alone):
    yield f"{len(alone)} commits alone: median {median(c['alone']['starts'] for c in alone):.1f} starts"
    yield "slowest: " + described(max(alone, key=lambda c: c["alone"]["starts"]))
    yield "nearest to its budget: " + described(max(alone, key=lambda c: c["alone"]["starts"] / budget(c)))
    yield "largest: " + described(max(alone, key=lambda c: c["alone"]["megabytes"]))


def faults(commits, alone):
    yield from (f"not checked: {c['commit'][:10]}: {c['error']}" for c in commits if c["error"])
    for commit in alone:
        starts, megabytes, is_same = commit["alone"].values()
        if starts > budget(commit) or megabytes > MEGABYTES:
            yield f"over its budget: {described(commit)}"
        if not is_same:
            yield f"has other findings alone: {described(commit)}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repository")
    span = parser.add_mutually_exclusive_group()
    span.add_argument("--commits", type=int, default=200, help="along first parents; default: 200")
    span.add_argument("--since", metavar="DATE")
    parser.add_argument("--alone", type=int, default=20, help="how many to check alone; default: 20")
    parser.add_argument("--exhaustive", action="store_true", help="compare with a run that takes no shortcut")
    parser.add_argument("--save", metavar="FILE", help="write each commit's cost and findings as JSON lines")
    options = parser.parse_args()
    repository = options.repository
    replay = (
        "replay",
        "--head",
        "HEAD",
        "--since",
        options.since or date_of_oldest(repository, options.commits),
    )
    cost, report = timed(repository, *replay)
    if not (commits := report and report["commits"]):
        parser.error("nothing was replayed; run `queuesafe replay` there to see why")
    print(*findings(commits), sep="\n")
    print(f"replay: {len(commits)} commits in {cost.starts:.0f} starts, {cost.megabytes:.0f} MB", flush=True)

    checked = (commit for commit in commits if not commit["error"])
    alone = sorted(checked, key=lambda c: c["seconds"] / budget(c), reverse=True)[: options.alone]
    for commit in alone:
        check_alone(repository, commit)
    failed = list(faults(commits, alone))
    if cost.megabytes > MEGABYTES:
        failed.append(f"the replay took more than {MEGABYTES} MB")
    if options.exhaustive:
        pairs = zip(commits, timed(repository, *replay, QUEUESAFE_EXHAUSTIVE="1")[1]["commits"], strict=True)
        differing = (fast["commit"][:10] for fast, slow in pairs if fast["findings"] != slow["findings"])
        failed += [f"differs with every shortcut off: {name}" for name in differing]
    if options.save:
        with open(options.save, "w") as file:
            file.writelines(json.dumps(commit) + "\n" for commit in commits)
    print(*(costs(alone) if alone else ()), *failed, sep="\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
