"""A few hundred pairs. `python -m tests.differential` runs 10,000, and shows one with --seed and --only."""

from collections import Counter

import pytest

from tests.differential.batch import Batch
from tests.differential.describe import describe
from tests.differential.edits import random_pair


@pytest.mark.parametrize("seed", [1, 2])
def test_verdicts_match_what_laravel_does(laravel, tmp_path, seed):
    pairs = [random_pair(seed, number) for number in range(250)]
    compared = Batch(laravel, tmp_path, pairs).compare()
    comparisons = [comparison for both in compared for comparison in both]

    disagreements = [describe(comparison) for comparison in comparisons if not comparison.agrees]
    assert not disagreements, "\n\n".join(disagreements)
    results = Counter(comparison.result for comparison in comparisons)
    assert min(results["breaks"], results["safe"]) > 50
