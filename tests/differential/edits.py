"""Seeded pairs: a random program, and the same after a few random edits."""

from copy import deepcopy
from random import Random

from tests.differential import programs
from tests.differential.blueprint import JOB, NOTHING, Pair
from tests.differential.dispatching import STYLES
from tests.differential.source import Source


def random_pair(seed, number):
    random = Random(f"{seed}/{number}")
    before = programs.random_program(random)
    while True:
        after = deepcopy(before)
        for _ in range(random.choice((1, 1, 1, 2, 2, 3, 4))):
            _edit(random, after)
            programs.settle(random, after)
        if is_fair(before, after):
            return Pair(number, before, after)


def is_fair(before, after):
    clear = all(map(_is_clear, before.classes.values(), after.classes.values()))
    return clear and Source(before, 0).files() != Source(after, 0).files()


def _is_clear(before, after):
    """False where the source cannot show whether a property was renamed, or one removed and one added."""
    old = {prop.name: prop for prop in before.properties}
    new = {prop.name: prop for prop in after.properties}
    if any(old[name].label != new[name].label for name in old.keys() & new.keys()):
        return False
    gone = [prop for name, prop in old.items() if name not in new]
    come = [prop for name, prop in new.items() if name not in old]
    if {prop.label for prop in gone} & {prop.label for prop in come}:
        return len(gone) == len(come) == 1 and gone[0].type == come[0].type
    return not any({*a.type} & {*b.type} or "mixed" in a.type + b.type for a in gone for b in come)


def _edit(random, program):
    owner = random.choice(list(program.classes.values()))
    if program.dispatch and random.random() < 0.1:
        random.choice(DISPATCH_EDITS)(random, program)
    elif program.enum and random.random() < 0.15:
        random.choice(ENUM_EDITS)(random, program.enum)
    elif not owner.properties or random.random() < 0.3:
        random.choice(CLASS_EDITS)(random, program, owner)
    else:
        random.choice(PROPERTY_EDITS)(random, program, random.choice(owner.properties))


def _another(random, choices, current):
    return random.choice([choice for choice in choices if repr(choice) != repr(current)] or [current])


def _redraw(attribute):
    def edit(random, program, prop):
        setattr(prop, attribute, _another(random, programs.CHOICES[attribute], getattr(prop, attribute)))

    return edit


def _change_value(attribute):
    def edit(random, program, prop):
        values = [NOTHING, *program.constants(prop.type)]
        setattr(prop, attribute, _another(random, values, getattr(prop, attribute)))

    return edit


def _retype(random, program, prop):
    prop.type = programs.random_type(random, program)


def _widen(random, program, prop):
    if not prop.object_role and prop.type != ("mixed",):
        prop.type = tuple(dict.fromkeys((random.choice(programs.SCALARS), *prop.type)))


def _toggle_null(random, program, prop):
    if prop.type != ("mixed",):
        others = tuple(member for member in prop.type if member != "null")
        prop.type = others if "null" in prop.type else (*others, "null")


def _reorder_type(random, program, prop):
    prop.type = prop.type[::-1]


def _rename_property(random, program, prop):
    prop.name = random.choice([prop.label + "Value", prop.label.capitalize()])


def _move_write(random, program, prop):
    """From the worker into the constructor, with the same signature for any helper."""
    if prop.filled == "worker":
        prop.filled, prop.read = "assigned", "plain"


def _add_property(random, program, owner):
    prop = programs.random_property(random, program, random.choice(programs.NAMES) + "Extra")
    if all(other.label != prop.label for other in owner.properties):
        owner.properties.append(prop)


def _remove_property(random, program, owner):
    if owner.properties:
        owner.properties.remove(random.choice(owner.properties))


def _change_mechanism(random, program, owner):
    owner.serializes_models = _another(random, programs.MECHANISMS, owner.serializes_models)


def _change_heading(random, program, owner):
    match random.choice(("name", "parent", "final", "readonly")):
        case "name":
            owner.name += "Next"
        case "parent":
            owner.parent_prefix = "Abstract"
        case "final":
            owner.final = not owner.final
        case "readonly" if owner is not program.classes[JOB]:
            owner.readonly = not owner.readonly


def _change_style(random, program):
    program.dispatch = _another(random, list(STYLES), program.dispatch)


def _toggle_should_queue(random, program):
    program.should_queue = not program.should_queue


def _add_case(random, enum):
    enum.cases = list(dict.fromkeys([*enum.cases, "Void"]))


def _remove_case(random, enum):
    if len(enum.cases) > 2:
        enum.cases.remove(random.choice(enum.cases))


def _rename_case(random, enum):
    enum.cases[random.randrange(len(enum.cases))] += "Out"


def _reorder_cases(random, enum):
    """Their backing values follow their places, so those change too."""
    enum.cases.reverse()


def _change_backing(random, enum):
    enum.backing = _another(random, programs.BACKINGS, enum.backing)


def _rename_enum(random, enum):
    enum.name += "Next"


PROPERTY_EDITS = (
    *map(_redraw, programs.CHOICES),
    *map(_change_value, ("default", "default", "parameter_default")),
    *(_retype, _retype, _widen, _toggle_null, _reorder_type, _rename_property, _move_write),
)
CLASS_EDITS = (*[_add_property] * 3, _remove_property, _change_mechanism, _change_heading)
DISPATCH_EDITS = (_change_style, _change_style, _toggle_should_queue)
ENUM_EDITS = (_add_case, _remove_case, _rename_case, _reorder_cases, _change_backing, _rename_enum)
