"""Where a value goes within its file."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.locals import compacting, local, mentions_after, only_assignment
from queuesafe.php.model.source import Source, fold, short
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    FUNCTIONS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    contains,
    descendants,
    enclosing,
    field,
    operator,
    parts,
    unwrap,
    without_keys,
)

_CARRIERS = (
    *("parenthesized_expression", "variadic_unpacking", "clone_expression", "optional_type", "union_type"),
    *("match_conditional_expression", "match_default_expression", "match_block", "match_expression"),
)
_CONTAINERS = ("array_element_initializer", "array_creation_expression", "arrow_function")
# Calls whose result holds what they were given.
_WRAPPERS = (
    "collect",
    "map",
    "flatmap",
    "array_map",
    "array_merge",
    "array_filter",
    "array_values",
    "with",
    "merge",
    "concat",
)
# Calls that hand what they are given, or each item of it, to a closure.
_CALLING_BACK = ("tap", "with", "array_map", "array_filter", "array_walk")
_ADDERS = ("push", "add", "put", "prepend")
# What a collection gives that holds none of its items.
_SUMMARIES = (
    "count",
    "sum",
    "pluck",
    "implode",
    "join",
    "keys",
    "tojson",
    "isempty",
    "isnotempty",
    "contains",
    "has",
)
# These look at a value, or name a type, and keep nothing.
_ENDS = (
    *("expression_statement", "if_statement", "else_if_clause", "switch_statement", "unset_statement"),
    *("while_statement", "do_statement", "for_statement", "match_condition_list", "case_statement"),
    *("unary_op_expression", "conditional_expression", "class_constant_access_expression"),
    *("anonymous_function_use_clause", "by_ref", "type_list", "subscript_expression", *FUNCTIONS),
)
CONTAINER_CALLS = ("app", "resolve", "make", "makewith")
_CONTAINERS_OF_SERVICES = ("app", "application", "container", "laravel")
_PARAMETERS = ("simple_parameter", "variadic_parameter", "property_promotion_parameter")
# The nodes that a value goes on to, each with whether it is inside an array or a collection there.
_Onward = list[tuple[Node, bool]]


class Destination(NamedTuple):
    """A call, `new` or closure that a value reaches: as an argument, or else as receiver or capture.

    Whatever else may keep it or look inside takes it as an argument too, such as a `return`, a cast or an
    assignment to a property.
    """

    node: Node
    argument: Node | None = None
    # Whether it gets there inside an array or a collection.
    wrapped: bool = False


def destinations(
    start: Node, source: Source, is_fluent: Callable[[str], bool] = bool
) -> Iterator[Destination]:
    """Follows a value through arrays, local variables, its class's own methods, and calls that return it."""
    return (found for found in uses(start, source, is_fluent) if not is_fetch(found))


def uses(
    start: Node, source: Source, is_fluent: Callable[[str], bool] = bool, wrapped: bool = False
) -> Iterator[Destination]:
    """The same, and also each `->property` and `[key]` that is fetched from the value."""
    waiting, seen = [(start, wrapped)], {start}
    for node, is_wrapped in waiting:
        reached, onward = _step(node, is_wrapped, source, is_fluent) if node.parent else (None, [])
        if reached:
            yield reached
        closure = enclosing(node, *CLOSURES) if node.type == "variable_name" else None
        if closure and not contains(closure, start) and local(node, source).function != closure:
            yield Destination(closure, None, is_wrapped)
        waiting += (each for each in onward if each[0] not in seen)
        seen.update(successor for successor, _ in onward)


def is_fetch(destination: Destination) -> bool:
    return destination.argument is None and destination.node.type in (
        *PROPERTY_FETCHES,
        "subscript_expression",
    )


def is_carried_by(call: Node, source: Source) -> bool:
    """Whether a call only hands on what it is given, so that all its effect has been followed."""
    name = source.called(call) if call.type in CALLS else ""
    if items := added_to(call, source):
        return items.type == "variable_name" and not source.is_this(items)
    if call.type in METHOD_CALLS:
        return name in _WRAPPERS and name != "with"
    return name in (*_WRAPPERS, *_CALLING_BACK)


def added_to(call: Node, source: Source) -> Node | None:
    """The `$jobs` of `$jobs->push($job)` or of `array_push($jobs, $job)`."""
    name = source.called(call) if call.type in CALLS else ""
    if call.type in METHOD_CALLS:
        return field(call, "object") if name in _ADDERS else None
    return next(iter(arguments(call)), None) if name in ("array_push", "array_unshift") else None


