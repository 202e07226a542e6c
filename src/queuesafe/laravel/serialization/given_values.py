"""What each place that builds an object gives to one of its properties."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.lifecycle import in_constructor, lifecycle
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, uses
from queuesafe.laravel.reachability.outside_writes import outside_calls, outside_writes
from queuesafe.laravel.reachability.property_values import assigned, default_of
from queuesafe.php.body.access import Access
from queuesafe.php.body.calls import expression_for, parameter_named
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.destinations import CONTAINER_CALLS, destinations
from queuesafe.php.body.locals import is_passed_value
from queuesafe.php.model.declarations import Method, Parameter, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import (
    CALLS,
    enclosing,
    field,
    operator,
    parts,
    returned,
)
from queuesafe.php.model.values import MIXED, NULL, Value, Values, array_of

_BUILDING = ("object_creation_expression", "scoped_call_expression")


class Given(NamedTuple):
    # None where the expression cannot be seen.
    node: Node | None
    context: Context
    # The file and the method of the call. Empty for the class's own code.
    caller: tuple[str, ...] = ()


def given_to(revision: Revision, shape: Shape, prop: Property) -> list[Given]:
    """A job that hands the property on to its next run adds no value of its own."""
    found = [*_all_given(revision, shape, prop)]
    return [given for given in found if not _is_itself(given, shape, prop)] or found


def is_handed_on(revision: Revision, shape: Shape, prop: Property) -> bool:
    """As by `self::dispatch($this->options)`, so that an old value outlives the job that it came with."""
    return any(_is_itself(given, shape, prop) for given in _all_given(revision, shape, prop))


def _is_itself(given: Given, shape: Shape, prop: Property) -> bool:
    node, context, _ = given
    return bool(node and context.host in shape.lineage and context.source.own_property(node) == prop.name)


def _all_given(revision: Revision, shape: Shape, prop: Property) -> Iterator[Given]:
    code, state = behaviour(revision, shape), assigned(revision, shape, prop)
    building = in_constructor(revision, shape)
    writes = code.writes(lifecycle(revision, shape).before, prop)
    for method, access in writes:
        context = context_of(method)
        given = _assigned_by(access)
        parameter = _parameter_in(given, method)
        if given is None:
            yield Given(None, context)
        elif method in building and state.parameter and (parameter or len(writes) == 1):
            yield from by_builders(revision, shape, state.parameter)
        elif parameter and method not in building:
            yield from _by_setter(revision, shape, [method], parameter)
        else:
            yield Given(given, context)
    for access, context in outside_writes(revision, shape, prop):
        yield Given(access.other if access.kind == "assign" else None, context, _caller(access.node, context))


def given_values(revision: Revision, shape: Shape, prop: Property) -> Values:
    """All that those expressions may come to. In a package, other projects may give anything."""
    if in_package(revision, shape.declared.source.path) or is_set_unseen(revision, shape, prop):
        return frozenset([MIXED])
    return _values(revision, given_to(revision, shape, prop))


def passed_to(revision: Revision, shape: Shape, parameter: Parameter) -> Values:
    """What the project passes for a constructor's parameter. With no call in this repository, anything."""
    return _values(revision, by_builders(revision, shape, parameter))


def _values(revision: Revision, given: Iterable[Given]) -> Values:
    found = (revision.documented.values(node, context) if node else [MIXED] for node, context, _ in given)
    return frozenset(value for values in found for value in values)


def _assigned_by(write: Access) -> Node | None:
    """The expression that a property takes its type from. Whatever `.=` is given, it leaves a string."""
    if write.kind == "update" and operator(write.node.parent or write.node) in (".=", "+=", "-="):
        return write.node.parent
    return write.other if write.kind == "assign" else None


def _parameter_in(given: Node | None, method: Method) -> Parameter | None:
    """The parameter whose argument an expression is, unchanged."""
    parameter = given and parameter_named(given, method)
    return parameter if given and parameter and is_passed_value(given, method.source) else None


def is_set_unseen(revision: Revision, shape: Shape, prop: Property) -> bool:
    """Whether it has a setter, in a class that no code in this repository builds."""
    code = behaviour(revision, shape)
    building = in_constructor(revision, shape)
    writers = (method for method, _ in code.writes(lifecycle(revision, shape).before, prop))
    return any(method.parameters and method not in building for method in writers) and not callers(
        revision, shape
    )


