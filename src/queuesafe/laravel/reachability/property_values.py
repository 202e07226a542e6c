"""What a property holds at the moment when its object is queued."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import in_constructor, lifecycle
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.reachability.call_sites import bound_arguments
from queuesafe.laravel.reachability.construction import usual_state
from queuesafe.laravel.reachability.outside_writes import is_written_by_every_builder, outside_writes
from queuesafe.php.body.access import Access
from queuesafe.php.body.calls import parameter_named
from queuesafe.php.body.context import context_of
from queuesafe.php.body.flow import UNTOUCHED, Flow
from queuesafe.php.body.inference import documented
from queuesafe.php.model.declarations import Method, Parameter, Property, docblock
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import arguments, enclosing, field, operator, parts, unwrap
from queuesafe.php.model.values import MIXED, NULL, Value, Values, values_of


class Assigned(NamedTuple):
    # What is written to it; empty if nothing is.
    values: Values
    # Whether the constructor, or all the code that builds the object, always writes it.
    always: bool
    # The constructor's parameter that it is taken from.
    parameter: Parameter | None
    find_usual: Callable[[], Value | None] = lambda: None
    # The constructor's own expression for it, where that is not a parameter.
    expression: str = ""
    # Whether no write is visible, so that the values are only those that the declaration admits.
    presumed: bool = False

    @property
    def usual(self) -> Value | None:
        """What the constructor gives it when the caller says nothing. That takes running it on paper."""
        return self.find_usual()


@remembered
def default_of(revision: Revision, prop: Property) -> Value | None:
    """What a property holds without any constructor. None means that it is not set."""
    if prop.default is None:
        return None if prop.type or "dynamic" in prop.flags else NULL
    value = revision.evaluator.value(prop.default, context_of(prop))
    widens = value.kind == "int" and prop.type and "float" in prop.type and "int" not in prop.type
    return Value("float", float(value.number)) if widens else value


@remembered
def assigned(revision: Revision, shape: Shape, prop: Property, hints: bool = True) -> Assigned:
    constructor = shape.methods.get("__construct")
    inference = revision.documented if hints else revision.declared
    declared = values_of(prop.type)
    if hints:
        declared = documented(
            docblock(prop.declaration, prop.source), f"${prop.name}", declared, prop.owner.resolve
        )
        declared |= _listed_by_attribute(revision, prop)
    writes = _writes_before_dispatch(revision, shape, prop)
    presumed = not writes and not _written_outside(revision, shape, prop)
    if not writes or _written_by_computed_name(revision, shape):
        unseen = not presumed or _counts_as_written(revision, shape, prop)
        values = declared if unseen else frozenset()
    else:
        written = (inference.written(access, context_of(m)) for m, access in writes)
        values = _within(frozenset().union(*written), declared, prop)
    always = (
        _is_always_written(revision, shape, prop)
        if writes
        else is_written_by_every_builder(revision, shape, prop)
    )
    origin = _origin(revision, shape, writes)
    if origin is None:
        return Assigned(values, always, None, presumed=presumed)
    method, given = origin
    parameter = _taken_from(given, method)
    if parameter and MIXED in values and len(writes) == 1 and method != writes[0][0]:
        # An untyped parameter of a parent or a helper holds what the constructor hands it.
        values = _within(inference.values(given, context_of(method)), declared, prop)

    def usual() -> Value | None:
        return usual_state(revision, shape).get(prop.name) if always else None

    expression = "" if parameter or len(writes) > 1 else method.source.code(given)
    return Assigned(values, always, parameter if method == constructor else None, usual, expression)


@remembered
def _writes_before_dispatch(revision: Revision, shape: Shape, prop: Property) -> list[tuple[Method, Access]]:
    code = behaviour(revision, shape)
    writes = code.writes(code.touching(prop), prop)
    if all(method == shape.methods.get("__construct") for method, _ in writes):
        return writes
    before = lifecycle(revision, shape).before
    return sorted((write for write in writes if write[0] in before), key=lambda write: before[write[0]])


@remembered
def _is_always_written(revision: Revision, shape: Shape, prop: Property) -> bool:
    code, constructor = behaviour(revision, shape), shape.methods.get("__construct")
    accesses = {method: code.accesses_to(method, prop) for method in in_constructor(revision, shape)}
    return Flow(revision.evaluator, accesses, code.calls).run(constructor) != UNTOUCHED


def _origin(
    revision: Revision, shape: Shape, writes: list[tuple[Method, Access]]
) -> tuple[Method, Node] | None:
    """The expression that the constructor gives a property."""
    code, constructor = behaviour(revision, shape), shape.methods.get("__construct")
    building = in_constructor(revision, shape) if writes else []
    assignments = ((m, access.other) for m, access in writes if m in building and access.kind == "assign")
    method, given = next(assignments, (None, None))
    # From a parent's constructor or a helper, go back to what the class's own constructor passes.
    for caller in reversed(building) if method != constructor else ():
        calls = [
            name.parent for name, callee in code.calls(caller).items() if callee == method and name.parent
        ]
        if method and method != constructor and given and calls and (taken := _taken_from(given, method)):
            passed = dict(bound_arguments(calls[0], caller.source, method.parameters)).get(taken)
            method, given = (caller, parts(passed)[-1]) if passed else (method, taken.default)
    return (method, given) if method and given else None


def _taken_from(given: Node, method: Method) -> Parameter | None:
    """The parameter that an expression passes on, perhaps with a fallback."""
    given = unwrap(given)
    return (
        _taken_from(field(given, "left"), method)
        if operator(given) == "??"
        else parameter_named(given, method)
    )


def _listed_by_attribute(revision: Revision, prop: Property) -> Values:
    """laravel-data's `#[DataCollectionOf(Line::class)]`."""
    words = prop.source.nodes_named("DataCollectionOf", prop.declaration)
    calls = (enclosing(word, "attribute") or word for word in words)
    given = (revision.evaluator.text(a, context_of(prop)) for call in calls for a in arguments(call))
    return frozenset(Value("inner", name) for name in given if name)


