"""Which other classes bring a class into their payloads."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel import names
from queuesafe.laravel.actions import contract, stored_parameters
from queuesafe.laravel.dispatch import dispatched
from queuesafe.laravel.lifecycle import kind
from queuesafe.laravel.links import Link, own_links
from queuesafe.laravel.listeners import MAY_REGISTER, handled, registrations
from queuesafe.laravel.revision import Revision, behaviour, remembered
from queuesafe.laravel.sites import bound_arguments, built_by, queued_closures, sink, uses
from queuesafe.laravel.store import properties
from queuesafe.php.access import WRITES
from queuesafe.php.codebase import File
from queuesafe.php.constants import Context
from queuesafe.php.declarations import Class, Method
from queuesafe.php.references import Destination, Reference, class_at, destinations
from queuesafe.php.shape import Shape
from queuesafe.php.syntax import CLOSURES, METHOD_CALLS, contains, enclosing, field
from queuesafe.php.values import Value, Values


@remembered
def holder_links(revision: Revision, shape: Shape) -> list[Link]:
    codebase = revision.codebase
    # A type of the framework's, such as Model, would admit half the project. For those only call sites count.
    types = [declared for declared in shape.lineage if codebase.owns(declared) and declared.kind != "trait"]
    files = {file.source.path: file for declared in types for file in codebase.files_naming(declared.name)}
    links = [link for file in files.values() for link in _declared_links(revision, shape, types, file)]
    links += [link for reference in uses(revision, shape) for link in _site_links(revision, shape, reference)]
    for file in (file for declared in types for file in codebase.files_naming(declared.name, MAY_REGISTER)):
        listeners = (r.listener for r in registrations(revision, file.source.path) if shape.is_a(r.event))
        links += [
            link
            for found in map(codebase.shape, listeners)
            if found
            for link in _as_argument(revision, shape, found)
        ]
    return list(dict.fromkeys(links))


def may_hold(revision: Revision, values: Values, shape: Shape) -> bool:
    def admits(value: Value) -> bool:
        named = (
            revision.codebase.find(name) for name in (value.class_name or "").split("&") if shape.is_a(name)
        )
        return any(
            c == shape.declared or (c and value.kind != "instance" and revision.codebase.owns(c))
            for c in named
        )

    return any(map(admits, values))


def _concrete(revision: Revision, declared: Class) -> Iterator[Shape]:
    shapes = (revision.codebase.shape_of(c) for c in revision.codebase.descendants(declared) if c.concrete)
    return (shape for shape in shapes if shape and kind(shape) != "model")


def _declared_links(revision: Revision, shape: Shape, types: list[Class], file: File) -> Iterator[Link]:
    source = file.source
    keys = {declared.key for declared in types}
    words = {declared.short.lower() for declared in types}
    words |= {
        alias for scope in source.scopes for (_, alias), name in scope.imports.items() if name.lower() in keys
    }
    for declared in file.classes:
        body = field(declared.node, "body")
        mentions = [node for word in words for node in source.nodes_named(word, body)]
        # A docblock speaks of the member after it.
        mentions = [node.next_named_sibling or node if node.type == "comment" else node for node in mentions]
        methods = [m for m in declared.methods.values() if any(contains(m.node, node) for node in mentions)]
        typed = {
            p.name for p in declared.properties.values() if any(contains(p.declaration, n) for n in mentions)
        }
        for holder in _concrete(revision, declared) if methods or typed else ():
            yield from _through_properties(revision, shape, holder, methods, typed)
            yield from _as_argument(revision, shape, holder)


def _through_properties(
    revision: Revision, shape: Shape, holder: Shape, methods: list[Method], typed: set[str]
) -> Iterator[Link]:
    code = behaviour(revision, holder)
    for prop in properties(revision, holder):
        accesses = (access for method in methods for access in code.accesses_to(method, prop))
        if prop.name in typed or any(access.kind in WRITES for access in accesses):
            held = dispatched(revision, holder, prop).values
            default = (
                revision.constants.value(prop.default, Context(prop.source, prop.host))
                if prop.default
                else None
            )
            if may_hold(revision, held | frozenset(filter(None, [default])), shape):
                yield Link("property", holder, prop=prop)


def _as_argument(revision: Revision, shape: Shape, receiver: Shape) -> Iterator[Link]:
    """The class as the event of a queued listener, or as an argument of a queued action."""
    if any(shape.is_a(event) for events in handled(revision, receiver).values() for event in events):
        yield Link("event", receiver)
    if method := contract(receiver):
        context = Context(method.source, method.host)
        values = (revision.documented.parameter(p, method.node, context) for p in stored_parameters(method))
        if any(may_hold(revision, given, shape) for given in values) and _is_queued(
            revision, receiver, "action"
        ):
            yield Link("argument", receiver)


def _is_queued(revision: Revision, shape: Shape, *roles: str) -> bool:
    return any(link.role in roles for link in own_links(revision, shape))


def _site_links(revision: Revision, shape: Shape, reference: Reference) -> Iterator[Link]:
    source, node = reference.file.source, reference.node
    around = class_at(reference.file, node)
    user = (around and revision.codebase.shape_of(around)) or shape
    closures = queued_closures(revision, source)
    if closure := next((closure for closure in closures if contains(closure, node)), None):
        called = (source.text(field(node, "name")),) if reference.kind == "call" else ()
        # The parameter of a queued closure listener is its event.
        yield Link("closure", user, contains(closure.child_by_field_name("parameters"), node), called)
    if around and reference.kind in ("new", "name"):
        yield from _returned_at_dispatch(revision, around, reference)
    yield from _where_it_goes(revision, shape, reference, user)


def _where_it_goes(revision: Revision, shape: Shape, reference: Reference, user: Shape) -> Iterator[Link]:
    source, node = reference.file.source, reference.node
    closures = queued_closures(revision, source)
    # `Post::where(...)->first()` is a Post only at its end.
    while reference.kind == "call" and node.parent and node.parent.type in METHOD_CALLS:
        node = node.parent
    is_object = reference.kind in ("new", "type") or (
        reference.kind != "name"
        and may_hold(revision, revision.declared.values(node, reference.context), shape)
    )
    for destination in destinations(node, source) if is_object or reference.kind == "name" else ():
        what = sink(destination, source) if destination.argument else None
        if (
            what == "middleware"
            and (is_object or "handle" in shape.methods)
            and _is_on_job(destination, reference, user)
        ):
            yield Link(what, user, is_object)
        elif is_object and (
            what == "context" or (destination.node.type in CLOSURES and destination.node in closures)
        ):
            yield Link(what or "closure", user)
        elif is_object and destination.argument:
            yield from _through_constructor(revision, destination, reference)
        elif what == "queue" and node.type != "class_constant_access_expression":
            yield Link("string job", shape, False, (source.text(node)[1:-1].partition("@")[2] or "fire",))
        elif what == "queue":
            yield Link("string job", shape, False, ("fire",))


def _is_on_job(through: Destination, reference: Reference, user: Shape) -> bool:
    """A pipeline has a `through()` too."""
    receiver = reference.file.source.word(field(through.node, "object"))
    return (receiver == "$this" and user.is_a(names.QUEUEABLE)) or any(
        w in receiver for w in ("dispatch", "job", "new ")
    )


def _returned_at_dispatch(revision: Revision, around: Class, reference: Reference) -> Iterator[Link]:
    """Middleware and channels that a queued class names where the framework asks before it stores."""
    member = enclosing(reference.node, "method_declaration", "property_element")
    name = reference.file.source.word(field(member, "name")) if member else ""
    asked = {
        "middleware": ("listener", "mailable", "notification"),
        "via": ("notification",),
        "$middleware": ("job", "listener", "mailable", "notification"),
    }
    for holder in _concrete(revision, around) if name in asked else ():
        if _is_queued(revision, holder, *asked[name]):
            yield Link("channel" if name == "via" else "middleware", holder, reference.kind == "new")


def _through_constructor(
    revision: Revision, destination: Destination, reference: Reference
) -> Iterator[Link]:
    """The class as an argument that another's constructor keeps, whatever type the parameter declares."""
    name: Node | None = built_by(destination.node, reference.file)
    declared = revision.codebase.find(reference.context.class_named(name)) if name else None
    holder = declared and revision.codebase.owns(declared) and revision.codebase.shape_of(declared)
    if not holder or "__construct" not in holder.methods or kind(holder) == "model":
        return
    bound = bound_arguments(destination.node, reference.file.source, holder.methods["__construct"].parameters)
    for parameter in (parameter for parameter, argument in bound if argument == destination.argument):
        if parameter.type is None or not parameter.type <= {"int", "float", "string", "bool", "null"}:
            kept = (
                p
                for p in properties(revision, holder)
                if dispatched(revision, holder, p).parameter == parameter
            )
            yield from (Link("property", holder, prop=prop) for prop in kept)
