"""The longest that a delay can be, in seconds."""

from collections.abc import Iterable

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.configuration import evaluate, scalar
from queuesafe.laravel.framework.possible_names import worked_out
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.context import Context
from queuesafe.php.body.locals import local
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    arguments,
    field,
    operator,
    part,
    parts,
    unwrap,
)
from queuesafe.queues.origins import alternatives

_DAY = 86400
_UNITS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": _DAY,
    "week": 7 * _DAY,
    "month": 31 * _DAY,
    "year": 366 * _DAY,
}
_STARTS = {"now": 0, "today": 0, "tomorrow": _DAY}
# These move a date by less than a day.
_WITHIN_A_DAY = ("copy", "startofday", "endofday", "startofhour", "startofminute", "settime", "sethour")


def longest(delays: Iterable[int | None]) -> int | None:
    """None at the first that is unknown."""
    found = 0
    for delay in delays:
        if delay is None:
            return None
        found = max(found, delay)
    return found


def seconds(revision: Revision, node: Node, context: Context, depth: int = 0) -> int | None:
    """None if it cannot be worked out."""
    node, source = unwrap(node), context.source
    worked_out(revision, "delay")[node] = context, depth > 0
    if node.type == "variable_name" and _is_moved_on(node, source):
        return None
    name = source.called(node) if node.type in CALLS else ""
    if name in _STARTS:
        return _STARTS[name]
    if name in _WITHIN_A_DAY and node.type in METHOD_CALLS:
        start = seconds(revision, field(node, "object"), context, depth)
        return None if start is None else start + _DAY
    if operator(node) in ("+", "*") and node.type == "binary_expression":
        left, right = (seconds(revision, side, context, depth) for side in parts(node))
        if left is None or right is None:
            return None
        return left + right if operator(node) == "+" else left * right
    amounts = [seconds(revision, given, context, depth) for given in arguments(node)] if name else []
    if name in ("rand", "mt_rand", "random_int") and amounts:
        return amounts[-1]
    if name == "max" and node.type == "function_call_expression":
        return longest(amounts)
    if name == "min" and node.type == "function_call_expression":
        return min((amount for amount in amounts if amount is not None), default=None)
    labels = [source.word(given.child_by_field_name("name")) for given in parts(part(node, "arguments"))]
    units = [
        _UNITS.get(unit.removesuffix("s"))
        for unit in (labels if name == "plus" else [name.removeprefix("add")])
    ]
    if name and units and all(units):
        start = seconds(revision, field(node, "object"), context, depth) if node.type in METHOD_CALLS else 0
        if start is None or None in amounts:
            return None
        return start + sum((unit or 0) * (n or 0) for unit, n in zip(units, amounts or [1], strict=False))
    value = scalar(evaluate(revision, node, context))
    if value.text == "" and not value.variables:
        return 0
    if value.text and value.text.isdecimal():
        return int(value.text)
    choices = alternatives(revision, node, context)
    if not choices or depth >= limits.HELPER_DEPTH:
        return None
    return longest(choice and seconds(revision, choice, inside, depth + 1) for choice, inside in choices)


def _is_moved_on(date: Node, source: Source) -> bool:
    """As by `$at->addYear();`, which changes the date in place."""
    around = (mention.parent for mention in local(date, source).mentions)
    calls = (call for call in around if call and call.type in METHOD_CALLS)
    return any(call.parent and call.parent.type == "expression_statement" for call in calls)
