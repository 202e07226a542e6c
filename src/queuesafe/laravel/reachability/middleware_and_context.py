"""Classes that a call stores beside a job: middleware, channels, context, and what a closure refers to."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.queue_calls import sink
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import followed, object_at
from queuesafe.laravel.reachability.closures import (
    has_queued_closure,
    near_storing_calls,
    queued_closures,
    storing_sinks,
)
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.reachability.queued_classes import concrete_heirs, has_role
from queuesafe.php.body.destinations import Destination, destinations, receiver_text
from queuesafe.php.body.references import Reference, class_at, references
from queuesafe.php.index.mentions import alongside, anywhere
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import chain_start, contains, enclosing, field, parts

# The framework asks these members before it stores these kinds of class.
_ASKED_AT_DISPATCH = {
    "middleware": ("listener", "mailable", "notification"),
    "via": ("notification",),
    "$middleware": ("job", "listener", "mailable", "notification"),
}


ASKED_MEMBERS = list(_ASKED_AT_DISPATCH)
# The calls that store more than a job or a closure.
_BESIDE = ("queue", "middleware", "context", "callback")


@remembered
def links_beside(revision: Revision, shape: Shape) -> list[Link]:
    types = [c.name for c in shape.lineage if c.kind != "trait" and revision.codebase.owns(c)]
    found = [
        r for name in types for r in _near_calls(revision, name) if name == shape.name or r.kind == "type"
    ]
    links = [link for reference in found for link in stored_by_call(revision, shape, reference)]
    # Only middleware and channels are asked for, and each has its one method.
    if "send" in shape.methods or "handle" in shape.methods or "__invoke" in shape.methods:
        asks = anywhere if "send" in shape.methods else alongside(b"middleware", b"via")
        named = (
            r
            for file in revision.codebase.files_naming(shape.name, asks)
            for r in references(file, shape.name)
        )
        links += [link for reference in named for link in asked_at_dispatch(revision, shape, reference)]
    return list(dict.fromkeys(links))


@remembered
def _near_calls(revision: Revision, name: str) -> list[Reference]:
    def stores_beside(path: str) -> bool:
        return not storing_sinks(revision, path).isdisjoint(_BESIDE) or has_queued_closure(revision, path)

    return near_storing_calls(revision, name, stores_beside)


def stored_by_call(revision: Revision, shape: Shape, reference: Reference) -> Iterator[Link]:
    source, node = reference.file.source, reference.node
    around = class_at(reference.file, node)
    user = (around and revision.codebase.shape_of(around)) or shape
    closures = queued_closures(revision, source.path)
    if closure := next((closure for closure in closures if contains(closure, node)), None):
        # The parameter of a queued closure listener is its event. Any other comes from the container.
        is_listener = any(source.called(d.node) == "queueable" for d in destinations(closure, source))
        yield Link("closure", user, is_listener and contains(field(closure, "parameters"), node))
    if reference.kind == "name":
        yield from _passed_by_name(revision, shape, reference, user)
    elif value := object_at(revision, shape, reference):
        yield from _passed_whole(revision, [*followed(shape, value, source)], reference, user, closures)


def _passed_by_name(revision: Revision, shape: Shape, reference: Reference, user: Shape) -> Iterator[Link]:
    source = reference.file.source
    for destination in destinations(reference.node, source):
        if "handle" in shape.methods and _is_job_middleware(revision, destination, reference, user):
            yield Link("middleware", user, state=False)
        elif sink(destination, source) == "callback" and destination.argument:
            # As in `->finally([Exports::class, 'finish'])`.
            pair = revision.evaluator.value(parts(destination.argument)[-1], reference.context).entries
            methods = (item.string for _, item in (pair.items[1:] if pair else ()))
            yield Link("callback", user, False, tuple(filter(None, methods)))
        elif (
            sink(destination, source) == "queue"
            and _is_on_queue(destination.node, source)
            and destination.argument
        ):
            name = revision.evaluator.text(parts(destination.argument)[-1], reference.context) or ""
            method = name.partition("@")[2] or "fire"
            yield Link("string job", shape, state=False, methods=(method,))


def _is_on_queue(call: Node, source: Source) -> bool:
    """Unlike `Artisan::queue()` and `Mail::queue()`, the queue itself takes a job's name."""
    return "queue" in receiver_text(call, source).rpartition(" ")[0]


def _passed_whole(
    revision: Revision, reached: list[Destination], reference: Reference, user: Shape, closures: list[Node]
) -> Iterator[Link]:
    source = reference.file.source
    for destination in reached:
        if destination.node in closures:
            yield Link("closure", user)
        elif _is_job_middleware(revision, destination, reference, user):
            yield Link("middleware", user)
        elif (what := sink(destination, source)) in ("context", "callback"):
            yield Link(what, user, methods=("__invoke",) if what == "callback" else ())


def _is_job_middleware(
    revision: Revision, destination: Destination, reference: Reference, user: Shape
) -> bool:
    """A pipeline has a `through()` too."""
    source = reference.file.source
    if sink(destination, source) != "middleware":
        return False
    if source.is_this(start := chain_start(destination.node)):
        return user.is_a(names.QUEUEABLE)
    classes = [value.class_name for value in revision.documented.values(start, reference.context)]
    if start.type == "scoped_call_expression":
        classes.append(reference.context.class_named(field(start, "scope")))
    return not any(name and name.endswith("Pipeline") for name in classes)


def asked_at_dispatch(revision: Revision, shape: Shape, reference: Reference) -> Iterator[Link]:
    around = class_at(reference.file, reference.node)
    if around is None or reference.kind not in ("new", "name"):
        return
    member = enclosing(reference.node, "method_declaration", "property_element")
    name = reference.file.source.word(field(member, "name")) if member else ""
    # A notification may list its channels in a constant, a property or a helper as well.
    name = "via" if reference.kind == "name" and "send" in shape.methods else name
    for holder in concrete_heirs(revision, around) if name in _ASKED_AT_DISPATCH else ():
        if has_role(revision, holder, *_ASKED_AT_DISPATCH[name]):
            role, methods = ("channel", ("send",)) if name == "via" else ("middleware", ())
            yield Link(role, holder, reference.kind == "new", methods)
