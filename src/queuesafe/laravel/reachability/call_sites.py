"""What the code around a class does with it: builds it, queues it, or runs it at once."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.codebase import File
from queuesafe.php.declarations import Parameter
from queuesafe.php.mentions import alongside, has_any
from queuesafe.php.references import Destination, Reference, destinations, receiver_text, references
from queuesafe.php.shape import Shape
from queuesafe.php.source import Source
from queuesafe.php.syntax import CALLS, CLOSURES, METHOD_CALLS, NAMES, enclosing, field, part, parts
from queuesafe.php.values import MIXED, Value, Values

Sink = Literal["queue", "chain", "batch", "middleware", "context", "callback", "event", "dispatch", "now"]

# The name of a call, a pattern for the calls and receiver before it, and what it does with its argument.
_SINKS: tuple[tuple[tuple[str, ...], str, Sink], ...] = (
    (("push", "pushon", "later", "lateron", "bulk"), r"queue\b|queuemanager", "queue"),
    (("queue", "queueon", "later", "lateron", "queueimport", "dispatchtoqueue"), "", "queue"),
    (("chain", "withchain", "prependtochain", "appendtochain"), "", "chain"),
    (("batch",), r"bus\b", "batch"),
    (("add",), r"batch", "batch"),
    (("through",), r"^(?!.*pipeline)", "middleware"),
    (("add", "addif", "addhidden", "push", "pushhidden"), r"^context\b", "context"),
    (
        ("then", "catch", "finally", "progress", "before"),
        r"\b(?:batch|chain|withchain|dispatch|queueable)\b",
        "callback",
    ),
    (("event",), "", "event"),
    (("dispatch",), "", "dispatch"),
    (("dispatch_sync", "dispatch_now", "dispatchsync", "dispatchnow", "notifynow", "sendnow"), "", "now"),
    (("dispatchafterresponse",), "", "now"),
)
# Static calls that build the class, with the number of leading arguments that they keep to themselves.
BUILDERS = {"dispatch": 0, "dispatchif": 1, "dispatchunless": 1, "broadcast": 0, "makejob": 0}
_AT_ONCE = r"""\)->(?:afterResponse\(\)|onConnection\(['"]sync['"]\));$"""
MAY_RUN_AT_ONCE = alongside(
    rb"dispatch_?(?:sync|now)",
    rb"afterresponse",
    rb"onconnection\s*\(\s*.sync",
    rb"notifynow",
    rb"sendnow",
    rb"->\s*handle\s*\(",
)
# A file that has none of these queues no closure and no name.
MAY_QUEUE_CLOSURE = (
    rb"dispatch\s*\(\s*(?:static|fn|function|\$\w+\s*\)|/)",
    rb"bus\s*::",
    rb"queue(?:able\s*\(|\s*::)",
    rb"chain\s*\(",
)


class Site(NamedTuple):
    reference: Reference
    # What becomes of the object there.
    sinks: dict[Sink, Node]


def sink(destination: Destination, source: Source) -> Sink | None:
    call = destination.node
    name = source.called(call) if call.type in CALLS else ""
    if destination.argument is None:
        on_object: dict[str, Sink] = {"queue": "queue", "chain": "chain", "handle": "now"}
        return on_object.get(name)
    candidates = [(pattern, found) for calls, pattern, found in _SINKS if name in calls]
    before = receiver_text(call, source).rpartition(" ")[0] if candidates else ""
    return next((found for pattern, found in candidates if re.search(pattern, before)), None)


@remembered
def uses(revision: Revision, shape: Shape) -> list[Reference]:
    """Every reference to a class."""
    return [
        found for file in revision.codebase.files_naming(shape.name) for found in references(file, shape.name)
    ]


@remembered
def sites(revision: Revision, shape: Shape) -> list[Site]:
    """Each `new X`, `X::method()` and `X::class`, with what becomes of it."""
    found = []
    for reference in (r for r in uses(revision, shape) if r.kind in ("new", "call", "name")):
        source = reference.file.source
        reached = [*destinations(reference.node, source)]
        passed_on = _in_callees(revision, reached, reference) if shape.is_a(names.MAILABLE) else {}
        if reference.kind == "call":
            # `X::dispatch()` does with X what `dispatch(new X)` does.
            name = source.called(reference.node)
            reached = [
                Destination(reference.node, reference.node),
                *(d for d in reached if d.argument is None or name not in BUILDERS),
            ]
        sinks = {what: destination.node for destination in reached if (what := sink(destination, source))}
        if reference.kind == "call" and source.called(reference.node) in BUILDERS:
            sinks["dispatch"] = reference.node
        if "dispatch" in sinks and re.search(
            _AT_ONCE, source.code(enclosing(reference.node, "expression_statement") or reference.node)
        ):
            sinks = {"now": reference.node}
        found.append(Site(reference, passed_on | sinks))
    return found


def _in_callees(revision: Revision, reached: list[Destination], reference: Reference) -> dict[Sink, Node]:
    """What the project's own methods do with an argument, as a mail service that queues what it is given."""
    found: dict[Sink, Node] = {}
    for call, argument in reached:
        for callee in revision.declared.callees(call, reference.context) if argument else ():
            bound = bound_arguments(call, reference.file.source, callee.parameters)
            uses = (
                callee.source.variables(f"${p.name}", callee.node) for p, given in bound if given == argument
            )
            onward = (d for variables in uses for use in variables for d in destinations(use, callee.source))
            found |= {what: d.node for d in onward if (what := sink(d, callee.source))}
    return found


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


def bound_arguments(
    call: Node, source: Source, parameters: list[Parameter]
) -> Iterator[tuple[Parameter, Node]]:
    """Each argument of `new X(...)` or `X::dispatch(...)` with the parameter that receives it."""
    skipped = BUILDERS.get(source.called(call), 0) if call.type in CALLS else 0
    for position, argument in enumerate(parts(part(call, "arguments"))[skipped:]):
        label = argument.child_by_field_name("name")
        named = [parameter for parameter in parameters if label and parameter.name == source.text(label)]
        candidates = named if label else parameters[position:] or [p for p in parameters if p.variadic]
        if candidates and parts(argument):
            yield candidates[0], argument


def passed_to(revision: Revision, shape: Shape, parameter: Parameter) -> Values:
    """What the project passes for a constructor's parameter. With no call in sight, anything."""
    found: set[Value] = set()
    for reference in uses(revision, shape):
        if built_by(reference.node, reference.file):
            bound = bound_arguments(
                reference.node, reference.file.source, shape.methods["__construct"].parameters
            )
            for argument in (argument for receiver, argument in bound if receiver == parameter):
                found |= revision.documented.values(parts(argument)[-1], reference.context)
    return frozenset(found or [MIXED])


@remembered
def queued_closures(revision: Revision, source: Source) -> list[Node]:
    if not has_any(source.lowered, MAY_QUEUE_CLOSURE):
        return []
    closures = (
        node for word in ("function", "fn") for node in source.nodes_named(word) if node.type in CLOSURES
    )
    # Only the first call counts: the closure in `Bus::batch($ids->map(fn ...))` runs at once.
    first = ((closure, next(destinations(closure, source), None)) for closure in closures)
    return [closure for closure, destination in first if destination and _queues_closure(destination, source)]


def _queues_closure(destination: Destination, source: Source) -> bool:
    call = destination.node
    if destination.argument is None or call.type not in CALLS:
        return False
    name, chain = source.called(call), receiver_text(call, source)
    if name == "dispatch":
        later = [source.called(d.node) for d in destinations(call, source) if d.argument is None]
        return chain in ("dispatch", "bus dispatch") and "afterresponse" not in later
    return name == "queueable" or sink(destination, source) in ("queue", "chain", "batch", "callback")
