"""Random programs that PHP can compile."""

from tests.differential.blueprint import ADDRESS, JOB, MONEY, NOTHING, STATUS, Class, Enum, Program, Property
from tests.differential.dispatching import STYLES

NAMES = ("amount", "format", "limit", "note", "region", "source", "target", "title", "weight", "zone")
SCALARS = ("int", "float", "string", "bool", "array")

# Repeats make a choice likelier.
CHOICES = {
    "typed": (True, True, True, False),
    "visibility": ("public", "public", "protected", "private"),
    "readonly": (False, False, False, False, True),
    "home": ("class",) * 6 + ("trait", "parent", "parent", "both"),
    "filled": ("promoted", "assigned") * 4 + ("setter", "setter", "worker"),
    "helpers": (0, 0, 0, 1, 1, 2),
    "cast": (False, False, False, True),
    "spelling": ("plain", "plain", "respelled", "constant", "foreign"),
    "read": ("plain",) * 7 + ("??", "??", "??=", "isset", "overwritten"),
}
MECHANISMS = ("class", "class", "parent", None, None)
BACKINGS = (None, "string", "int")


def random_program(random):
    roles = [JOB, MONEY, ADDRESS][: random.choice((1, 1, 2, 2, 3))]
    program = Program({}, Enum(backing=random.choice(BACKINGS)) if random.random() < 0.4 else None)
    for role, held in zip(roles, [*roles[1:], None], strict=True):
        mechanism = random.choice(MECHANISMS if role == JOB else (None, None, None, "class"))
        names = random.sample(NAMES, random.randint(1, 3))
        properties = [random_property(random, program, name) for name in names]
        if held:
            properties[0].type = random.choice([(held,), (held, "null")])
        readonly = role != JOB and random.random() < 0.2
        program.classes[role] = Class(role, properties, mechanism, readonly=readonly)
    if random.random() < 0.6:
        program.dispatch, program.should_queue = random.choice(list(STYLES)), random.random() < 0.7
    settle(random, program)
    return program


def random_property(random, program, name):
    type = random_type(random, program)
    prop = Property(name, name, type, **{key: random.choice(values) for key, values in CHOICES.items()})
    prop.default = random_default(random, program, type)
    prop.parameter_default = random_default(random, program, type)
    prop.fallback = random.choice(program.constants(type))
    return prop


def random_type(random, program):
    if random.random() < 0.1:
        return ("mixed",)
    members = (STATUS,) if program.enum and random.random() < 0.4 else (random.choice(SCALARS),)
    if random.random() < 0.2:
        members += (random.choice([scalar for scalar in SCALARS if scalar not in members]),)
    return (*members, "null") if random.random() < 0.3 else members


def random_default(random, program, type):
    return random.choice([NOTHING, random.choice(program.constants(type) or [NOTHING])])


def settle(random, program):
    """Gives up whatever PHP would refuse to compile or could never run, after a draw or an edit."""
    # With no dispatch in the repository, only the interface shows that the class is a job.
    program.should_queue |= program.dispatch is None
    for owner in program.classes.values():
        for prop in owner.properties:
            _settle_declaration(prop, owner)
            _settle_values(random, program, prop)
            _settle_optional(random, prop)


def _settle_declaration(prop, owner):
    prop.readonly |= owner.readonly
    prop.typed |= prop.readonly
    if prop.home == "both" and (prop.readonly or prop.visibility == "private"):
        prop.home = "class"
    # Promoted without a type, it has none anywhere and admits anything.
    if prop.filled == "promoted" and (prop.home == "trait" or not (prop.typed or prop.type == ("mixed",))):
        prop.filled = "assigned"
    if prop.readonly or prop.filled == "promoted":
        prop.default = NOTHING
    if prop.filled == "promoted":
        prop.helpers = 0
    prop.cast &= prop.filled != "promoted" and len(prop.type) == 1 and prop.type[0] in SCALARS
    if prop.filled == "worker" and (prop.readonly or prop.object_role):
        prop.filled = "setter"
    if prop.filled == "worker":
        prop.read = "overwritten"
    if not prop.is_parameter:
        prop.parameter_default = NOTHING
    if prop.read in ("??=", "overwritten") and (prop.readonly or prop.object_role):
        prop.read = "??"


def _settle_values(random, program, prop):
    # An int stays as the default of a float, as it does when people change the type.
    admitted = program.constants(prop.type) + (program.constants(("int",)) if "float" in prop.type else [])
    for attribute in ("default", "parameter_default", "fallback"):
        value = getattr(prop, attribute)
        if value is not NOTHING and repr(value) not in map(repr, admitted):
            setattr(prop, attribute, random.choice(program.constants(prop.type) or [NOTHING]))
    if prop.object_role or prop.fallback is NOTHING:
        prop.fallback = None if prop.object_role else random.choice(program.constants(prop.type))


def _settle_optional(random, prop):
    """A setter need not be called, so its property needs a default or a guard."""
    if prop.filled == "setter" and prop.default is NOTHING and prop.read == "plain":
        if prop.readonly or prop.object_role or random.random() < 0.3:
            prop.read = "??"
        else:
            prop.default = prop.fallback
