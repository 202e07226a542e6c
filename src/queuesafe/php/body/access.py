"""What one mention of a property does with it."""

from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.php.body.calls import call_taking
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    EQUALITY,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    contains,
    field,
    operator,
    part,
    parts,
    unwrap,
)

# assign   `=`, which discards the old value
# fill     `??=`
# append   `[] =` or `['key'] =`, which also starts an array that was not set
# update   `+=`, `++` and their like
# guarded  inside `isset()` or `empty()`, or left of `??`: works even when the property is not set
# test     for truth or for null, or through `?->`: works on null, but not when unset
# use      as an object or in a `foreach`: fails on null too
# read     any other
AccessKind = Literal["assign", "fill", "append", "update", "guarded", "test", "use", "read"]
WRITES = ("assign", "fill", "append", "update")

# By operator, and by whether the property itself is the target and not an element of it.
_ASSIGNMENTS: dict[tuple[str, bool], AccessKind] = {
    ("", True): "assign",
    ("??=", True): "fill",
    ("", False): "append",
    ("??=", False): "append",
}
# Laravel's calls that run a closure, or throw, by the truth of their first argument: on which, they do.
CONDITIONAL_CALLS = {"when": True, "mergewhen": True, "unless": False, "mergeunless": False}
CONDITIONAL_CALLS |= {"throw_if": True, "abort_if": True, "throw_unless": False, "abort_unless": False}
_BY_REFERENCE = (
    *("array_push", "array_unshift", "array_pop", "array_shift", "array_splice", "array_walk", "settype"),
    *("sort", "rsort", "usort", "ksort", "asort", "shuffle"),
    *("data_set", "data_fill", "data_forget", "set", "forget", "pull"),
)
_FILL_A_LATER_ARGUMENT = ("preg_match", "preg_match_all", "parse_str", "exec")
_BINDING = ("list_literal", "catch_clause", "static_variable_declaration", "global_declaration")
_CONDITIONALS = ("if_statement", "else_if_clause", "while_statement", "conditional_expression")


class Access(NamedTuple):
    kind: AccessKind
    node: Node
    # What is assigned, or what stands in for a missing value.
    other: Node | None = None
    # Whether it cannot tell null from any other false value.
    truth_only: bool = False


def classify(fetch: Node, source: Source) -> Access:
    node, parent = _outermost(fetch, "parenthesized_expression")
    chain, chain_parent = _outermost(
        fetch, "parenthesized_expression", "subscript_expression", *PROPERTY_FETCHES
    )
    if fallback := _isset_fallback(fetch, source):
        return Access("guarded", fetch, fallback)
    if _is_argument_of(chain_parent, source, "isset", "empty") or chain_parent.type == "unset_statement":
        return Access("guarded", fetch, truth_only=_is_argument_of(chain_parent, source, "empty"))
    if operator(chain_parent) == "??" and field(chain_parent, "left") == chain:
        return Access("guarded", fetch, field(chain_parent, "right") if chain == node else None)
    element, assignment = _outermost(fetch, "subscript_expression")
    if assignment.type.endswith("assignment_expression") and field(assignment, "left") == element:
        sign = operator(assignment)
        kind = _ASSIGNMENTS.get((sign, element == fetch), "update")
        return Access(kind, fetch, field(assignment, "right"))
    if assignment.type == "update_expression":
        return Access("update", fetch)
    is_loop_variable = (
        parent.type in ("pair", "by_ref") and (parent.parent or parent).type == "foreach_statement"
    )
    if is_loop_variable or parent.type in _BINDING:
        return Access("assign", fetch)
    if parent.type == "foreach_statement":
        return Access("use" if parts(parent)[0] == node else "assign", fetch)
    if parent.type in (*PROPERTY_FETCHES, *METHOD_CALLS, "subscript_expression") and parts(parent)[0] == node:
        return Access("test" if parent.type.startswith("nullsafe") else "use", fetch)
    if _is_condition(node, parent, source):
        is_short = parent.type == "conditional_expression" and not parent.child_by_field_name("body")
        return Access("test", fetch, field(parent, "alternative") if is_short else None, truth_only=True)
    check = parent.parent.parent if parent.type == "argument" and parent.parent else parent
    checked = check and check.type not in PROPERTY_FETCHES and proves_set(check, source)
    return Access("test" if checked else "read", fetch)


