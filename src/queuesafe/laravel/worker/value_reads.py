"""The reads that one stored value gets to, also through local variables, parameters and an enum's methods."""

from collections.abc import Mapping, Sequence

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.laravel.worker.reads import own_flow
from queuesafe.php.body.access import classify
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.flow import Flow, Read
from queuesafe.php.body.following import Follower, parameter_of
from queuesafe.php.body.locals import local
from queuesafe.php.model.declarations import Method, Parameter, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import METHOD_CALLS, field
from queuesafe.php.model.values import MIXED, Value


def reached_by(
    revision: Revision,
    shape: Shape,
    prop: Property,
    value: Value,
    reads: Sequence[Read] | None = None,
    known: Mapping[str, Value] | None = None,
) -> list[Read]:
    """Those of the reads, by default the class's own, at which the property surely still holds the value."""
    own = behaviour(revision, shape).methods
    flow, _ = own_flow(revision, shape, prop, restore_hook(shape), known, holds=value)
    found = [read for read in flow.reads.values() if not read.checked]
    if reads is not None:
        nodes = {read.access.node for read in reads}
        found = [read for read in found if read.access.node in nodes]
        for method in dict.fromkeys(read.method for read in reads if read.method not in own):
            outside = [read.access.node for read in reads if read.method == method]
            found += reached_in(revision, method, outside, value) if method else []
    return with_copies(revision, found, value)


def reached_in(
    revision: Revision, method: Method, mentions: list[Node], value: Value, origin: Node | None = None
) -> list[Read]:
    """The same for the mentions of any variable or property within one method. The `origin` has it too."""
    known = {method.source.code(origin): value} if origin else None
    accesses = [classify(node, method.source) for node in mentions]
    flow = Flow(revision.evaluator, {method: accesses}, lambda _: {}, known, holds=value)
    flow.run(method)
    return [read for read in flow.reads.values() if not read.checked]


def reached_after(revision: Revision, method: Method, variable: Node, value: Value) -> list[Read]:
    """The same for a variable, from the place where it is given the value."""
    # In `$a = $a['b']`, the second `$a` does not have it yet.
    around = variable.parent or variable
    given = around if around.type == "assignment_expression" else variable
    later = [node for node in local(variable, method.source).mentions if node.start_byte >= given.end_byte]
    return reached_in(revision, method, later, value, given.child_by_field_name("right"))


def receivers(revision: Revision, read: Read) -> list[tuple[Method, Parameter]]:
    """The parameters, of the project's methods, to which a read is passed."""
    call, given = call_taking(read.access.node), read.access.node.parent
    if not (call and given and read.method):
        return []
    found = Follower(revision.declared).receivers(call, given, read.context)
    return [(method, parameter) for method, parameter, _ in found or ()]


def copied_to(read: Read) -> Node | None:
    """The variable of `$copy = $this->value`."""
    around = read.access.node.parent or read.access.node
    is_copy = around.type == "assignment_expression" and field(around, "right") == read.access.node
    return field(around, "left") if is_copy and field(around, "left").type == "variable_name" else None


def copies(revision: Revision, read: Read) -> list[tuple[Method, Node]]:
    """The parameters and the local that a read's value is given to, each with its method."""
    found = [
        (method, parameter_of(method, p, Context(method.source)).node)
        for method, p in receivers(revision, read)
        if not p.variadic
    ]
    return found + ([(read.method, copy)] if read.method and (copy := copied_to(read)) else [])


def with_copies(revision: Revision, reads: list[Read], value: Value) -> list[Read]:
    waiting, seen = [(read, 0) for read in reads], set[Node]()
    for read, depth in waiting:
        for method, variable in copies(revision, read) if depth < limits.HELPER_DEPTH else ():
            if variable not in seen:
                seen.add(variable)
                waiting += ((found, depth + 1) for found in reached_after(revision, method, variable, value))
        if (called := _enum_method(revision, read, value)) and called.node not in seen:
            seen.add(called.node)
            mentions = [*called.source.variables("$this", called.node)]
            waiting += ((found, depth) for found in reached_in(revision, called, mentions, value))
    return [read for read, _ in waiting]


def _enum_method(revision: Revision, read: Read, value: Value) -> Method | None:
    """That of `$this->format->label()`, which gets the case as `$this`."""
    node, call = read.access.node, read.access.node.parent
    if not call or call.type not in METHOD_CALLS or field(call, "object") != node:
        return None
    values = revision.declared.values(node, read.context) if value == MIXED else [value]
    shapes = (revision.codebase.shape(each.class_name) for each in values if each.class_name)
    enum = next((shape for shape in shapes if shape and shape.declared.kind == "enum"), None)
    return enum.methods.get(read.source.called(call)) if enum else None
