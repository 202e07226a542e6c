"""Compares queuesafe's verdicts with what real Laravel does, on random edits and on their reversals."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.differential.batch import Batch
from tests.differential.describe import describe
from tests.differential.edits import random_pair
from tests.differential.shrink import shrunk
from tests.support.laravel import Laravel, Unavailable, versions_under_test

BATCH_SIZE = 200
RESULTS = ("breaks", "safe", "missed", "false alarms", "missed rollouts", "changed by a shortcut")


def compare_pairs(pairs):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return Batch(Laravel(folder / "laravel"), folder, pairs).compare()


def compare_numbers(seed, numbers):
    return compare_pairs([random_pair(seed, number) for number in numbers])


def compare_lazily(pairs):
    """Shrinking stops at the first that still disagrees."""
    for start in range(0, len(pairs), 8):
        yield from compare_pairs(pairs[start : start + 8])


def compare_sound_pairs(seed, wanted):
    """The first `wanted` pairs of the seed in which each side works on its own payloads."""
    compared, drawn = [], 0
    with ProcessPoolExecutor() as pool:
        while missing := wanted - len(compared):
            numbers = range(drawn, drawn + missing)
            batches = [numbers[start : start + BATCH_SIZE] for start in range(0, missing, BATCH_SIZE)]
            for results in pool.map(partial(compare_numbers, seed), batches):
                compared += results
            drawn += missing
    return compared, drawn


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("--pairs", type=int, default=10_000, help="how many to compare (default: 10000)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, metavar="PAIR", help="show one pair in full")
    parser.add_argument("--shrink", action="store_true", help="make each disagreement as small as it will go")
    options = parser.parse_args()
    try:
        versions = versions_under_test()
    except Unavailable as reason:
        parser.exit(2, f"{reason}\n")
    # Inside a git hook these would point git at the developer's own repository.
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]

    if options.only is None:
        compared, drawn = compare_sound_pairs(options.seed, options.pairs)
    else:
        compared, drawn = compare_numbers(options.seed, [options.only]), 1
    comparisons = [comparison for both in compared for comparison in both]
    for comparison in comparisons:
        if options.shrink and not comparison.agrees:
            print(f"Pair {comparison.observed.pair.number}, shrunk:")
            print(describe(shrunk(comparison, compare_lazily), context=1000), end="\n\n")
        elif options.only is not None:
            print(describe(comparison, context=1000), end="\n\n")
        elif not comparison.agrees:
            print(describe(comparison), end="\n\n")

    print(f"Laravel {versions.laravel}, PHP {versions.php}, seed {options.seed}")
    print(
        f"{len(compared)} pairs; {drawn - len(compared)} more discarded, as a side fails on its own payloads"
    )
    for place, direction in enumerate(("edits", "reversals")):
        counts = Counter(both[place].result for both in compared)
        print(f"{direction}: " + ", ".join(f"{counts[result]} {result}" for result in RESULTS))
    return 0 if all(comparison.agrees for comparison in comparisons) else 1


if __name__ == "__main__":
    sys.exit(main())
