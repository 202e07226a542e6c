"""The objects that one class keeps: by its properties' types and writes, or from its constructor's calls."""

from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.actions import contract, stored_parameters
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, followed, object_at
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.reachability.property_values import assigned, default_of, properties
from queuesafe.php.body.behaviour import text_of
from queuesafe.php.body.context import context_of
from queuesafe.php.body.members import documented_span, feeding
from queuesafe.php.body.references import Reference
from queuesafe.php.model.declarations import Class, Method, Parameter, Property
from queuesafe.php.model.library import File
from queuesafe.php.model.parser import Span
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import NULL, Values, values_of


class Handover(NamedTuple):
    """An argument that a constructor, or a queued action, is given."""

    holder: Shape
    parameter: Parameter
    # Whether it is the object, or only its class's name.
    state: bool


def own_types(revision: Revision, shape: Shape) -> list[Class]:
    """A framework type such as Model would admit half the project. For those, call sites decide."""
    return [
        c for c in shape.lineage if c.kind != "trait" and (c == shape.declared or revision.codebase.owns(c))
    ]


@remembered
def held(revision: Revision, holder: Shape, prop: Property) -> Values:
    """The objects that a property may hold. Where its type settles that, no write needs a look."""
    values = values_of(prop.type)
    if has_open_type(revision, prop):
        values = assigned(revision, holder, prop).values | {default_of(revision, prop) or NULL}
    return frozenset(value for value in values if value.class_name)


@remembered
def has_open_type(revision: Revision, prop: Property) -> bool:
    return is_open(revision, values_of(prop.type))


def is_open(revision: Revision, values: Values) -> bool:
    """Whether they admit objects of classes that they do not name."""
    named = (revision.codebase.find(value.class_name) for value in values if value.class_name)
    vague = any(value.kind in ("mixed", "array") and not value.exact for value in values)
    return vague or not all(declared and revision.codebase.owns(declared) for declared in named)


def action_arguments(revision: Revision, action: Shape) -> Values:
    method = contract(action)
    if method is None:
        return frozenset()
    context = context_of(method)
    given = (revision.documented.parameter(p, method.declaration, context) for p in stored_parameters(method))
    return frozenset().union(*given)


def parameters_of(holder: Shape) -> list[Parameter]:
    """Those that take the arguments of `new` or `dispatch()`."""
    if method := contract(holder):
        return stored_parameters(method)
    return holder.methods["__construct"].parameters if "__construct" in holder.methods else []


def takes(revision: Revision, parameter: Parameter, state: bool) -> bool:
    """Whether only a call can tell that the parameter gets an object, or a class's name."""
    if state:
        return is_open(revision, values_of(parameter.type))
    return parameter.type is None or not parameter.type.isdisjoint(("string", "array", "mixed", "iterable"))


def handovers(revision: Revision, shape: Shape, reference: Reference) -> Iterator[Handover]:
    source, state = reference.file.source, reference.kind != "name"
    value = object_at(revision, shape, reference) if state else reference.node
    for call, argument, _ in followed(shape, value, source) if value else ():
        name = built_by(call, reference.file) if argument else None
        holder = revision.codebase.shape(reference.context.class_named(name)) if name else None
        if (
            holder
            and kind(holder) != "model"
            and (call.type != "object_creation_expression" or not contract(holder))
        ):
            for parameter, given in bound_arguments(call, source, parameters_of(holder)):
                if given == argument and takes(revision, parameter, state):
                    yield Handover(holder, parameter, state)


def keeping(revision: Revision, handover: Handover) -> Iterator[Link]:
    """The properties in which a constructor keeps the argument."""
    holder, parameter, state = handover
    for prop in properties(revision, holder):
        if prop.source.is_stub:
            keeps = prop.name == parameter.name and holder.methods["__construct"].source.is_stub
        else:
            keeps = assigned(revision, holder, prop).parameter == parameter
        if keeps:
            yield Link("property", holder, state, prop=prop)


def bearing_on(revision: Revision, holder: Shape, prop: Property) -> list[Property | Method]:
    """The members that can name what a property holds: its declaration, and those that write it."""
    if not has_open_type(revision, prop):
        return [prop]
    writers = _writers_in_lineage(revision, holder)
    # A constructor may hand a value to a parent's, or to a helper.
    return [prop, *writers.get(prop.name, ()), *writers.get("", ())]


@remembered
def spans_of(revision: Revision, member: Property | Method) -> list[Span]:
    """With its docblock, and for a method with the members that it takes values from."""
    file, own = File(member.source, [member.owner]), documented_span(member.declaration)
    return [own] if isinstance(member, Property) else [own, *feeding(file, [member.declaration.start_byte])]


@remembered
def _writers_in_lineage(revision: Revision, holder: Shape) -> dict[str, list[Method]]:
    """By property. The constructors stand under the empty name."""
    found: dict[str, list[Method]] = {}
    for declared in filter(revision.codebase.owns, holder.lineage):
        for name, method in _writers(revision, declared):
            found.setdefault(name, []).append(method)
    return found


@remembered
def _writers(revision: Revision, declared: Class) -> list[tuple[str, Method]]:
    methods = declared.methods
    found = [(name, m) for m in methods.values() for name in text_of(m).written]
    return found + [("", m) for name, m in methods.items() if name == "__construct"]
