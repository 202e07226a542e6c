"""`payloads` and `fixture` on generated classes, with real Laravel as the oracle.

`python -m tests.differential.test_payloads PAIRS [SEED]` prints the counts for more pairs.
"""

import json
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from itertools import count, islice
from pathlib import Path

from queuesafe.change.opening import opened
from queuesafe.fixtures.build import Builder
from queuesafe.fixtures.made import serialize
from queuesafe.git.snapshot import compare
from queuesafe.payloads.envelope import open_record
from queuesafe.payloads.record import Record
from queuesafe.real_payloads.judge import Judge
from queuesafe.settings import Settings
from tests.differential.batch import Batch
from tests.differential.edits import random_pair
from tests.differential.oracle import fault
from tests.support.laravel import Laravel
from tests.support.repo import Repo


def severities(base, head, payloads):
    with opened(compare(base, head), Settings(), "") as [program]:
        judge = Judge(program)
        opened_up = [open_record(Record(payload, "line", 1), judge.splitter) for payload in payloads]
        assert not any(payload.obstacle for payload in opened_up)
        return [{found.severity for found in judge.outcome(payload.parts).findings} for payload in opened_up]


def measure(laravel, folder, pairs):
    """The payloads of sound pairs, by situation, by what the worker did and by what was said."""
    batch = Batch(laravel, folder, pairs)
    old, new = batch.before, batch.after
    sound = {seen.pair.number for seen in batch.observe()}
    outcomes = laravel.fire_many(new.repo.path, old.payloads)
    faults = [
        fault(job, old.programs[number], new.programs[number], outcome, own)
        for (number, job), outcome, own in zip(old.jobs, outcomes, old.own_outcomes, strict=True)
    ]
    truths = [
        "throws" if outcome.error else "differs" if found else "runs"
        for outcome, found in zip(outcomes, faults, strict=True)
    ]
    repo = Repo.create(folder / "repository")
    base, head = old.tree(repo), new.tree(repo)
    situations = {
        "old payloads, base known": (base, old, truths),
        "old payloads, base unknown": (head, old, truths),
        "new payloads, base known": (base, new, ["runs"] * len(new.jobs)),
        "new payloads, base unknown": (head, new, ["runs"] * len(new.jobs)),
    }
    found = {}
    with chdir(repo.path):
        for situation, (start, side, seen) in situations.items():
            verdicts = severities(start, head, side.payloads)
            for (number, _), payload, truth, said in zip(
                side.jobs, side.payloads, seen, verdicts, strict=True
            ):
                if number in sound:
                    found.setdefault((situation, truth, min(said, default="passed")), []).append(payload)
    return found


def test_verdicts_on_real_payloads(laravel, tmp_path):
    found = measure(laravel, tmp_path, [random_pair(1, number) for number in range(150)])
    counts = Counter({key: len(payloads) for key, payloads in found.items()})
    assert [key for key in counts if key[0] == "new payloads, base unknown"] == [
        ("new payloads, base unknown", "runs", "passed")
    ]
    assert not counts["new payloads, base known", "runs", "breaking"]
    assert not counts["old payloads, base known", "throws", "passed"]
    assert not counts["old payloads, base known", "differs", "passed"]
    assert not counts["old payloads, base unknown", "throws", "passed"]
    assert counts["old payloads, base known", "throws", "breaking"] > 50
    passed = counts["old payloads, base known", "runs", "passed"]
    assert counts["old payloads, base known", "runs", "breaking"] < passed / 20


def test_fixtures_have_the_bytes_that_laravel_writes(laravel, tmp_path):
    pairs = (random_pair(2, number) for number in count())
    side = Batch(laravel, tmp_path, list(islice(pairs, 150))).before
    repo = Repo.create(tmp_path / "repository")
    tree = side.tree(repo)
    names = {json.loads(payload)["data"]["commandName"] for payload in side.payloads}
    with chdir(repo.path), opened(compare(tree, tree), Settings(), "") as [program]:
        shapes = [program.base.codebase.shape(name) for name in sorted(names)]
        built = [Builder(program.base, s, in_full).build(s) for s in shapes for in_full in (False, True)]
    written = laravel.write_many(side.repo.path, [value.data.expression for value in built])
    assert len(built) == 300
    assert [serialize(value).decode() for value in built] == [
        json.loads(p)["data"]["command"] for p in written
    ]


def main(pairs, seed=0):
    counts = Counter()
    for start in range(0, pairs, 200):
        with tempfile.TemporaryDirectory() as name:
            drawn = [random_pair(seed, number) for number in range(start, min(start + 200, pairs))]
            found = measure(Laravel(Path(name) / "laravel"), Path(name), drawn)
            counts.update({key: len(payloads) for key, payloads in found.items()})
    for (situation, truth, said), total in sorted(counts.items()):
        print(f"{situation:<28} the worker {truth:<8} {said:<11} {total:>6}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
