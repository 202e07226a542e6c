"""Whether an old payload gets to a read of a new property, with real PHP as the oracle.

Set PROGRAMS to try more.
"""

import os
from pathlib import Path

from tests.differential.control_flow import Program
from tests.support.cases import findings_between
from tests.support.php import COMPOSER

SEEDS = range(int(os.environ.get("PROGRAMS", 400)))


def test_every_read_that_fails_is_found_and_most_others_are_not(here, laravel):
    programs = {f"Job{seed}": Program(seed) for seed in SEEDS}
    before, after = (
        {f"app/{name}.php": program.source(name, edited) for name, program in programs.items()}
        | {"composer.json": COMPOSER}
        for edited in (False, True)
    )
    found = {f.class_name for f in findings_between(here, before, after) if f.rule == "property-missing"}
    oracle = Path(__file__).with_name("every_path.php")
    failing = set(laravel.run(here.path, f"chdir('{here.path}'); require '{oracle}';").split())

    assert len(programs) / 4 < len(failing) < len(programs) * 3 / 4
    assert [programs[name].methods for name in failing - found] == []
    # These have a branch that never runs, such as a `catch` where nothing throws.
    assert len(found - failing) < len(programs) / 20
