"""What each place that builds an object gives to one of its properties."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import in_constructor, lifecycle
from queuesafe.laravel.framework.return_types import CONTAINER_CALLS
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, uses
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.php.body.access import classify
from queuesafe.php.body.constants import Context
from queuesafe.php.body.references import context_at
from queuesafe.php.model.declarations import Method, Parameter, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, PROPERTY_FETCHES, enclosing, field, part, parts


class Given(NamedTuple):
    # None where the expression cannot be seen.
    node: Node | None
    context: Context
    # The file and the method of the call. Empty for the class's own code.
    caller: tuple[str, ...] = ()


def given_to(revision: Revision, shape: Shape, prop: Property) -> Iterator[Given]:
    code, state = behaviour(revision, shape), assigned(revision, shape, prop)
    building = in_constructor(revision, shape)
    writes = code.writes(lifecycle(revision, shape).before, prop)
    for method, access in writes:
        context = Context(method.source, method.host)
        text = method.source.text(access.other) if access.other and access.kind == "assign" else None
        parameter = next((p for p in method.parameters if f"${p.name}" == text), None)
        if text is None or (parameter and _is_changed(method, parameter)):
            yield Given(None, context)
        elif method in building and state.parameter and (parameter or len(writes) == 1):
            yield from _by_builders(revision, shape, state.parameter)
        elif parameter and method not in building:
            yield from _by_setter(revision, shape, [method], parameter)
        else:
            yield Given(access.other, context)
    if prop.visibility == "public":
        yield from _by_assignment(revision, shape, prop)


def is_set_unseen(revision: Revision, shape: Shape, prop: Property) -> bool:
    """Whether it has a setter, in a class that no code in this repository builds."""
    code = behaviour(revision, shape)
    building = in_constructor(revision, shape)
    writers = (method for method, _ in code.writes(lifecycle(revision, shape).before, prop))
    return any(method.parameters and method not in building for method in writers) and not callers(
        revision, shape
    )


def _is_changed(method: Method, parameter: Parameter) -> bool:
    mentions = method.source.variables(f"${parameter.name}", method.body or method.node)
    return any(classify(node, method.source).kind in ("assign", "append", "update") for node in mentions)


def _by_builders(revision: Revision, shape: Shape, parameter: Parameter) -> Iterator[Given]:
    constructor, found = shape.methods["__construct"], uses(revision, shape)
    calls = [reference for reference in found if built_by(reference.node, reference.file)]
    for call in calls:
        yield _argument(call.node, call.context, constructor, parameter)
    for name in (reference for reference in found if reference.kind == "name"):
        around = enclosing(name.node, *CALLS)
        if around and name.file.source.called(around) in CONTAINER_CALLS:
            yield Given(None, name.context)
    if not calls:
        yield Given(None, Context(constructor.source, constructor.host))


def _by_setter(
    revision: Revision, shape: Shape, setters: list[Method], parameter: Parameter
) -> Iterator[Given]:
    """The parameter is that of the last setter, which hands it on to those before it."""
    code, setter = behaviour(revision, shape), setters[-1]
    for node, context in _members_named(revision, shape, setter.name):
        if node.type in METHOD_CALLS and context.source.raw(field(node, "object")) != b"$this":
            yield _argument(node, context, setter, parameter)
    for caller in (method for method in lifecycle(revision, shape).before if method not in setters):
        calls = (name.parent for name, callee in code.calls(caller).items() if callee == setter)
        for call in (call for call in calls if call and call.type in CALLS):
            given = _argument(call, Context(caller.source, caller.host), setter, parameter)
            text = given.node and caller.source.text(given.node)
            passed_on = next((p for p in caller.parameters if f"${p.name}" == text), None)
            yield from _by_setter(revision, shape, [*setters, caller], passed_on) if passed_on else [given]


def _by_assignment(revision: Revision, shape: Shape, prop: Property) -> Iterator[Given]:
    for node, context in _members_named(revision, shape, prop.name):
        if node.type in PROPERTY_FETCHES and may_be_instance(revision, field(node, "object"), context, shape):
            access = classify(node, context.source)
            if access.kind in ("assign", "fill", "append", "update"):
                yield Given(
                    access.other if access.kind == "assign" else None, context, _caller(node, context)
                )


def may_be_instance(revision: Revision, receiver: Node, context: Context, shape: Shape) -> bool:
    """For any expression but `$this`."""
    values = revision.declared.values(receiver, context) if context.source.raw(receiver) != b"$this" else ()
    return any(
        v.kind == "mixed" or v.class_name == "object" or shape.is_a(v.class_name or "") for v in values
    )


def _members_named(revision: Revision, shape: Shape, name: str) -> Iterator[tuple[Node, Context]]:
    """In the files that build the class."""
    built = (r.file for r in uses(revision, shape) if r.kind in ("new", "call"))
    for file in {file.source.path: file for file in built}.values():
        words = file.source.nodes_named(name)
        yield from ((word.parent, context_at(file, word)) for word in words if word.parent)


def _argument(call: Node, context: Context, method: Method, parameter: Parameter) -> Given:
    caller = _caller(call, context)
    if any(part(argument, "variadic_unpacking") for argument in parts(part(call, "arguments"))):
        return Given(None, context, caller)
    if argument := dict(bound_arguments(call, context.source, method.parameters)).get(parameter):
        return Given(None if parameter.variadic else parts(argument)[-1], context, caller)
    return Given(parameter.default, Context(method.source, method.host), caller)


def _caller(node: Node, context: Context) -> tuple[str, ...]:
    function = enclosing(node, "method_declaration", "function_definition")
    return context.source.path, context.source.text(field(function, "name")) if function else ""


def callers(revision: Revision, shape: Shape) -> set[tuple[str, ...]]:
    return {_caller(r.node, r.context) for r in uses(revision, shape) if built_by(r.node, r.file)}
