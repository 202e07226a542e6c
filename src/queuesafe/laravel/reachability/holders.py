"""Which classes keep a class in a property, or receive it as a stored argument."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.actions import contract, stored_parameters
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, may_hold, object_at
from queuesafe.laravel.reachability.listeners import MAY_REGISTER, handled, registrations
from queuesafe.laravel.reachability.middleware_and_context import passenger_links
from queuesafe.laravel.reachability.property_values import assigned, default_of, properties
from queuesafe.laravel.reachability.queued_classes import Link, concrete_heirs, has_role, own_links
from queuesafe.php.access import written_names
from queuesafe.php.codebase import File
from queuesafe.php.constants import Context
from queuesafe.php.declarations import Class, Property
from queuesafe.php.mentions import anywhere, as_value
from queuesafe.php.references import Destination, Reference, destinations, references
from queuesafe.php.shape import Shape
from queuesafe.php.source import fold
from queuesafe.php.syntax import field
from queuesafe.php.values import NULL, Values, values_of

_SCALAR = frozenset(("int", "float", "string", "bool", "null"))


class _Users(NamedTuple):
    """The classes whose members name a type."""

    # Those that may receive it as a stored argument.
    receivers: list[Shape]
    # Properties that may hold it, with the values that they may have.
    properties: list[tuple[Link, Values]]


@remembered
def holder_links(revision: Revision, shape: Shape) -> list[Link]:
    links: list[Link] = []
    for declared in own_types(revision, shape):
        users = _users(revision, declared)
        links += [link for receiver in users.receivers for link in _as_argument(revision, shape, receiver)]
        links += [link for link, values in users.properties if may_hold(revision, values, shape)]
    for file in _files_using(revision, shape.declared):
        for reference in references(file, shape.name):
            value = reference.node if reference.kind == "name" else object_at(revision, shape, reference)
            for destination in destinations(value, file.source) if value else ():
                links += _through_constructor(revision, destination, reference)
    return list(dict.fromkeys(links))


def own_types(revision: Revision, shape: Shape) -> list[Class]:
    """A framework type such as Model would admit half the project. For those, call sites decide."""
    return [c for c in shape.lineage if c.kind != "trait" and revision.codebase.owns(c)]


@remembered
def _files_using(revision: Revision, declared: Class) -> list[File]:
    """`X::something` is an X only for an enum, a model, or a class with a factory."""
    shape = revision.codebase.shape_of(declared)
    heads = (method.head.lower().rpartition(b")") for method in (shape.methods.values() if shape else ()))
    own = (b"self", b"static", declared.source.raw(declared.name_node).lower())
    has_factory = any(
        b"static" in before and any(name in returns for name in own) for before, _, returns in heads
    )
    makes_itself = has_factory or (shape is not None and kind(shape) in ("enum", "model"))
    files = revision.codebase.files_naming(declared.name, anywhere if makes_itself else as_value)
    own_file = revision.codebase.file(declared.source.path)
    return [*(file for file in files if file != own_file), *filter(None, [own_file])]


@remembered
def _users(revision: Revision, type_: Class) -> _Users:
    codebase, users = revision.codebase, _Users([], [])
    for file in codebase.files_naming(type_.name, MAY_REGISTER):
        listeners = (
            r.listener for r in registrations(revision, file.source.path) if fold(r.event) == type_.key
        )
        users.receivers.extend(filter(None, map(codebase.shape, listeners)))
    for declared in (declared for file in _files_using(revision, type_) for declared in file.classes):
        members = _members_naming(type_, declared)
        suspected = _properties_near(declared, members) if members else set()
        for holder in concrete_heirs(revision, declared) if members else ():
            if handled(revision, holder) or contract(holder):
                users.receivers.append(holder)
            if suspected and _may_be_stored(revision, holder):
                near = (
                    p
                    for p in properties(revision, holder)
                    if p.name in suspected or _is_handed_on(p, declared)
                )
                held = ((prop, _held(revision, holder, prop)) for prop in near)
                users.properties.extend(
                    (Link("property", holder, prop=prop), values) for prop, values in held if values
                )
    return users


def _properties_near(declared: Class, members: set[int]) -> set[str]:
    """Those that the members declare or write. The constructor may keep what one of them returns."""
    names = {name for name, prop in declared.properties.items() if prop.declaration.start_byte in members}
    methods = [method for method in declared.methods.values() if method.node.start_byte in members]
    if methods and (constructor := declared.methods.get("__construct")):
        methods.append(constructor)
        names |= {parameter.name for parameter in constructor.parameters}
    return names | {name for method in methods for name, _ in written_names(method.source.raw(method.node))}


def _is_handed_on(prop: Property, declared: Class) -> bool:
    """A parent or a trait may keep what the class passes it, without saying what that is."""
    return prop.type is None and prop.owner != declared and not prop.source.is_stub


def _held(revision: Revision, holder: Shape, prop: Property) -> Values:
    """The objects that a property may hold. Where its type settles that, no write needs a look."""
    values = values_of(prop.type)
    named = (revision.codebase.find(value.class_name) for value in values if value.class_name)
    if not {"mixed", "array"}.isdisjoint(v.kind for v in values) or not all(
        c and revision.codebase.owns(c) for c in named
    ):
        values = assigned(revision, holder, prop).values | {default_of(revision, prop) or NULL}
    return frozenset(value for value in values if value.class_name)


def _members_naming(type_: Class, declared: Class) -> set[int]:
    """The starts of the members that name a class. A docblock's tag speaks of the member after it."""
    source, body = declared.source, field(declared.node, "body")
    starts = set()
    for node in (node for word in source.spellings(type_.name) for node in source.nodes_named(word, body)):
        member = body.first_named_child_for_byte(node.start_byte)
        if member and node.type == "name":
            starts.add(member.start_byte)
        elif member and node.type == "comment" and re.search(rb"(?:var|param)\b", source.raw(node)):
            starts.add((member.next_named_sibling or member if member == node else member).start_byte)
    return starts