def _within(written: Values, declared: Values, prop: Property) -> Values:
    """Written values, where they say more than the declaration and are not converted by it."""
    inner = frozenset(value for value in written | declared if value.kind == "inner")
    kinds = {"object" if value.class_name else value.kind for value in declared - inner}
    converted = (
        prop.type
        and "mixed" not in kinds
        and any(("object" if value.class_name else value.kind) not in kinds for value in written - inner)
    )
    if converted or MIXED in written:
        return (
            declared
            | inner
            | {value for value in written if value.class_name or (value == NULL and not prop.type)}
        )
    return written | inner


@remembered
def _written_by_computed_name(revision: Revision, shape: Shape) -> bool:
    writing = (method for method, uses in behaviour(revision, shape).computed.items() if "write" in uses)
    return any(method in lifecycle(revision, shape).before for method in writing)


def _written_outside(revision: Revision, shape: Shape, prop: Property) -> bool:
    return _written_by_computed_name(revision, shape) or bool(outside_writes(revision, shape, prop))


def _counts_as_written(revision: Revision, shape: Shape, prop: Property) -> bool:
    """A property with no visible write counts as written, unless nobody can have written it."""
    code = behaviour(revision, shape)
    if code.writes(code.touching(prop), prop):
        return False  # The worker is what writes it.
    # One that is read may be filled by reflection, as Doctrine fills an entity.
    is_unused = prop.visibility == "private" and not any(
        code.accesses_to(m, prop) for m in code.touching(prop)
    )
    return prop.visibility == "public" or (prop.default is None and not is_unused) or bool(shape.unknown)


@remembered
def properties(revision: Revision, shape: Shape) -> list[Property]:
    """Declared properties, and those that the constructor of a natively stored class makes up."""
    constructor = shape.methods.get("__construct")
    if not constructor or shape.unknown or not {"__serialize", "__set"}.isdisjoint(shape.methods):
        return shape.properties
    code, declared = behaviour(revision, shape), {prop.name for prop in shape.properties}
    undeclared = {
        name: made_up(name, access.node, method, shape)
        for method in code.reach([constructor])
        for name in code.fetched(method).keys() - declared
        for access in code.accesses(method, name)
        if access.kind == "assign"
    }
    return [*shape.properties, *(undeclared[name] for name in sorted(undeclared))]


def made_up(name: str, use: Node, method: Method, shape: Shape) -> Property:
    return Property(
        name, "public", None, None, use, use, method.owner, shape.declared, frozenset(["dynamic"])
    )
