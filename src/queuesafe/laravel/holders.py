"""Which classes keep a class in a property, or receive it as a stored argument."""

from collections.abc import Iterator

from queuesafe.laravel.actions import contract, stored_parameters
from queuesafe.laravel.dispatch import default_of, dispatched
from queuesafe.laravel.lifecycle import kind
from queuesafe.laravel.links import Link, concrete_heirs, has_role, own_links
from queuesafe.laravel.listeners import MAY_REGISTER, handled, registrations
from queuesafe.laravel.passengers import passenger_links
from queuesafe.laravel.revision import Revision, remembered
from queuesafe.laravel.sites import bound_arguments, built_by, may_hold, object_at
from queuesafe.laravel.store import properties
from queuesafe.php.access import written_names
from queuesafe.php.codebase import File
from queuesafe.php.constants import Context
from queuesafe.php.declarations import Class
from queuesafe.php.mentions import anywhere, as_value
from queuesafe.php.references import Destination, Reference, destinations, references
from queuesafe.php.shape import Shape
from queuesafe.php.syntax import field

_SCALAR = frozenset(("int", "float", "string", "bool", "null"))


@remembered
def holder_links(revision: Revision, shape: Shape) -> list[Link]:
    codebase = revision.codebase
    links: list[Link] = []
    for declared in own_types(revision, shape):
        for file in _files_using(revision, declared):
            links += _declared_links(revision, shape, declared, file)
        for file in codebase.files_naming(declared.name, MAY_REGISTER):
            listeners = (r.listener for r in registrations(revision, file.source.path) if shape.is_a(r.event))
            for listener in filter(None, map(codebase.shape, listeners)):
                links += _as_argument(revision, shape, listener)
    for file in _files_using(revision, shape.declared):
        for reference in references(file, shape.name):
            value = object_at(revision, shape, reference)
            for destination in destinations(value, file.source) if value else ():
                links += _through_constructor(revision, destination, reference)
    return list(dict.fromkeys(links))


def own_types(revision: Revision, shape: Shape) -> list[Class]:
    """A type of the framework's, such as Model, would admit half the project. For those, call sites decide."""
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


def _declared_links(revision: Revision, shape: Shape, type_: Class, file: File) -> Iterator[Link]:
    for declared in file.classes:
        members = _members_naming(type_, declared)
        if not members:
            continue
        methods = [method for method in declared.methods.values() if method.node.start_byte in members]
        suspected = {
            name for name, prop in declared.properties.items() if prop.declaration.start_byte in members
        }
        for method in methods:
            suspected |= {name for name, _ in written_names(method.source.raw(method.node))}
            suspected |= {parameter.name for parameter in method.parameters if method.name == "__construct"}
        for holder in concrete_heirs(revision, declared):
            yield from _as_argument(revision, shape, holder)
            if suspected and _may_be_stored(revision, holder):
                yield from _through_properties(revision, shape, holder, suspected)


def _members_naming(type_: Class, declared: Class) -> set[int]:
    """The starts of the members that name a class. A docblock speaks of the member after it."""
    source, body = declared.source, field(declared.node, "body")
    offsets = (at for word in source.spellings(type_.name) for at in source.offsets(word, body))
    starts = set()
    for member in filter(None, map(body.first_named_child_for_byte, offsets)):
        starts.add((member.next_named_sibling or member if member.type == "comment" else member).start_byte)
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


def _through_properties(revision: Revision, shape: Shape, holder: Shape, names: set[str]) -> Iterator[Link]:
    for prop in (prop for prop in properties(revision, holder) if prop.name in names):
        default = frozenset(filter(None, [default_of(revision, prop)]))
        if may_hold(revision, dispatched(revision, holder, prop).values | default, shape):
            yield Link("property", holder, prop=prop)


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
        if argument == destination.argument and not (parameter.type and parameter.type <= _SCALAR):
            kept = (
                p
                for p in properties(revision, holder)
                if dispatched(revision, holder, p).parameter == parameter
            )
            yield from (Link("property", holder, prop=prop) for prop in kept)
