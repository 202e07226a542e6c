"""Times queuesafe, installed from this checkout into a fresh environment, on any repository.

python -m benchmarks.speed REPOSITORY [--interfaces] [--worst]
python -m benchmarks.speed --generate [--worst]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from statistics import median

from benchmarks import generated
from benchmarks.budgets import MEGABYTES, STARTS_FOR_JOB_EDIT, starts_for_change
from benchmarks.timing import HEADER, row, sample
from benchmarks.workspace import Workspace
from benchmarks.worst_edits import worst_edits

ROOT = Path(__file__).parents[1]
ONE_FILE = starts_for_change(1)
SEMGREP_RULE = """rules:
  - id: queued
    languages: [php]
    severity: INFO
    message: queued
    pattern: class $C implements ShouldQueue {...}
"""


class Bench:
    def __init__(self, scratch, workspace):
        self.scratch, self.workspace = scratch, workspace
        self.python, self.queuesafe = scratch / "venv/bin/python", scratch / "venv/bin/queuesafe"
        subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
        subprocess.run([self.python, "-m", "pip", "install", "-q", ROOT], check=True, capture_output=True)
        self.over_budget = []

    def within(self, starts, label, samples):
        """Notes a row whose median is over so many starts, or that takes too much memory."""
        if samples and (
            median(each.starts for each in samples) > starts
            or max(each.megabytes for each in samples) > MEGABYTES
        ):
            self.over_budget.append(f"over its budget of {starts} starts and {MEGABYTES} MB: {label}")
        return label, samples

    def time(self, *command, **options):
        return sample(self.python, command, **{"cwd": self.workspace.path} | options)

    def staged(self, edits, *command, **options):
        """One run for each edit, so that no file is timed twice."""
        samples = []
        for name, content in edits:
            self.workspace.stage(name, content)
            samples.append(self.time(*command, **options))
        self.workspace.restore()
        return samples


def checks(bench, runs):
    workspace, hook = bench.workspace, (bench.queuesafe, "check", "--staged")
    yield "no PHP staged", bench.staged([("NOTES.txt", b"%d" % run) for run in range(runs)], *hook)
    jobs = list(workspace.job_edits(runs))
    yield bench.within(STARTS_FOR_JOB_EDIT, "one job edited", bench.staged(jobs, *hook))
    yield bench.within(
        ONE_FILE,
        "a property added to a class that nothing queues",
        bench.staged(workspace.unqueued_edits(runs), *hook),
    )
    if (base_job := workspace.path / generated.BASE_JOB).exists():
        edit = generated.BASE_JOB, base_job.read_bytes().replace(b"'eu'", b"'us'")
        yield "a default changed in the base class of every job", bench.staged([edit] * 3, *hook)
    a_year_ago = int(workspace.git("log", "-1", "--format=%ct")) - 365 * 24 * 3600
    if a_year_ago > 0 and (
        base := workspace.git("rev-list", "-1", "--first-parent", f"--before={a_year_ago}", "HEAD")
    ):
        year = bench.queuesafe, "check", "--base", base, "--head", "HEAD"
        changed = workspace.git("diff-tree", "-r", "--name-only", base, "HEAD", "--", "*.php").splitlines()
        samples = [bench.time(*year) for _ in range(5)]
        yield bench.within(starts_for_change(len(changed)), "a year of commits", samples)
    if semgrep := shutil.which("semgrep"):
        (bench.scratch / "rule.yml").write_text(SEMGREP_RULE)
        offline = (
            "--metrics=off",
            "--disable-version-check",
            "--quiet",
            "--config",
            bench.scratch / "rule.yml",
        )
        scans = [bench.staged([job], semgrep, "scan", *offline, job[0])[0] for job in jobs[:5]]
        yield "semgrep, one rule on the edited job", scans


def worst_cases(bench, runs):
    for label, *edit in worst_edits(bench.workspace.sources, each=2):
        samples = bench.staged([edit] * min(runs, 3), bench.queuesafe, "check", "--staged")
        yield bench.within(ONE_FILE, label, samples)


def interlinked(bench, runs):
    for count in (100, 1000):
        repository = generated.generate(bench.scratch / f"values{count}", generated.value_objects(count))
        bench.workspace = Workspace(repository, bench.scratch / f"checkout{count}", 0)
        content = bench.workspace.sources[generated.INNERMOST_VALUE].replace(b"$part0", b"$first")
        edits = [(generated.INNERMOST_VALUE, content)] * min(runs, 3)
        yield (
            f"one of {count} interlinked value objects",
            bench.staged(edits, bench.queuesafe, "check", "--staged"),
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("repository", nargs="?")
    source.add_argument("--generate", action="store_true", help="25,000 files and 2,000 jobs")
    parser.add_argument(
        "--interfaces", action="store_true", help="also pre-commit, the Action and the other commands"
    )
    parser.add_argument("--worst", action="store_true", help="only edits to the most used classes")
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--seed", type=int, default=0, help="chooses the files to edit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        repository = options.repository or generated.generate(
            scratch / "generated", generated.large_project()
        )
        bench = Bench(scratch, Workspace(repository, scratch / "checkout", options.seed))
        print(HEADER)
        suites = [worst_cases if options.worst else checks]
        suites += [import_module("benchmarks.interfaces").runs] if options.interfaces else []
        suites += [interlinked] if options.generate and not options.worst else []
        for runs in suites:
            for label, samples in runs(bench, options.runs):
                if samples:
                    print(row(label, samples), flush=True)
    return "\n".join(bench.over_budget) or 0


if __name__ == "__main__":
    sys.exit(main())
