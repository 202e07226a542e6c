"""Many pairs at once: what real Laravel does with each, and what queuesafe says of it."""

from collections import defaultdict
from contextlib import chdir
from typing import NamedTuple

from queuesafe.checker import find_findings
from queuesafe.git.snapshot import compare
from queuesafe.settings import Settings
from tests.differential.blueprint import JOB, Pair
from tests.differential.oracle import fault
from tests.differential.source import Source, pair_number
from tests.support.repo import Repo


class Observation(NamedTuple):
    """The payloads of `pair.before` on the code of `pair.after`, and the other way round."""

    pair: Pair
    fault: str | None
    rollback_fault: str | None

    def swapped(self):
        return Observation(self.pair.swapped(), self.rollback_fault, self.fault)


class Comparison(NamedTuple):
    observed: Observation
    findings: list

    @property
    def result(self):
        gated = any(finding.severity != "rollout" for finding in self.findings)
        if self.observed.fault:
            return "breaks" if gated else "missed"
        if gated:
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
        self.jobs, expressions = [], []
        for number, program in programs.items():
            source = Source(program, number)
            self.repo.write(source.files())
            for job in program.instances(JOB):
                self.jobs.append((number, job))
                expressions.append(source.expression(job))
        self.payloads = laravel.write_many(folder, expressions)
        assert None not in self.payloads, f"cannot dispatch {expressions[self.payloads.index(None)]}"
        self.own_outcomes = laravel.fire_many(folder, self.payloads)

    def faults_on(self, reader):
        """The first thing that goes wrong with this side's payloads, by pair."""
        outcomes = self.own_outcomes
        if reader is not self:
            outcomes = self.laravel.fire_many(reader.repo.path, self.payloads)
        faults = {}
        for (number, job), outcome, own in zip(self.jobs, outcomes, self.own_outcomes, strict=True):
            program = self.programs[number]
            if number not in faults and (found := fault(job, program, reader.programs[number], outcome, own)):
                faults[number] = f"{found}\n  for {Source(program, number).expression(job)}"
        return faults

    def tree(self, repo):
        repo.git("--work-tree", self.repo.path, "add", "--all", "--force")
        return repo.git("write-tree")


class Batch:
    def __init__(self, laravel, folder, pairs):
        self.folder = folder
        self.pairs = pairs
        self.before = Side(laravel, folder / "before", {pair.number: pair.before for pair in pairs})
        self.after = Side(laravel, folder / "after", {pair.number: pair.after for pair in pairs})

    def observe(self):
        """Leaves out the pairs in which a side fails on its own payloads."""
        unsound = self.before.faults_on(self.before) | self.after.faults_on(self.after)
        forward, back = self.before.faults_on(self.after), self.after.faults_on(self.before)
        return [
            Observation(pair, forward.get(pair.number), back.get(pair.number))
            for pair in self.pairs
            if pair.number not in unsound
        ]

    def compare(self):
        """Two comparisons for each sound pair: its edit, and the edit that undoes it."""
        repo = Repo.create(self.folder / "repository")
        base, head = self.before.tree(repo), self.after.tree(repo)
        with chdir(repo.path):
            forward, back = _findings(base, head), _findings(head, base)
        return [
            (Comparison(seen, forward[seen.pair.number]), Comparison(seen.swapped(), back[seen.pair.number]))
            for seen in self.observe()
        ]


def _findings(base, head):
    by_pair = defaultdict(list)
    for finding in find_findings(compare(base, head), Settings()):
        by_pair[pair_number(finding.class_name)].append(finding)
    return by_pair