def _step(
    node: Node, wrapped: bool, source: Source, is_fluent: Callable[[str], bool]
) -> tuple[Destination | None, _Onward]:
    """What the expression around a value does with it."""
    parent = node.parent or node
    if (kind := parent.type) in _CONTAINERS:
        return None, [(parent, True)]
    is_first = parts(parent)[:1] == [node]
    if _carries(parent, node):
        return None, [(parent, wrapped)]
    if call := call_taking(node):
        return Destination(call, parent, wrapped), _through_call(call, wrapped, source)
    if kind in METHOD_CALLS and is_first:
        name = source.called(parent)
        goes_on = name not in _SUMMARIES if wrapped else is_fluent(name)
        items = _callback_parameters(parent) if wrapped else []
        return Destination(parent, None, wrapped), [(parent, wrapped)] * goes_on + items
    if kind in (*PROPERTY_FETCHES, "subscript_expression") and is_first:
        return (None, [(parent, False)]) if wrapped else (Destination(parent), [])
    if kind.endswith("assignment_expression"):
        return (None, []) if is_first else _through_assignment(parent, node, wrapped, source)
    if kind == "foreach_statement" and wrapped and is_first:
        item = parts(parent)[1]
        return None, _mentions(parts(item)[-1] if item.type == "pair" else item, False, source)
    if kind in (*_PARAMETERS, "property_declaration"):
        as_variable = _mentions(field(parent, "name"), wrapped or kind == "variadic_parameter", source)
        is_property = kind.startswith("property")
        return None, as_variable + [
            (use, wrapped) for use in (_property_uses(parent, source) if is_property else ())
        ]
    if kind in ("return_statement", "yield_expression"):
        function = enclosing(parent, *FUNCTIONS)
        calls = _results(function, source) if function else ()
        is_wrapped = wrapped or kind == "yield_expression"
        return Destination(parent, node, wrapped), [(c, is_wrapped or c.type in CLOSURES) for c in calls]
    is_end = kind in _ENDS or (kind == "binary_expression" and operator(parent) != ".")
    return None if is_end else Destination(parent, node, wrapped), []


def _through_call(call: Node, wrapped: bool, source: Source) -> _Onward:
    name, is_method = source.called(call) if call.type in CALLS else "", call.type in METHOD_CALLS
    if items := added_to(call, source):
        return [(call, True), *_mentions(items, True, source)]
    onward = _callback_parameters(call) if name in _CALLING_BACK and not is_method else []
    if name == "tap" or (name in _WRAPPERS and not (name == "with" and is_method)):
        onward.append((call, wrapped or name not in ("tap", "with")))
    return onward


def _through_assignment(
    assignment: Node, value: Node, wrapped: bool, source: Source
) -> tuple[Destination | None, _Onward]:
    whole = without_keys(target := field(assignment, "left"))
    onward = [(assignment, wrapped), *_mentions(whole, wrapped or whole != target, source)]
    return None if whole.type == "variable_name" else Destination(assignment, value, wrapped), onward


def _callback_parameters(call: Node) -> _Onward:
    closures = (given for given in arguments(call) if given.type in CLOSURES)
    return [(field(first, "name"), False) for c in closures for first in parts(field(c, "parameters"))[:1]]


def _mentions(target: Node, wrapped: bool, source: Source) -> _Onward:
    """Of a variable that is given the value. `compact()` mentions it by its name."""
    if target.type != "variable_name":
        return []
    named = compacting(target, source)
    return [*((node, wrapped) for node in mentions_after(target, source)), *((call, True) for call in named)]


def _carries(parent: Node, node: Node) -> bool:
    """Whether an expression may come to the same as one of its parts."""
    if parent.type == "binary_expression":
        # `Report::class.'@handle'` still names the class.
        is_name = node.type in ("class_constant_access_expression", "string", "encapsed_string")
        return operator(parent) in ("??", "+") or (operator(parent) == "." and is_name)
    if parent.type == "conditional_expression":
        return field(parent, "condition") != node or not parent.child_by_field_name("body")
    return parent.type in _CARRIERS


def receiver_text(call: Node, source: Source) -> str:
    """The lower-case names along a call's chain, without arguments: `bus batch then` for a `->then()`.

    A local stands for what it was assigned, or for its parameter's type. `app('queue')` keeps its argument.
    """
    names, seen = [], set()
    while call not in seen and not is_from_container(call, source):
        seen.add(call)
        if call.type in METHOD_CALLS:
            names.append(source.called(call))
            call = unwrap(field(call, "object"))
        elif call.type == "variable_name":
            call = unwrap(only_assignment(call, source) or call)
    parameter = local(call, source).parameter if call.type == "variable_name" else None
    if is_from_container(call, source):
        names.append(source.code(call).lower())
    elif call.type == "scoped_call_expression":
        names += [source.called(call), short(fold(source.resolve(field(call, "scope"))))]
    elif call.type == "function_call_expression":
        names.append(source.called(call))
    elif parameter and (type_ := parameter.child_by_field_name("type")):
        names.append(short(fold(source.scope(type_).resolve(source.text(type_).lstrip("?")))))
    else:
        is_new = call.type == "object_creation_expression"
        names.append(f"new {source.word(parts(call)[0])}" if is_new else source.code(call).lower()[:60])
    return " ".join(reversed(names))


def is_from_container(call: Node, source: Source) -> bool:
    """As `app('queue')`, `App::make(Mailer::class)` and `$this->app->make(Schedule::class)` are."""
    name = source.called(call) if call.type in CALLS else ""
    if call.type == "function_call_expression":
        return name in CONTAINER_CALLS[:2]
    if name not in CONTAINER_CALLS[2:]:
        return False
    receiver = parts(call)[0]
    last = field(receiver, "scope") if source.called(receiver) == "getinstance" else receiver
    return (source.called(last) or short(source.word(last)).lstrip("$")) in _CONTAINERS_OF_SERVICES


def _results(function: Node, source: Source) -> Iterator[Node]:
    """Where a function's result appears: in a closure's place, or at a method's calls in this file."""
    if function.type in CLOSURES:
        yield function
    else:
        yield from filter(source.is_own_call, source.calls_to(source.text(field(function, "name"))))


def _property_uses(declaration: Node, source: Source) -> Iterator[Node]:
    name = source.text(next(descendants(declaration, "variable_name"), declaration))[1:]
    fetches = (node.parent for node in source.nodes_named(name, enclosing(declaration, "declaration_list")))
    return (fetch for fetch in fetches if fetch and source.own_property(fetch))
