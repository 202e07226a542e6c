"""Checks each of a repository's last commits that touch PHP against its parent, and prints what gates.

python -m benchmarks.replay REPOSITORY [--commits 1000] [--skip 0]
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count


def commits(repository, count, skip):
    log = [
        "log",
        "--no-merges",
        "--min-parents=1",
        f"-{count}",
        f"--skip={skip}",
        "--format=%H",
        "--",
        "*.php",
    ]
    return subprocess.check_output(["git", "-C", repository, *log], text=True).split()


def check(repository, commit):
    flags = ["--base", f"{commit}^", "--head", commit, "--format", "json"]
    command = [sys.executable, "-I", "-m", "queuesafe", "check", *flags]
    return subprocess.run(command, cwd=repository, capture_output=True, text=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--commits", type=int, default=1000)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    listed = commits(options.repository, options.commits, options.skip)
    findings, affected = Counter(), Counter()
    with ThreadPoolExecutor(cpu_count()) as pool:
        for commit, run in zip(listed, pool.map(lambda c: check(options.repository, c), listed), strict=True):
            if run.returncode not in (0, 1):
                affected["not checked"] += 1
                print(commit[:10], run.stderr.strip())
                continue
            found = json.loads(run.stdout)["findings"]
            findings.update(finding["severity"] for finding in found)
            affected.update({finding["severity"] for finding in found})
            for f in (finding for finding in found if finding["severity"] != "rollout"):
                print(commit[:10], f["severity"], f["rule"], f"{f['path']}:{f['line']}", f["message"])
    print(f"{len(listed)} commits, {affected['not checked']} not checked")
    for severity in ("breaking", "unverified", "rollout"):
        print(f"{severity}: {findings[severity]} findings in {affected[severity]} commits")
    return 1 if affected["not checked"] else 0


if __name__ == "__main__":
    sys.exit(main())
