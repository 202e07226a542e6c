"""The oracle, on edits whose outcome is known."""

from dataclasses import replace

from tests.differential.batch import Batch, Comparison, Observation
from tests.differential.blueprint import JOB, MONEY, Class, Pair, Program, Property
from tests.differential.dispatching import STYLES
from tests.differential.edits import random_pair
from tests.differential.shrink import shrunk
from tests.differential.source import Source

INT = Property("limit", "limit", ("int",), filled="assigned")
FLOAT = replace(INT, type=("float",))
UNTYPED = replace(INT, type=("int", "null"), typed=False)
GUARDED = replace(INT, filled="setter", read="??", fallback=7)
CAST = replace(INT, typed=False, helpers=1, cast=True)
SET = replace(CAST, filled="setter", helpers=0, read="??", fallback=7)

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
    "moved into helpers": (INT, replace(INT, helpers=2), False, False),
    "written by the constructor, no longer by the worker": (
        replace(INT, filled="worker", read="overwritten", fallback=7, helpers=1),
        replace(INT, helpers=1),
        True,
        True,
    ),
    "guard replaced by another default": (GUARDED, replace(INT, filled="setter", default=60), True, True),
    "guard replaced by the same default": (GUARDED, replace(INT, filled="setter", default=7), False, False),
    "cast changed in a constructor's helper": (CAST, replace(CAST, type=("array",)), True, True),
    "cast changed in a setter": (SET, replace(SET, type=("array",), fallback=[]), True, True),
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


def test_each_style_queues_the_job_or_not_as_laravel_does(laravel, tmp_path):
    never = {"at once", "sync"}
    only_with_the_interface = {"static", "function", "bus", "helper", "at once or helper", "first in a chain"}
    styles = [(style, should_queue) for style in STYLES for should_queue in (True, False)]
    pairs = [
        Pair(number, *(Program(job(prop, "class").classes, None, *style) for prop in (None, INT)))
        for number, style in enumerate(styles)
    ]

    observed = Batch(laravel, tmp_path, pairs).observe()

    unharmed = {style for style, seen in zip(styles, observed, strict=True) if not seen.fault}
    assert unharmed == {(style, True) for style in never} | {
        (style, False) for style in never | only_with_the_interface
    }


def test_shrinking_keeps_only_what_the_disagreement_needs():
    def misses_a_private_limit(pairs):
        for pair in pairs:
            properties = pair.after.classes[JOB].properties
            broken = any((prop.label, prop.visibility) == ("limit", "private") for prop in properties)
            yield Comparison(Observation(pair, "fails" if broken else None, None), []), None

    other = Property("note", "note", ("string",), home="trait", filled="assigned")
    before = Program({JOB: Class(JOB, [CAST, other], "class")}, dispatch="push")
    after = Program({JOB: Class(JOB, [replace(CAST, visibility="private")], "class")}, dispatch="bus")
    [(large, _)] = misses_a_private_limit([Pair(0, before, after)])

    small = shrunk(large, misses_a_private_limit).observed.pair

    plain = Property("limit", "limit", ("int",))
    wanted = (job(plain, None), job(replace(plain, visibility="private"), None))
    assert [Source(side, 0).files() for side in small[1:]] == [Source(side, 0).files() for side in wanted]


def test_a_side_that_loses_its_own_values_is_discarded(laravel, tmp_path):
    never_stored = replace(INT, home="parent", visibility="private", default=7)
    pair = Pair(0, job(INT, "class"), job(never_stored, "class"))

    assert Batch(laravel, tmp_path, [pair]).observe() == []


def test_the_seed_decides_the_pair():
    assert random_pair(1, 5) == random_pair(1, 5) != random_pair(2, 5)