def by_builders(revision: Revision, shape: Shape, parameter: Parameter) -> Iterator[Given]:
    constructor, found = shape.methods["__construct"], uses(revision, shape)
    calls = [reference for reference in found if built_by(reference.node, reference.file)]
    for call in calls:
        yield argument_for(call.node, call.context, constructor, parameter)
    for name in (reference for reference in found if reference.kind == "name"):
        around = enclosing(name.node, *CALLS)
        is_built_by_name = any(
            to.node.type in _BUILDING
            for to in destinations(name.node, name.file.source)
            if to.argument and to.argument.type == "variable_name"
        )
        if is_built_by_name or (around and name.file.source.called(around) in CONTAINER_CALLS):
            yield Given(None, name.context)
    if not calls:
        yield Given(None, context_of(constructor))


def _by_setter(
    revision: Revision, shape: Shape, setters: list[Method], parameter: Parameter
) -> Iterator[Given]:
    """The parameter is that of the last setter, which hands it on to those before it."""
    code, setter = behaviour(revision, shape), setters[-1]
    for node, context in outside_calls(revision, shape, setter.name):
        yield argument_for(node, context, setter, parameter)
    for caller in (method for method in lifecycle(revision, shape).before if method not in setters):
        calls = (name.parent for name, callee in code.calls(caller).items() if callee == setter)
        for call in (call for call in calls if call and call.type in CALLS):
            given = argument_for(call, context_of(caller), setter, parameter)
            passed_on = _parameter_in(given.node, caller) if given.context.source == caller.source else None
            yield from _by_setter(revision, shape, [*setters, caller], passed_on) if passed_on else [given]


def argument_for(call: Node, context: Context, method: Method, parameter: Parameter) -> Given:
    bound = bound_arguments(call, context.source, method.parameters)
    return Given(*expression_for(parameter, context_of(method), bound, call, context), _caller(call, context))


def _caller(node: Node, context: Context) -> tuple[str, ...]:
    function = enclosing(node, "method_declaration", "function_definition")
    return context.source.path, context.source.text(field(function, "name")) if function else ""


def callers(revision: Revision, shape: Shape) -> set[tuple[str, ...]]:
    return {_caller(r.node, r.context) for r in uses(revision, shape) if built_by(r.node, r.file)}


def stored_arrays(revision: Revision, shape: Shape, prop: Property) -> list[Value]:
    """One for each place that gives the property an array. MIXED stands for those that come from outside."""
    given = given_to(revision, shape, prop)
    found = [array for node, context, _ in given for array in _arrays(revision, node, context)]
    if not assigned(revision, shape, prop).always and (default := default_of(revision, prop)):
        found += [default if found else MIXED]
    found += _appended(revision, shape, prop)
    arrays = (value if value.kind == "array" or value.entries else MIXED for value in found if value != NULL)
    return list(dict.fromkeys(arrays)) or [MIXED]


def _appended(revision: Revision, shape: Shape, prop: Property) -> Iterator[Value]:
    """As by `$this->data['by'] = $user->id`, beside whatever else the array holds."""
    for method, access in behaviour(revision, shape).writes(in_constructor(revision, shape), prop):
        index = parts(access.node.parent)[1:] if access.kind == "append" else []
        keys = (revision.evaluator.value(key, context_of(method)) for key in index)
        yield from (array_of([(key, MIXED)], is_open=True) for key in keys if key.exact)


def _arrays(revision: Revision, node: Node | None, context: Context, depth: int = 0) -> Iterator[Value]:
    value = _with_all_keys(revision.evaluator.value(node, context)) if node else MIXED
    is_open = node and value == MIXED and node.type in CALLS and depth < limits.HELPER_DEPTH
    callees = revision.declared.callees(node, context) if node and is_open else []
    own = (method for method in callees if revision.codebase.owns(method.owner))
    results = [
        (result, context_of(method, context.runtime)) for method in own for result in returned(method.node)
    ]
    yield from (array for result in results for array in _arrays(revision, *result, depth + 1))
    yield from () if results else [value]


def _with_all_keys(value: Value) -> Value:
    """An array with every key that it is seen to have, whose items are `mixed` unless they are constant."""
    if value.entries and not value.entries.is_open:
        return Value("array", tuple((key, _with_all_keys(item)) for key, item in value.entries.items))
    if value.entries and value.entries.items:
        return array_of(((key, MIXED) for key, _ in value.entries.items), is_open=True)
    return value if value.exact else MIXED
