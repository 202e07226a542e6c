"""Where a queue's name or a delay may take its value from, also through properties and arguments."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.outside_writes import outside_writes
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.given_values import argument_for, by_builders
from queuesafe.php.body.access import classify
from queuesafe.php.body.alternatives import Alternative, nearby_alternatives, written
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.control import deciding_tests
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.references import calls_of, context_at
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CALLS,
    arguments,
    descendants,
)


def alternatives(
    revision: Revision, node: Node, context: Context, only_sure: bool = False
) -> list[Alternative]:
    """`only_sure` leaves out those that may never get there, as from a call of some method of that name."""
    if only_sure and _is_tested_first(node, context.source):
        return []
    if name := context.source.own_property(node):
        return [*_of_property(revision, name, context)]
    if node.type in CALLS and receiver_text(node, context.source) == "arr random":
        return [(array, context) for array in arguments(node)[:1]]
    passed = partial(_of_parameter, revision, context, only_sure)
    return nearby_alternatives(revision.declared, node, context, passed)


def _is_tested_first(node: Node, source: Source) -> bool:
    """For more than being set, as by `in_array($queue, [...])`."""
    alike = (each for test, _ in deciding_tests(node, source) for each in descendants(test, node.type))
    same = (each for each in alike if source.code(each) == source.code(node))
    return any(classify(each, source).kind not in ("test", "guarded") for each in same)


def _of_parameter(
    revision: Revision, context: Context, only_sure: bool, declaration: Node
) -> Iterator[Alternative]:
    at, default = declaration.start_byte, declaration.child_by_field_name("default_value")
    methods = context.host.methods.values() if context.host else ()
    declared = (
        (method, each) for method in methods for each in method.parameters if each.node.start_byte == at
    )
    given = [each for pair in declared for each in _passed(revision, *pair, context, only_sure)]
    if any(argument for argument, _ in given):
        yield from given
    else:  # A default of null only hands the choice to the callers.
        yield from ((each, context) for each in (None, default) if not each or each.type != "null")


def _passed(
    revision: Revision, method: Method, parameter: Parameter, context: Context, only_sure: bool
) -> Iterator[Alternative]:
    if method.name.lower() != "__construct":
        for call, file in calls_of(revision.declared, method.node, method.source):
            inside = context_at(file, call)
            is_counted = not only_sure or revision.declared.callees(call, inside)
            yield argument_for(call, inside, method, parameter)[:2] if is_counted else (None, inside)
    elif shape := _shape_of_this(revision, context):
        if shape.methods["__construct"].declaration == method.declaration:
            yield from (given[:2] for given in by_builders(revision, shape, parameter))
        code = behaviour(revision, shape)
        for caller in code.methods:
            for name, callee in code.calls(caller).items():
                if callee.declaration == method.declaration and name.parent:
                    yield argument_for(name.parent, context_of(caller, shape.declared), method, parameter)[:2]


def _of_property(revision: Revision, name: str, context: Context) -> Iterator[Alternative]:
    shape = _shape_of_this(revision, context)
    prop = shape and shape.property_named(name)
    if not shape or not prop or prop.source.is_stub:
        return
    code = behaviour(revision, shape)
    if prop.default and not assigned(revision, shape, prop).always:
        yield prop.default, context_of(prop, shape.declared)
    for method, write in code.writes(code.touching(prop), prop):
        yield written(write), context_of(method, shape.declared)
    yield from ((written(write), inside) for write, inside in outside_writes(revision, shape, prop))


def _shape_of_this(revision: Revision, context: Context) -> Shape | None:
    owner = context.runtime or context.host
    return revision.codebase.shape_of(owner) if owner else None
