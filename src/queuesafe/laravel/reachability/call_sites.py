"""What the code around a class does with it: builds it, queues it, or runs it at once."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import BUILDERS, Sink, sink
from queuesafe.laravel.framework.return_types import returns_itself
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.routing import PROPERTIES, SETTERS
from queuesafe.php.body.calls import bind
from queuesafe.php.body.destinations import Destination, destinations
from queuesafe.php.body.destinations import uses as uses_of
from queuesafe.php.body.following import Follower, Origin, Reached
from queuesafe.php.body.locals import only_assignment
from queuesafe.php.body.references import Reference, references
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, NAMES, arguments, contains, field, part, parts
from queuesafe.php.model.values import Value, Values


class Site(NamedTuple):
    reference: Reference
    # What becomes of the object there.
    sinks: dict[Sink, Node]
    # Whether it also leaves the function in another way.
    escapes: bool = False


@remembered
def uses(revision: Revision, shape: Shape) -> list[Reference]:
    """Every reference to a class."""
    return [
        found for file in revision.codebase.files_naming(shape.name) for found in references(file, shape.name)
    ]


@remembered
def sites(revision: Revision, shape: Shape) -> list[Site]:
    """Each `new X`, `X::method()` and `X::class`, with what becomes of it."""
    return [site_at(revision, shape, r) for r in uses(revision, shape) if r.kind in ("new", "call", "name")]


def site_at(revision: Revision, shape: Shape, reference: Reference, depth: int = limits.HELPER_DEPTH) -> Site:
    source, node = reference.file.source, reference.node
    name = source.called(node) if reference.kind == "call" else ""
    # `X::dispatch()` does with X what `dispatch(new X)` does, and gives no X back.
    own = ("dispatch" if name in BUILDERS else sink(Destination(node, node), source)) if name else None
    sinks: dict[Sink, Node] = {_unless_after_response(own, node, source): node} if own else {}
    escapes = False
    start = Origin(node, reference.context)
    for reached in handed_to(revision, start, shape, 0 if own or reference.kind == "name" else depth):
        destination, inside = reached.destination, reached.context.source
        if own and destination.argument:
            continue
        if what := sink(destination, inside):
            sinks.setdefault(_unless_after_response(what, destination.node, inside), destination.node)
        elif destination.argument and reference.kind != "name":
            escapes = True
    return Site(reference, sinks, escapes)


def handed_to(
    revision: Revision, start: Origin, shape: Shape | None = None, depth: int = limits.HELPER_DEPTH
) -> Iterator[Reached]:
    """Where an object goes through the project's helpers, up to the calls that queue it or run it at once."""
    is_fluent = partial(returns_itself, shape) if shape else bool
    built = start.node.type == "object_creation_expression" and part(start.node, *NAMES)
    own = shape or (revision.codebase.shape(start.context.class_named(built)) if built else None)
    follower = Follower(
        revision.declared,
        shape,
        is_fluent,
        lambda to, context: bool(sink(to, context.source)),
        leaves_factories=True,
        entered=lambda to, context: _queueing_method(revision, own, to, context.source),
    )
    return follower.follow([start], deepest=depth)


def _queueing_method(
    revision: Revision, shape: Shape | None, to: Destination, source: Source
) -> Method | None:
    """The object's own method that a call runs, if it queues the object or chooses its queue or delay."""
    is_on_it = to.node.type in METHOD_CALLS and not (to.argument or to.wrapped or sink(to, source))
    method = shape.methods.get(source.called(to.node)) if shape and is_on_it else None
    if not shape or not method or method.source.is_stub or kind(shape) in ("model", "object"):
        return None
    reached = (m for m in behaviour(revision, shape).reach([method]) if not m.source.is_stub)
    return method if any(_queues_or_routes_this(revision, shape, m) for m in reached) else None


@remembered
def _queues_or_routes_this(revision: Revision, shape: Shape, method: Method) -> bool:
    source, is_fluent = method.source, partial(returns_itself, shape)
    for to in (
        to for this in source.variables("$this", method.node) for to in uses_of(this, source, is_fluent)
    ):
        name = "" if to.argument else source.text(field(to.node, "name"))
        if sink(to, source) not in (None, "now") or name.lower() in SETTERS or name in PROPERTIES:
            return True
    return False


def _unless_after_response(what: Sink, call: Node, source: Source) -> Sink:
    return "now" if what == "dispatch" and is_after_response(call, source) else what


def followed(shape: Shape, value: Node, source: Source) -> Iterator[Destination]:
    """Where an object of a class goes. What one of its methods returns is another value."""
    return destinations(value, source, partial(returns_itself, shape))


def is_after_response(dispatch: Node, source: Source) -> bool:
    later = (d.node for d in destinations(dispatch, source) if d.argument is None)
    return any(
        source.called(call) == "afterresponse" and not parts(part(call, "arguments")) for call in later
    )


def may_hold(revision: Revision, values: Values, shape: Shape) -> bool:
    """Whether one of the values may be an object of a class, going by the project's own types."""

    def admits(value: Value) -> bool:
        named = (revision.codebase.find(n) for n in (value.class_name or "").split("&") if shape.is_a(n))
        return any(
            c == shape.declared or (c and value.kind != "instance" and revision.codebase.owns(c))
            for c in named
        )

    return any(map(admits, values))


def object_at(revision: Revision, shape: Shape, reference: Reference) -> Node | None:
    """The expression or parameter type that yields an object of the class, if a reference to it does."""
    node = reference.node
    if reference.kind in ("new", "type"):
        return node
    # `Post::where(...)->first()` is a Post only at its end.
    while reference.kind == "call" and node.parent and node.parent.type in METHOD_CALLS:
        node = node.parent
    return node if may_hold(revision, revision.declared.values(node, reference.context), shape) else None


def built_by(node: Node, file: File) -> Node | None:
    """The class name in `new X(...)` or `X::dispatch(...)`."""
    if node.type == "object_creation_expression":
        return part(node, *NAMES)
    is_builder = node.type == "scoped_call_expression" and file.source.called(node) in BUILDERS
    return field(node, "scope") if is_builder else None


def built_with(reference: Reference) -> Iterator[str]:
    """The classes to whose `new` or `dispatch()` a value may get."""
    reached = (d.node for d in destinations(reference.node, reference.file.source) if d.argument)
    names = filter(None, (built_by(call, reference.file) for call in reached))
    return (reference.context.class_named(name) for name in names)


def bound_arguments(
    call: Node, source: Source, parameters: list[Parameter]
) -> Iterator[tuple[Parameter, Node]]:
    """As `bind`, but minding that `X::dispatchIf()` keeps its condition from the constructor."""
    return bind(call, source, parameters, BUILDERS.get(source.called(call), 0) if call.type in CALLS else 0)


def follows_in_chain(site: Site) -> bool:
    """Whether a job comes after another. The first of a chain goes through `dispatch()` like any job."""
    call, node, source = site.sinks.get("chain"), site.reference.node, site.reference.file.source
    if call is None or call == node or contains(call.child_by_field_name("object"), node):
        return False
    jobs = [
        job
        for given in arguments(call)[:1]
        if given.type == "array_creation_expression"
        for job in parts(given)
    ]
    if not jobs or call.type != "scoped_call_expression" or source.called(call) != "chain":
        return True
    given = (parts(job)[-1] for job in jobs)
    held = [(job.type == "variable_name" and only_assignment(job, source)) or job for job in given]
    return not contains(held[0], node) or any(contains(job, node) for job in held[1:])
