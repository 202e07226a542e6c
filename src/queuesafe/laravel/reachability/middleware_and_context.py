"""Classes that a call stores beside a job: middleware, channels, context, and what a closure refers to."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import MAY_QUEUE_CLOSURE, object_at, queued_closures, sink
from queuesafe.laravel.reachability.queued_classes import Link, concrete_heirs, has_role
from queuesafe.php.declarations import Class
from queuesafe.php.mentions import alongside, has_any
from queuesafe.php.references import Destination, Reference, class_at, destinations, references
from queuesafe.php.shape import Shape
from queuesafe.php.syntax import contains, enclosing, field, parts

_OTHER_SIGNS = (
    rb"through\s*\(",
    rb"middleware\s*(?:=|\(\s*\))",
    rb"via\s*\(",
    rb"context\s*::",
    rb"queue\s*::",
    rb"(?:then|catch|finally)\s*\(\s*new",
)
# The framework asks these members before it stores these kinds of class.
_ASKED_AT_DISPATCH = {
    "middleware": ("listener", "mailable", "notification"),
    "via": ("notification",),
    "$middleware": ("job", "listener", "mailable", "notification"),
}


@remembered
def passenger_links(revision: Revision, shape: Shape) -> list[Link]:
    files = (
        file
        for file in revision.codebase.files_naming(shape.name, alongside(*MAY_QUEUE_CLOSURE, *_OTHER_SIGNS))
        if queued_closures(revision, file.source) or has_any(file.source.lowered, _OTHER_SIGNS)
    )
    found = (reference for file in files for reference in references(file, shape.name))
    return list(dict.fromkeys(link for reference in found for link in _links(revision, shape, reference)))


def _links(revision: Revision, shape: Shape, reference: Reference) -> Iterator[Link]:
    source, node = reference.file.source, reference.node
    around = class_at(reference.file, node)
    user = (around and revision.codebase.shape_of(around)) or shape
    closures = queued_closures(revision, source)
    if closure := next((closure for closure in closures if contains(closure, node)), None):
        called = (source.text(field(node, "name")),) if reference.kind == "call" else ()
        # The parameter of a queued closure listener is its event.
        yield Link("closure", user, contains(closure.child_by_field_name("parameters"), node), called)
    if around and reference.kind in ("new", "name"):
        yield from _asked_at_dispatch(revision, shape, around, reference)
    if reference.kind == "name":
        yield from _passed_by_name(revision, shape, reference, user)
    elif value := object_at(revision, shape, reference):
        yield from _passed_whole(value, reference, user, closures)


def _passed_by_name(revision: Revision, shape: Shape, reference: Reference, user: Shape) -> Iterator[Link]:
    source = reference.file.source
    for destination in destinations(reference.node, source):
        if "handle" in shape.methods and _is_job_middleware(destination, reference, user):
            yield Link("middleware", user, state=False)
        elif destination.argument and sink(destination, source) == "queue":
            name = revision.constants.text(parts(destination.argument)[-1], reference.context) or ""
            method = name.partition("@")[2] or "fire"
            yield Link("string job", shape, state=False, methods=(method,))


def _passed_whole(value: Node, reference: Reference, user: Shape, closures: list[Node]) -> Iterator[Link]:
    source = reference.file.source
    for destination in destinations(value, source):
        if destination.node in closures:
            yield Link("closure", user)
        elif _is_job_middleware(destination, reference, user):
            yield Link("middleware", user)
        elif (what := sink(destination, source)) in ("context", "callback"):
            yield Link(what, user)


def _is_job_middleware(destination: Destination, reference: Reference, user: Shape) -> bool:
    """A pipeline has a `through()` too."""
    source = reference.file.source
    if sink(destination, source) != "middleware":
        return False
    receiver = source.word(field(destination.node, "object"))
    if receiver == "$this":
        return user.is_a(names.QUEUEABLE)
    return any(word in receiver for word in ("dispatch", "job", "new "))


def _asked_at_dispatch(
    revision: Revision, shape: Shape, around: Class, reference: Reference
) -> Iterator[Link]:
    member = enclosing(reference.node, "method_declaration", "property_element")
    name = reference.file.source.word(field(member, "name")) if member else ""
    # A notification may list its channels in a constant, a property or a helper as well.
    name = "via" if reference.kind == "name" and "send" in shape.methods else name
    for holder in concrete_heirs(revision, around) if name in _ASKED_AT_DISPATCH else ():
        if has_role(revision, holder, *_ASKED_AT_DISPATCH[name]):
            role, methods = ("channel", ("send",)) if name == "via" else ("middleware", ())
            yield Link(role, holder, reference.kind == "new", methods)
