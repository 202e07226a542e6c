"""What a value is compared with, in any of the ways that tell one value from another."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import EQUALITY, PROPERTY_FETCHES, arguments, field, operator, parts, tests_of
from queuesafe.php.model.values import Value


def backing_fetch(node: Node, source: Source) -> Node | None:
    """`$case->value`, given `$case`."""
    around = node.parent
    is_fetched = around and around.type in PROPERTY_FETCHES and field(around, "object") == node
    return around if around and is_fetched and source.text(field(around, "name")) == "value" else None


def enum_looked_up(evaluator: Evaluator, node: Node, context: Context) -> Class | None:
    """`Format`, given the argument of `Format::from($text)`."""
    call = call_taking(node)
    if not call or call.type != "scoped_call_expression" or context.source.called(call) != "from":
        return None
    declared = evaluator.codebase.find(context.class_named(field(call, "scope")))
    return declared if declared and declared.kind == "enum" else None


def cases_by_backing(evaluator: Evaluator, enum: Class) -> dict[Value, Value]:
    cases = (Value("case", (enum.name, name)) for name in enum.cases)
    return {evaluator.named.backing(case): case for case in cases}


def compared_with(node: Node, source: Source) -> list[Node]:
    """The arms of a `match` or a `switch`, the other operand, the list of `in_array()`, or a lookup table."""
    node = backing_fetch(node, source) or node
    around, call = node.parent or node, call_taking(node)
    choice = around.parent or around
    if choice.type in ("match_expression", "switch_statement") and field(choice, "condition") == around:
        return [test for arm in parts(field(choice, "body")) for test in tests_of(arm)]
    if call and source.called(call) == "in_array" and arguments(call)[0] == node:
        return arguments(call)[1:2]
    is_key = around.type == "subscript_expression" and parts(around)[0] != node
    # A comparison with null is a guard, which `classify` knows.
    others = [side for side in parts(around) if side != node and side.type != "null"]
    return others if is_key or operator(around) in EQUALITY else []


def values_told_apart(evaluator: Evaluator, node: Node, context: Context) -> Iterator[Value]:
    """An enum's case may be told by its backing value."""
    is_key = ((backing_fetch(node, context.source) or node).parent or node).type == "subscript_expression"
    for other in compared_with(node, context.source):
        value = evaluator.value(other, context)
        if value.entries and value.entries.items:
            yield from (key if is_key else item for key, item in value.entries.items)
        elif not is_key:
            yield value
