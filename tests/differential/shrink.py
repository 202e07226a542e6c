"""Makes a disagreement as small as it will go."""

from copy import deepcopy
from dataclasses import MISSING, fields
from random import Random

from tests.differential.blueprint import Pair, Property
from tests.differential.edits import is_fair
from tests.differential.programs import settle


def shrunk(comparison, compare):
    """`compare` takes pairs, and gives both comparisons of each sound one."""
    while True:
        results = compare(_simpler(comparison.observed.pair))
        same = next((edit for edit, _ in results if edit.result == comparison.result), None)
        if same is None:
            return comparison
        comparison = same


def _simpler(pair):
    found = []
    for step in _steps(pair):
        before, after = deepcopy(pair.before), deepcopy(pair.after)
        for program in (before, after):
            step(program)
            settle(Random(0), program)
        if _size(before, after) < _size(pair.before, pair.after) and is_fair(before, after):
            found.append(Pair(len(found), before, after))
    return sorted(found, key=lambda simpler: _size(simpler.before, simpler.after))


def _steps(pair):
    """Each is done to both sides: drop a part, or give it its plainest value, or the one that it had."""
    old, new = _parts(pair.before), _parts(pair.after)
    for key, part in (new | old).items():
        if isinstance(part, Property):
            yield lambda program, key=key: _drop(program, *key)
        for name, plainest in _plainest(part).items():
            for value in (plainest, getattr(part, name)):
                yield lambda program, at=key, change=(name, value): _set(program, at, *change)


def _parts(program):
    classes = program.classes.items()
    properties = {(role, prop.label): prop for role, owner in classes for prop in owner.properties}
    return {None: program} | program.classes | properties


def _plainest(part):
    plainest = {field.name: field.default for field in fields(part) if field.default is not MISSING}
    plainest.pop("enum", None)
    return plainest | ({"type": ("int",), "name": part.label} if isinstance(part, Property) else {})


def _set(program, key, name, value):
    if part := _parts(program).get(key):
        setattr(part, name, value)


def _drop(program, role, label):
    owner = program.classes[role]
    owner.properties = [prop for prop in owner.properties if prop.label != label]


def _size(before, after):
    """Counts the parts, what is unusual in them, and what differs between the sides."""
    old, new = _parts(before), _parts(after)
    size = 0
    for own, other in ((old, new), (new, old)):
        for key, part in own.items():
            size += 1
            for name, plainest in _plainest(part).items():
                value = repr(getattr(part, name))
                size += (value != repr(plainest)) + (value != repr(getattr(other.get(key, part), name)))
    return size
