"""What a value is compared with, in any of the ways that tell one value from another."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import EQUALITY, arguments, field, operator, parts, tests_of
from queuesafe.php.model.values import Value


def compared_with(node: Node, source: Source) -> list[Node]:
    """The arms of a `match` or a `switch`, the other operand, the list of `in_array()`, or a lookup table."""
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
    is_key = (node.parent or node).type == "subscript_expression"
    for other in compared_with(node, context.source):
        value = evaluator.value(other, context)
        if value.entries and value.entries.items:
            yield from (key if is_key else item for key, item in value.entries.items)
        elif not is_key:
            yield value
