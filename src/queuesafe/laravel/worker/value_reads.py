"""The reads that one stored value gets to, also through locals, parameters, and the objects that keep it."""

from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.lifecycle import MAILS, kind
from queuesafe.laravel.framework.queue_calls import ALL_BUILDERS
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned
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
from queuesafe.php.model.syntax import METHOD_CALLS, descendants, field, only_result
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
            if method:
                outside = [read.access.node for read in reads if read.method == method]
                state = {**(known or {}), f"$this->{prop.name}": value}
                answers = dict(_answers(revision, shape, state, method, outside))
                found += reached_in(revision, method, outside, value, answers)
    return with_copies(revision, found, value)


def _answers(
    revision: Revision, shape: Shape, state: Mapping[str, Value], method: Method, reads: list[Node]
) -> Iterator[tuple[str, Value]]:
    """What an object in this state gives another class's method that asks it, as by `$event->hasUser()`."""
    source = method.source
    objects = {source.code(field(read, "object")) for read in reads}
    for call in descendants(method.node, *METHOD_CALLS):
        asked = source.code(field(call, "object")) in objects and shape.methods.get(source.called(call))
        if asked and (result := only_result(asked.node)):
            answer = revision.evaluator.value(result, Context(asked.source, asked.host, known=state))
            yield from [(source.code(call), answer)] if answer.exact else ()


def reached_in(
    revision: Revision,
    method: Method,
    mentions: list[Node],
    value: Value,
    known: Mapping[str, Value] | None = None,
) -> list[Read]:
    """The same for the mentions of any variable or property within one method."""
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
    origin = given.child_by_field_name("right")
    return reached_in(revision, method, later, value, {method.source.code(origin): value} if origin else None)


def receivers(revision: Revision, read: Read) -> list[tuple[Method, Parameter]]:
    """The parameters, of the project's methods, to which a read is passed."""
    call, given = call_taking(read.access.node), read.access.node.parent
    if not (call and given and read.method):
        return []
    found = Follower(revision.declared, builders=ALL_BUILDERS).receivers(call, given, read.context)
    return [(method, parameter) for method, parameter, _ in found or ()]


def copied_to(read: Read) -> Node | None:
    """The variable of `$copy = $this->value`."""
    around = read.access.node.parent or read.access.node
    is_copy = around.type == "assignment_expression" and field(around, "right") == read.access.node
    return field(around, "left") if is_copy and field(around, "left").type == "variable_name" else None


def passed_on(revision: Revision, read: Read, value: Value) -> list[Read]:
    """The reads that get a read's value from it: of a local, a parameter, or a property that keeps that."""
    copy = copied_to(read)
    found = reached_after(revision, read.method, copy, value) if read.method and copy else []
    for method, parameter in receivers(revision, read):
        if not parameter.variadic:
            variable = parameter_of(method, parameter, Context(method.source)).node
            found += reached_after(revision, method, variable, value)
            found += _once_kept(revision, method, parameter, value)
    return found


def _once_kept(revision: Revision, method: Method, parameter: Parameter, value: Value) -> Iterator[Read]:
    """In a job, a mail or the like that the worker builds. No method of a plain object has to run."""
    shape = revision.codebase.shape_of(method.host) if method.name == "__construct" else None
    if shape and kind(shape) not in ("object", "model"):
        for prop in (p for p in shape.app_properties if assigned(revision, shape, p).parameter == parameter):
            flow, _ = own_flow(revision, shape, prop, holds=value)
            own = [read for read in flow.reads.values() if not read.checked]
            yield from (*own, *in_views(revision, shape, prop, value, own))


def in_views(revision: Revision, shape: Shape, prop: Property, value: Value, own: list[Read]) -> list[Read]:
    """The reads that get the value in a mail's views."""
    if kind(shape) not in MAILS:
        return []
    from queuesafe.laravel.worker.view_data import reached_in_views

    return reached_in_views(revision, shape, prop, value, own)


def with_copies(revision: Revision, reads: list[Read], value: Value) -> list[Read]:
    waiting, seen = [(read, 0) for read in reads], {read.access.node for read in reads}
    for read, depth in waiting:
        passed = passed_on(revision, read, value) if depth < limits.HELPER_DEPTH else []
        onward = [(each, depth + 1) for each in passed]
        if called := _enum_method(revision, read, value):
            mentions = [*called.source.variables("$this", called.node)]
            onward += ((each, depth) for each in reached_in(revision, called, mentions, value))
        waiting += (each for each in onward if each[0].access.node not in seen)
        seen.update(each.access.node for each, _ in onward)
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
