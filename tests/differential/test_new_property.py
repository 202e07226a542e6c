"""Placeholder defaults, guards, collaborators and listeners, with real Laravel as the oracle.

`python -m tests.differential.test_new_property PAIRS [SEED]` prints the disagreements and the counts.
"""

import json
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from queuesafe.git.snapshot import compare
from tests.differential.batch import QUEUE, commit_each
from tests.differential.new_property import Edit, random_edit
from tests.support.cases import agreed_findings
from tests.support.laravel import Laravel
from tests.support.repo import Repo


class Comparison(NamedTuple):
    edit: Edit
    # What went wrong with the old payload on a real worker.
    fault: str | None
    findings: list

    @property
    def result(self):
        severities = {finding.severity for finding in self.findings} - {"rollout"}
        if self.fault:
            return "breaks" if severities else "missed"
        return "false alarms" if "breaking" in severities else "doubted" if severities else "safe"

    def __str__(self):
        before, after = ("".join(self.edit.files(edited).values()).splitlines() for edited in (False, True))
        lines = [f"=== {self.result}: {self.edit}", *list(unified_diff(before, after, n=0, lineterm=""))[2:]]
        lines += [
            f"PHP: {self.fault or 'fine'}",
            *(f"{f.severity} {f.rule}: {f.message}" for f in self.findings),
        ]
        return "\n".join(line for line in lines if not line.startswith("@@"))


def faults(laravel, folder, edits):
    """Of each edit whose new code runs its own payloads."""
    old, new = (Repo(folder / name) for name in ("before", "after"))
    for project, edited in ((old, False), (new, True)):
        project.write({"composer.json": laravel.versions.composer_json()})
        for edit in edits:
            project.write(edit.files(edited))

    def queue(project, action, items):
        file = laravel.home / "items.json"
        file.write_text(json.dumps(items))
        return json.loads(laravel.run_file(project.path, QUEUE, action, file))

    def payloads(project):
        return [
            payload
            for sent in queue(project, "send", [e.statement for e in edits])
            for payload in sent["payloads"]
        ]

    runs = [
        queue(reader, "work", payloads(writer)) for writer, reader in ((old, old), (old, new), (new, new))
    ]
    return {
        edit: _fault(meant, seen)
        for edit, meant, seen, own in zip(edits, *runs, strict=True)
        if not own["error"]
    }


def _fault(meant, seen):
    work = [call for call in seen["recorded"] if call[0] == "work"]
    return seen["error"] or (
        None if work == meant["recorded"] else f"it does {work}, not {meant['recorded']}"
    )


def compared(laravel, folder, edits):
    observed, repo = faults(laravel, folder, edits), Repo.create(folder / "repository")
    composer = {"composer.json": laravel.versions.composer_json()}
    bases, heads = (
        commit_each(repo, name, {edit.number: edit.files(name == "after") | composer for edit in observed})
        for name in ("before", "after")
    )
    with chdir(repo.path):
        return [
            Comparison(edit, fault, agreed_findings(compare(bases[edit.number], heads[edit.number])))
            for edit, fault in observed.items()
        ]


def test_the_oracle_tells_lost_work_from_new_behaviour_that_stays_off(laravel, tmp_path):
    plain = Edit(0, "job", "entry point", "", "string", "null", ("! VALUE", "VALUE"), False, False)
    breaks = {
        "returns early": True,
        "passes it on": True,
        "does more if given": False,
        "keeps the old path": False,
    }
    cases = [(use, carrier) for use in breaks for carrier in ("job", "event", "held")]
    edits = [plain._replace(number=n, use=use, carrier=carrier) for n, (use, carrier) in enumerate(cases)]

    assert [bool(fault) for fault in faults(laravel, tmp_path, edits).values()] == [
        breaks[use] for use, _ in cases
    ]


def test_no_safe_edit_is_called_breaking_and_few_breaks_are_missed(laravel, tmp_path):
    comparisons = compared(laravel, tmp_path, [random_edit(1, number) for number in range(80)])
    counts = Counter(comparison.result for comparison in comparisons)

    assert [str(comparison) for comparison in comparisons if comparison.result == "false alarms"] == []
    assert min(counts["breaks"], counts["safe"]) > 20
    assert counts["missed"] <= counts["breaks"] / 5


def main(pairs, seed=0):
    with tempfile.TemporaryDirectory() as name:
        edits = [random_edit(seed, number) for number in range(pairs)]
        comparisons = compared(Laravel(Path(name) / "laravel"), Path(name), edits)
    for comparison in comparisons:
        if comparison.result not in ("breaks", "safe"):
            print(comparison, end="\n\n")
    counts = Counter(comparison.result for comparison in comparisons)
    print(
        f"{len(comparisons)} pairs, seed {seed}: "
        + ", ".join(f"{n} {result}" for result, n in sorted(counts.items()))
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
