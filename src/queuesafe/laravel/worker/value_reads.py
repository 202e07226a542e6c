"""The reads that one stored value gets to, also through locals, parameters, and the objects that keep it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.lifecycle import MAILS, kind, on_worker
from queuesafe.laravel.framework.queue_calls import SURE_BUILDERS
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.laravel.worker.reads import own_flow
from queuesafe.php.body.access import WRITES, Access, classify
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.flow import Flow, Read
from queuesafe.php.body.following import Follower, parameter_of
from queuesafe.php.body.locals import local
from queuesafe.php.model.declarations import Method, Parameter, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import METHOD_CALLS, descendants, field, only_result
from queuesafe.php.model.values import MIXED, NULL, Value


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
        state = {**(known or {}), f"$this->{prop.name}": value}
        outside = [read for read in reads if read.method and read.method not in own]
        for host in revision.codebase.shapes_of(dict.fromkeys(r.method.host for r in outside if r.method)):
            found += _reached_outside(
                revision, host, outside, value, partial(_answers, revision, shape, state)
            )
    return with_copies(revision, found, value)


def _reached_outside(
    revision: Revision,
    host: Shape,
    reads: list[Read],
    value: Value,
    answers: Callable[[Method, list[Access]], Iterator[tuple[str, Value]]],
) -> list[Read]:
    """In one other class, where a test in a method also stands before the helpers that it calls."""
    code, accesses = behaviour(revision, host), dict[Method, list[Access]]()
    for read in reads:
        if read.method and read.method.host == host.declared:
            accesses.setdefault(read.method, []).append(classify(read.access.node, read.source))
    known = dict(answer for method, found in accesses.items() for answer in answers(method, found))
    around = code.with_callers(accesses)
    flow = Flow(revision.evaluator, around, code.calls, known, holds=value)
    helpers = {
        callee for m in around for callee in code.calls(m).values() if callee != m and not callee.public
    }
    for method in (method for method in around if method not in helpers):
        flow.run(method)
    return [read for read in flow.reads.values() if not read.checked]


def _answers(
    revision: Revision, shape: Shape, state: Mapping[str, Value], method: Method, reads: list[Access]
) -> Iterator[tuple[str, Value]]:
    """What an object in this state gives another class's method that asks it, as by `$event->hasUser()`."""
    source = method.source
    objects = {source.code(field(read.node, "object")) for read in reads}
    for call in descendants(method.node, *METHOD_CALLS):
        asked = source.code(field(call, "object")) in objects and shape.methods.get(source.called(call))
        if asked and (result := only_result(asked.node)):
            answer = revision.evaluator.value(result, Context(asked.source, asked.host, known=state))
            yield from [(source.code(call), answer)] if answer.exact else ()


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
    found = Follower(revision.declared, builders=SURE_BUILDERS).receivers(call, given, read.context)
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
            inside = reached_after(revision, method, variable, value)
            found += (*inside, *_once_kept(revision, method, parameter, inside, value))
    return found


def _once_kept(
    revision: Revision, method: Method, parameter: Parameter, inside: list[Read], value: Value
) -> Iterator[Read]:
    """In a job, a mail or the like that the worker builds. No method of a plain object has to run."""
    shape = revision.codebase.shape_of(method.host) if method.name == "__construct" else None
    if not shape or kind(shape) in ("object", "model"):
        return
    code, given = behaviour(revision, shape), {read.access.node for read in inside}
    for prop in shape.app_properties:
        accesses = [
            access for found in code.around(prop, code.getter_calls(prop)).values() for access in found
        ]
        writes = [access.other for access in accesses if access.kind in WRITES]
        # A class that tests for null anywhere, as in via(), may keep its other methods from it.
        is_welcome = value == NULL and any(access.kind in ("test", "guarded") for access in accesses)
        if len(writes) == 1 and (writes[0] in given or prop.declaration == parameter.node) and not is_welcome:
            flow, _ = own_flow(revision, shape, prop, holds=value)
            own = [r for r in flow.reads.values() if not r.checked and r.method in on_worker(revision, shape)]
            yield from (read._replace(where=f"{shape.declared.short}::{read.where}") for read in own)
            yield from in_views(revision, shape, prop, value, own)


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