@remembered
def _may_be_stored(revision: Revision, shape: Shape) -> bool:
    """Rules out controllers, commands and components, which nothing builds or declares as a type."""
    if own_links(revision, shape):
        return True
    for declared in own_types(revision, shape):
        for file in _files_using(revision, declared):
            # Files of routes and settings name a class only in passing.
            if any(other != declared for other in file.classes):
                return True
            if any(reference.kind == "new" for reference in references(file, declared.name)):
                return True
    return bool(passenger_links(revision, shape))


def _as_argument(revision: Revision, shape: Shape, receiver: Shape) -> Iterator[Link]:
    """The class as the event of a queued listener, or as an argument of a queued action."""
    if any(shape.is_a(event) for events in handled(revision, receiver).values() for event in events):
        yield Link("event", receiver)
    if method := contract(receiver):
        context = Context(method.source, method.host)
        values = (revision.documented.parameter(p, method.node, context) for p in stored_parameters(method))
        if any(may_hold(revision, given, shape) for given in values) and has_role(
            revision, receiver, "action"
        ):
            yield Link("argument", receiver)


def _through_constructor(
    revision: Revision, destination: Destination, reference: Reference
) -> Iterator[Link]:
    """The class as an argument that another's constructor keeps, whatever type the parameter declares."""
    name = built_by(destination.node, reference.file) if destination.argument else None
    holder = revision.codebase.shape(reference.context.class_named(name)) if name else None
    if not holder or not revision.codebase.owns(holder.declared) or kind(holder) == "model":
        return
    parameters = holder.methods["__construct"].parameters if "__construct" in holder.methods else []
    for parameter, argument in bound_arguments(destination.node, reference.file.source, parameters):
        is_name = reference.kind == "name"
        if argument == destination.argument and (
            is_name or not (parameter.type and parameter.type <= _SCALAR)
        ):
            kept = (
                p
                for p in properties(revision, holder)
                if assigned(revision, holder, p).parameter == parameter
            )
            yield from (Link("property", holder, not is_name, prop=prop) for prop in kept)
