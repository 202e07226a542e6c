"""The expressions from which another may take its value, or for an array, its items."""

from collections.abc import Callable, Iterable

from tree_sitter import Node

from queuesafe.php.body.access import Access
from queuesafe.php.body.calls import bind, expression_for
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.inference import Inference
from queuesafe.php.body.locals import Local, local, reaching_writes
from queuesafe.php.model.declarations import read_parameters
from queuesafe.php.model.functions import function_called
from queuesafe.php.model.syntax import CALLS, arguments, enclosing, field, operator, parts, returned

# None stands for an expression that is out of sight.
Alternative = tuple[Node | None, Context]
# Each gives items of its first argument, or with None, of all.
_KEEPING_ITEMS = {"array_merge": None, "array_filter": 1, "array_unique": 1, "array_values": 1}


def nearby_alternatives(
    inference: Inference,
    node: Node,
    context: Context,
    passed: Callable[[Node], Iterable[Alternative]] | None = None,
) -> list[Alternative]:
    """`passed` says what all callers give a parameter, by its declaration."""
    found, value = list[Node](), inference.evaluator.value
    if node.type == "conditional_expression":
        truth = value(field(node, "condition"), context).truth
        found = parts(node)[-2:] if truth is None else [parts(node)[-2 if truth else -1]]
    elif operator(node) == "??" or node.type == "variadic_unpacking":
        found = parts(node)
    elif node.type == "match_expression":
        found = [parts(arm)[-1] for arm in parts(field(node, "body")) if parts(arm)]
    elif node.type == "array_creation_expression":
        found = [parts(item)[-1] for item in parts(node) if parts(item)]
    elif node.type == "subscript_expression" and not value(parts(node)[-1], context).exact:
        found = parts(node)[:1]
    elif node.type == "variable_name":
        variable = local(node, context.source)
        last, others = reaching_writes(variable, node)
        own = [(written(write), context) for write in (last, *others) if write]
        if last or not variable.parameter:
            return own
        if context.called_by:
            return [*own, _argument(variable, context, *context.called_by)]
        return [*own, *(passed(variable.parameter) if passed else [(None, context)])]
    elif node.type == "function_call_expression" and (name := context.source.called(node)) in _KEEPING_ITEMS:
        found = arguments(node)[: _KEEPING_ITEMS[name]]
    elif node.type == "function_call_expression":
        helper = function_called(inference.codebase, node, context.source)
        return _results(helper[1], Context(helper[0]), node, context) if helper else []
    elif node.type in CALLS:
        helpers = (m for m in inference.callees(node, context) if inference.codebase.owns(m.owner))
        return [
            each for m in helpers for each in _results(m.node, context_of(m, context.runtime), node, context)
        ]
    return [(choice, context) for choice in found]


def _results(helper: Node, inside: Context, call: Node, context: Context) -> list[Alternative]:
    """A helper that calls itself is followed round once."""
    results = [] if call in context.calls else returned(helper)
    return [(result, inside._replace(called_by=(call, context))) for result in results]


def _argument(variable: Local, inside: Context, call: Node, context: Context) -> Alternative:
    """What this one call gives a helper's parameter. Its other callers have no say."""
    parameters = read_parameters(variable.function, inside.source, inside.host)
    parameter = next((each for each in parameters if each.node == variable.parameter), None)
    bound = bind(call, context.source, parameters)
    return expression_for(parameter, inside, bound, call, context) if parameter else (None, context)


def written(write: Access) -> Node | None:
    """For the item of a `foreach`, the whole array."""
    loop = None if write.other else enclosing(write.node, "foreach_statement")
    if loop and write.node in (item := parts(loop)[1], *parts(item)[-1:]):
        return parts(loop)[0]
    return write.other if write.kind in ("assign", "fill", "append") else None
