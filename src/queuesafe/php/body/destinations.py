"""Where a value goes within its file."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.model.source import Source, fold, short
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    FUNCTIONS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    contains,
    descendants,
    enclosing,
    field,
    operator,
    parts,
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


class Destination(NamedTuple):
    """A call, `new` or closure that a value reaches: as an argument, or else as receiver or capture.

    A `return`, or an assignment to a property, takes it as an argument too: it leaves the file that way.
    """

    node: Node
    argument: Node | None = None
    # Whether it gets there inside an array or a collection.
    wrapped: bool = False


def destinations(
    start: Node, source: Source, is_fluent: Callable[[str], bool] = bool
) -> Iterator[Destination]:
    """Follows a value through arrays, local variables, its class's own methods, and calls that return it."""
    waiting, seen = [(start, False)], {start}
    for node, wrapped in waiting:
        parent = node.parent
        if parent is None:
            continue
        following: list[Node | None] = []
        wraps = wrapped
        if parent.type in _CONTAINERS:
            following, wraps = [parent], True
        elif _carries(parent, node, start):
            following = [parent]
        elif parent.type == "argument" and parent.parent and (call := parent.parent.parent):
            yield Destination(call, parent, wrapped)
            name = source.called(call) if call.type in CALLS else ""
            if name == "tap" or (name in _WRAPPERS and (name != "with" or call.type not in METHOD_CALLS)):
                following, wraps = [call], wrapped or name not in ("tap", "with")
            elif call.type in METHOD_CALLS and name in _ADDERS:
                following, wraps = [call, *_uses(field(call, "object"), source)], True
        elif parent.type in METHOD_CALLS and field(parent, "object") == node:
            yield Destination(parent, None, wrapped)
            name = source.called(parent)
            following = [parent] if (name not in _SUMMARIES if wrapped else is_fluent(name)) else []
        elif parent.type in ("assignment_expression", "augmented_assignment_expression"):
            target = field(parent, "left")
            if target != node:
                following, wraps = (
                    [parent, *_uses(target, source)],
                    wrapped or target.type == "subscript_expression",
                )
                if len(following) == 1 and target.type != "variable_name":
                    yield Destination(parent, node, wrapped)
        elif parent.type == "foreach_statement" and wrapped and parts(parent)[0] == node:
            item = parts(parent)[1]
            following, wraps = [*_uses(parts(item)[-1] if item.type == "pair" else item, source)], False
        elif parent.type in ("simple_parameter", "variadic_parameter") and field(parent, "type") == node:
            following, wraps = [*_uses(field(parent, "name"), source)], parent.type == "variadic_parameter"
        elif parent.type in ("property_promotion_parameter", "property_declaration"):
            following = [*_property_uses(parent, source)] if field(parent, "type") == node else []
        elif parent.type in ("return_statement", "yield_expression"):
            yield Destination(parent, node, wrapped)
            if function := enclosing(parent, *FUNCTIONS):
                following, wraps = [*_results(function, source)], wrapped or function.type in CLOSURES
        if (
            node.type == "variable_name"
            and (closure := enclosing(node, *CLOSURES))
            and not contains(closure, start)
        ):
            yield Destination(closure, None, wrapped)
        fresh = [successor for successor in following if successor and successor not in seen]
        seen.update(fresh)
        waiting += [(successor, wraps) for successor in fresh]


def _carries(parent: Node, node: Node, start: Node) -> bool:
    """Whether an expression may come to the same as one of its parts."""
    if parent.type == "binary_expression":
        return operator(parent) in ("??", "+") or (operator(parent) == "." and node == start)
    if parent.type == "conditional_expression":
        return field(parent, "condition") != node or not parent.child_by_field_name("body")
    return parent.type in _CARRIERS


def receiver_text(call: Node, source: Source) -> str:
    """The lower-case names along a call's chain, without arguments: `bus batch then` for a `->then()`."""
    names = []
    while call.type in (*METHOD_CALLS, "parenthesized_expression"):
        names.append(source.called(call))
        call = parts(call)[0]
    if call.type == "scoped_call_expression":
        scope = field(call, "scope")
        names += [source.called(call), short(fold(source.resolve(scope)))]
    elif call.type == "function_call_expression":
        # `app('queue')` is named by its argument.
        names.append(
            source.word(call)[:60] if source.called(call) in ("app", "resolve") else source.called(call)
        )
    else:
        names.append(source.word(call)[:60])
    return " ".join(reversed(names))


def _results(function: Node, source: Source) -> Iterator[Node | None]:
    """Where a function's result appears: in a closure's place, or at a method's calls in this file."""
    if function.type in CLOSURES:
        yield function
    else:
        names = source.names_before(source.text(field(function, "name")), b"(")
        calls = (name.parent for name in names if name.parent and name.parent.type in CALLS)
        yield from (call for call in calls if source.word(call.named_child(0)) in ("$this", "self", "static"))


def _property_uses(declaration: Node, source: Source) -> Iterator[Node | None]:
    name = source.text(next(descendants(declaration, "variable_name"), declaration))[1:]
    fetches = (node.parent for node in source.nodes_named(name, enclosing(declaration, "declaration_list")))
    return (
        f for f in fetches if f and f.type in PROPERTY_FETCHES and source.raw(field(f, "object")) == b"$this"
    )


def _uses(target: Node, source: Source) -> Iterator[Node]:
    variable = parts(target)[0] if target.type == "subscript_expression" else target
    if variable.type == "variable_name":
        function = enclosing(variable, *FUNCTIONS) or source.root
        yield from (use for use in source.variables(source.text(variable), function) if use != variable)