def may_change(node: Node, source: Source) -> bool:
    """Whether a mention may change a value without assigning to it, as `unset()` and references do."""
    element, parent = _outermost(node, "subscript_expression")
    if parent.type in ("by_ref", "unset_statement", "reference_assignment_expression"):
        return True
    call = call_taking(element)
    name = source.called(call) if call else ""
    return name in (_FILL_A_LATER_ARGUMENT if parent.prev_named_sibling else _BY_REFERENCE)


def proves_set(condition: Node, source: Source) -> tuple[Node, bool] | None:
    """The expression that a simple condition checks, and the outcome that shows it is not null."""
    kind = condition.type
    if kind == "function_call_expression" and len(given := parts(field(condition, "arguments"))) == 1:
        name = source.called(condition)
        if name in ("empty", "blank", "filled") or name.startswith("is_"):
            return (parts(given[0]) or given)[-1], name not in ("empty", "is_null", "blank")
    if kind == "binary_expression":
        left, right, sign = (
            unwrap(field(condition, "left")),
            unwrap(field(condition, "right")),
            operator(condition),
        )
        if sign == "instanceof" or (
            sign == "??" and source.word(right) in ("false", "null", "0", "''", "[]")
        ):
            return left, True
        if sign in EQUALITY and "null" in (left.type, right.type):
            return (right if left.type == "null" else left), sign.startswith("!")
    return (condition, True) if kind in PROPERTY_FETCHES else None


def base_of(node: Node) -> list[Node]:
    """An expression and those that it is fetched from: `$a->b['c']`, `$a->b` and `$a`."""
    node = unwrap(node)
    has_no_fallback = operator(node) == "??" and field(node, "right").type == "null"
    fetched = node.type in (*PROPERTY_FETCHES, "subscript_expression") or has_no_fallback
    return [node, *base_of(parts(node)[0])] if fetched else [node]


def _outermost(node: Node, *through: str) -> tuple[Node, Node]:
    """The widest expression of these types that starts from a node, and what stands around it."""
    while (parent := node.parent) and parent.type in through and parts(parent)[0] == node:
        node = parent
    return node, parent or node


def _isset_fallback(fetch: Node, source: Source) -> Node | None:
    """The `b` of `isset($a) ? $a : b`, which is `$a ?? b` at length."""
    choice = _outermost(call_taking(fetch) or fetch, "parenthesized_expression")[1]
    if choice.type != "conditional_expression" or contains(field(choice, "alternative"), fetch):
        return None
    condition, text = unwrap(field(choice, "condition")), source.code(fetch)
    checked = (
        [source.code(given) for given in arguments(condition)] if source.called(condition) == "isset" else []
    )
    return field(choice, "alternative") if checked == [text] == [source.code(field(choice, "body"))] else None


def _is_argument_of(argument: Node, source: Source, *functions: str) -> bool:
    call = argument.parent.parent if argument.type == "argument" and argument.parent else None
    return call is not None and call.type == "function_call_expression" and source.called(call) in functions


def _is_condition(node: Node, parent: Node, source: Source) -> bool:
    if parent.type == "argument" and parent.parent and (call := parent.parent.parent):
        # `when()` hands its condition on to a closure that takes a second parameter.
        closures = (part(a, "formal_parameters") for a in arguments(call)[1:])
        is_handed_on = any(len(parts(parameters)) > 1 for parameters in closures)
        return source.called(call) in CONDITIONAL_CALLS and not parent.prev_named_sibling and not is_handed_on
    if parent.type in _CONDITIONALS:
        return contains(parent.child_by_field_name("condition"), node)
    return operator(parent) in ("!", "&&", "||", "and", "or", "xor")
