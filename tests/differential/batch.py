"""Many pairs at once: what real Laravel does with each, and what queuesafe says of it."""

import json
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from queuesafe.git.snapshot import compare
from tests.differential.blueprint import JOB, Pair
from tests.differential.oracle import fault
from tests.differential.source import Source
from tests.support.cases import agreed_findings
from tests.support.laravel import Outcome
from tests.support.repo import Repo

QUEUE = Path(__file__).with_name("queue.php")


class Observation(NamedTuple):
    """The payloads of `pair.before` on the code of `pair.after`, and the other way round."""

    pair: Pair
    fault: str | None
    rollback_fault: str | None

    def swapped(self):
        return Observation(self.pair.swapped(), self.rollback_fault, self.fault)


def _is_doubtful_default(finding):
    return (finding.severity, finding.rule) == ("unverified", "wrong-default")


class Comparison(NamedTuple):
    observed: Observation
    findings: list
    # How the findings differ with the shortcuts on and off.
    shortcut_fault: str | None = None

    @property
    def result(self):
        if self.shortcut_fault:
            return "changed by a shortcut"
        gated = any(finding.severity != "rollout" for finding in self.findings)
        if self.observed.fault:
            return "breaks" if gated else "missed"
        # The source cannot say whether the worker is made for a placeholder, and the finding says so.
        if any(f.severity != "rollout" and not _is_doubtful_default(f) for f in self.findings):
            return "false alarms"
        return "missed rollouts" if self.observed.rollback_fault and not self.findings else "safe"

    @property
    def agrees(self):
        return self.result in ("breaks", "safe")


class Side:
    """One revision of every pair, as one project."""

    def __init__(self, laravel, folder, programs):
        self.laravel = laravel
        self.programs = programs
        self.repo = Repo(folder)
        self.repo.write({"composer.json": laravel.versions.composer_json()})
        self.sources = {number: Source(program, number) for number, program in programs.items()}
        for source in self.sources.values():
            self.repo.write(source.files())
        self.jobs = [(number, job) for number, program in programs.items() for job in program.instances(JOB)]
        # What each job would store, however its program sends it.
        expressions = [self.sources[number].expression(job) for number, job in self.jobs]
        self.payloads = laravel.write_many(folder, expressions)
        assert None not in self.payloads, f"cannot dispatch {expressions[self.payloads.index(None)]}"
        self.own_outcomes = laravel.fire_many(folder, self.payloads)

    def unsound(self):
        """The pairs in which this side fails on its own payloads."""
        return {
            number
            for (number, job), own in zip(self.jobs, self.own_outcomes, strict=True)
            if fault(job, self.programs[number], self.programs[number], own, own)
        }

    def faults_on(self, reader, numbers):
        """The first thing that goes wrong with what this side really queues, by pair."""
        jobs = [
            (*sent, own) for sent, own in zip(self.jobs, self.own_outcomes, strict=True) if sent[0] in numbers
        ]
        sent = self._queue("send", [self.sources[number].statement(job) for number, job, _ in jobs])
        assert not any(errors := [each["error"] for each in sent]), next(filter(None, errors))
        waiting = [
            (job, payload) for job, each in zip(jobs, sent, strict=True) for payload in each["payloads"]
        ]
        outcomes = reader._queue("work", [payload for _, payload in waiting])
        faults = {}
        for ((number, job, own), _), outcome in zip(waiting, outcomes, strict=True):
            if found := fault(job, self.programs[number], reader.programs[number], Outcome(**outcome), own):
                faults.setdefault(number, f"{found}\n  for {self.sources[number].statement(job)}")
        return faults

    def tree(self, repo):
        repo.git("--work-tree", self.repo.path, "add", "--all", "--force")
        return repo.git("write-tree")

    def commits(self, repo):
        composer = {"composer.json": self.repo.read("composer.json")}
        projects = {number: source.files() | composer for number, source in self.sources.items()}
        return commit_each(repo, self.repo.path.name, projects)

    def _queue(self, action, items):
        file = self.laravel.home / "items.json"
        file.write_text(json.dumps(items))
        return json.loads(self.laravel.run_file(self.repo.path, QUEUE, action, file))


def commit_each(repo, side, projects):
    """A commit for each pair's files, since in one project any pair could rule out a shortcut for all."""
    stream = ""
    for number, files in projects.items():
        stream += f"commit refs/{side}/{number}\ncommitter a <a@example.com> now\ndata 0\n"
        for path, text in files.items():
            stream += f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
    repo.run("git", "fast-import", "--date-format=now", stdin=stream).check_returncode()
    found = repo.git("rev-parse", *(f"refs/{side}/{number}" for number in projects))
    return dict(zip(projects, found.split(), strict=True))


class Batch:
    def __init__(self, laravel, folder, pairs):
        self.folder = folder
        self.pairs = pairs
        self.before = Side(laravel, folder / "before", {pair.number: pair.before for pair in pairs})
        self.after = Side(laravel, folder / "after", {pair.number: pair.after for pair in pairs})

    def observe(self):
        """Leaves out the pairs in which a side fails on its own payloads."""
        sound = set(self.before.programs) - self.before.unsound() - self.after.unsound()
        forward, back = self.before.faults_on(self.after, sound), self.after.faults_on(self.before, sound)
        return [
            Observation(pair, forward.get(pair.number), back.get(pair.number))
            for pair in self.pairs
            if pair.number in sound
        ]

    def compare(self):
        """Two comparisons for each sound pair: its edit, and the edit that undoes it."""
        repo = Repo.create(self.folder / "repository")
        old, new = self.before.commits(repo), self.after.commits(repo)
        with chdir(repo.path):
            return [
                (_compared(seen, old, new), _compared(seen.swapped(), new, old)) for seen in self.observe()
            ]


def _compared(seen, bases, heads):
    change = compare(bases[seen.pair.number], heads[seen.pair.number])
    try:
        return Comparison(seen, agreed_findings(change))
    except AssertionError as difference:
        return Comparison(seen, [], str(difference))
