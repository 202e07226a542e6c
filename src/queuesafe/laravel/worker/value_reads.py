"""The reads that one stored value gets to, also through local variables and parameters."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.call_sites import bound_arguments
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.laravel.worker.reads import own_flow
from queuesafe.php.body.access import classify
from queuesafe.php.body.constants import Context
from queuesafe.php.body.flow import Flow, Read
from queuesafe.php.model.declarations import Method, Parameter, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, PROPERTY_FETCHES, field, operator, parts
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import NULL, Value

_STEPS = 3


def reached_by(
    revision: Revision, shape: Shape, prop: Property, value: Value, reads: Sequence[Read] | None = None
) -> list[Read]:
    """Those of the reads, by default the class's own, at which the property surely still holds the value."""
    hook = shape.methods.get("__unserialize") or shape.methods.get("__wakeup")
    own = behaviour(revision, shape).methods
    flow, _ = own_flow(revision, shape, prop, hook if hook in own else None, holds=value)
    found = [read for read in flow.reads.values() if not read.checked]
    if reads is not None:
        nodes = {read.access.node for read in reads}
        found = [read for read in found if read.access.node in nodes]
        for method in dict.fromkeys(read.method for read in reads if read.method not in own):
            outside = [read.access.node for read in reads if read.method == method]
            found += reached_in(revision, method, outside, value, 0) if method else []
    return _with_copies(revision, found, value, _STEPS)


def reached_in(
    revision: Revision, method: Method, mentions: list[Node], value: Value, steps: int = _STEPS
) -> list[Read]:
    """The same for any variable or property within one method."""
    accesses = [classify(node, method.source) for node in mentions]
    flow = Flow(revision.constants, {method: accesses}, lambda _: {}, holds=value)
    flow.run(method)
    return _with_copies(revision, [read for read in flow.reads.values() if not read.checked], value, steps)


def _with_copies(revision: Revision, reads: list[Read], value: Value, steps: int) -> list[Read]:
    copies = (copy for read in reads for copy in _copies(revision, read)) if steps else ()
    return reads + [
        read for method, uses in copies for read in reached_in(revision, method, uses, value, steps - 1)
    ]


def _copies(revision: Revision, read: Read) -> Iterator[tuple[Method, list[Node]]]:
    node, around = read.access.node, read.access.node.parent
    if read.method and around and around.type == "assignment_expression" and field(around, "right") == node:
        variable = field(around, "left")
        uses = read.source.variables(read.source.text(variable), read.method.node)
        yield read.method, [use for use in uses if use.start_byte > node.start_byte]
    for callee, parameter in _receivers(revision, read):
        if callee.body and not parameter.variadic:
            yield callee, list(callee.source.variables(f"${parameter.name}", callee.body))


def _receivers(revision: Revision, read: Read) -> Iterator[tuple[Method, Parameter]]:
    """The parameter, of a method in this repository, to which a read is passed."""
    argument = read.access.node.parent
    call = argument.parent.parent if argument and argument.type == "argument" and argument.parent else None
    if call and call.type in CALLS and read.method:
        for callee in revision.declared.callees(call, Context(read.source, read.method.host))[:1]:
            bound = bound_arguments(call, read.source, callee.parameters) if not callee.source.is_stub else ()
            yield from ((callee, parameter) for parameter, given in bound if given == argument)


def failure(revision: Revision, read: Read, value: Value) -> str | None:
    """What is thrown where a read gets a value that it is not made for."""
    node, source = read.access.node, read.source
    around, given = node.parent or node, value.class_name or value.kind
    is_subject = read.access.kind in ("use", "test") and parts(around)[0] == node
    if not value.class_name and is_subject and not (value == NULL and read.access.kind == "test"):
        if around.type in PROPERTY_FETCHES:
            return f'Attempt to read property "{source.text(field(around, "name"))}" on {given}'
        if around.type in METHOD_CALLS:
            return f"Call to a member function {source.text(field(around, 'name'))}() on {given}"
        if around.type == "foreach_statement" and value.kind != "array":
            return f"foreach() argument must be of type array|object, {given} given"
    if around.type == "encapsed_string" or operator(around) == ".":
        shape = revision.codebase.shape(given) if value.class_name else None
        if value.kind == "array" or (shape and shape.declared.kind == "enum"):
            return f"it cannot convert {given} to a string"
    call = around.parent.parent if around.type == "argument" and around.parent else None
    if value == NULL and call and source.called(call) == "findorfail":
        return "ModelNotFoundException"
    for callee, parameter in _receivers(revision, read):
        is_nullable = value == NULL and parameter.default and parameter.default.type == "null"
        if (
            parameter.type
            and not is_nullable
            and fit(value, parameter.type, revision, coerces=True) == "refused"
        ):
            return (
                f"{callee.name}(): ${parameter.name} must be of type {spell(parameter.type)}, {given} given"
            )
    return None
