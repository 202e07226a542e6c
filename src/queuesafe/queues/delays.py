"""The longest that a delay can be, in seconds."""

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.configuration import evaluate, scalar
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.calls import bind
from queuesafe.php.body.context import Context
from queuesafe.php.body.locals import is_passed_value, only_assignment
from queuesafe.php.body.references import calls_of, context_at
from queuesafe.php.model.declarations import read_parameters
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, arguments, enclosing, field, part, parts, unwrap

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


def longest(delays: list[int | None]) -> int | None:
    return None if None in delays else max(filter(None, delays), default=0)


def seconds(revision: Revision, node: Node, context: Context, depth: int = 0) -> int | None:
    """None if it cannot be worked out."""
    node, source = unwrap(node), context.source
    if node.type == "array_creation_expression":
        return longest(
            [seconds(revision, parts(item)[-1], context, depth) for item in parts(node) if parts(item)]
        )
    if node.type == "conditional_expression":
        return longest([seconds(revision, side, context, depth) for side in parts(node)[-2:]])
    if node.type == "variable_name" and depth < limits.HELPER_DEPTH:
        return longest(
            [each and seconds(revision, *each, depth + 1) for each in _given(revision, node, context)]
        )
    name = source.called(node) if node.type in CALLS else ""
    if name in _STARTS:
        return _STARTS[name]
    amounts = [seconds(revision, given, context, depth) for given in arguments(node)] if name else []
    if name in ("rand", "mt_rand", "random_int") and amounts:
        return amounts[-1]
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
    return int(value.text) if value.text and value.text.isdecimal() else None


def _given(revision: Revision, variable: Node, context: Context) -> list[tuple[Node, Context] | None]:
    """What a local holds, or what each call gives a helper's parameter. None for one that is not known."""
    source, method = context.source, enclosing(variable, "method_declaration")
    if assigned := only_assignment(variable, source):
        return [(assigned, context)]
    parameters = read_parameters(method, source, None) if method and is_passed_value(variable, source) else []
    wanted = next((each for each in parameters if f"${each.name}" == source.text(variable)), None)
    if not method or not wanted:
        return [None]
    found: list[tuple[Node, Context] | None] = []
    for call, file in calls_of(revision.declared, method, source):
        given = [parts(node)[-1] for each, node in bind(call, file.source, parameters) if each == wanted]
        default = (wanted.default, context) if wanted.default else None
        found.append((given[0], context_at(file, call)) if given else default)
    return found or [None]
