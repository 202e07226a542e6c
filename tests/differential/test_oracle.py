"""The oracle, on edits whose outcome is known."""

from dataclasses import replace

from tests.differential.batch import Batch
from tests.differential.blueprint import JOB, MONEY, Class, Pair, Program, Property
from tests.differential.edits import random_pair

INT = Property("limit", "limit", ("int",), filled="assigned")
FLOAT = replace(INT, type=("float",))
UNTYPED = replace(INT, type=("int", "null"), typed=False)

# The property before and after, then whether that breaks under SerializesModels, and natively.
EDITS = {
    "added with a declared default": (None, replace(INT, default=7), False, False),
    "added with a parameter default": (None, replace(INT, parameter_default=7), True, True),
    "added behind a guard": (None, replace(INT, read="??", fallback=7), False, False),
    "added untyped and optional": (None, replace(UNTYPED, parameter_default=7), True, True),
    "added untyped and nullable": (None, UNTYPED, False, False),
    "removed": (INT, None, False, False),
    "renamed": (replace(INT, default=7), replace(INT, name="cap", default=7), True, True),
    "hidden": (INT, replace(INT, visibility="private"), True, False),
    "hidden and overwritten": (
        INT,
        replace(INT, visibility="private", read="overwritten", fallback=7),
        False,
        False,
    ),
    "default changed": (replace(INT, default=7), replace(INT, default=60), True, False),
    "default respelled": (
        replace(INT, default=7),
        replace(INT, default=7, spelling="constant"),
        False,
        False,
    ),
    "typed": (UNTYPED, replace(UNTYPED, typed=True), True, False),
    "int to float": (INT, FLOAT, False, False),
    "int to string": (INT, replace(INT, type=("string",)), False, True),
    "int to bool": (INT, replace(INT, type=("bool",)), True, True),
    "float to int": (FLOAT, INT, True, True),
}


def job(prop, mechanism):
    return Program({JOB: Class(JOB, [prop] if prop else [], mechanism)})


def nested(prop, mechanism):
    holder = Class(JOB, [Property("money", "money", (MONEY,))], "class")
    return Program({JOB: holder, MONEY: Class(MONEY, [prop] if prop else [], mechanism)})


def test_known_edits_have_their_known_outcomes(laravel, tmp_path):
    pairs, expected = [], {}
    for name, (before, after, *breaks) in EDITS.items():
        for mechanism, broken in zip(("class", None), breaks, strict=True):
            for program in (job, nested):
                pairs.append(Pair(len(pairs), program(before, mechanism), program(after, mechanism)))
                expected[name, mechanism, program.__name__] = broken

    observed = [bool(seen.fault) for seen in Batch(laravel, tmp_path, pairs).observe()]

    assert dict(zip(expected, observed, strict=True)) == expected


def test_a_side_that_loses_its_own_values_is_discarded(laravel, tmp_path):
    never_stored = replace(INT, home="parent", visibility="private", default=7)
    pair = Pair(0, job(INT, "class"), job(never_stored, "class"))

    assert Batch(laravel, tmp_path, [pair]).observe() == []


def test_the_seed_decides_the_pair():
    assert random_pair(1, 5) == random_pair(1, 5) != random_pair(2, 5)
