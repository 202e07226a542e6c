"""Chains of calls that do nothing: on null behind `?->` or `optional()`, and on an empty collection."""

from collections.abc import Callable

from tree_sitter import Node

from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import METHOD_CALLS, arguments, field, unwrap
from queuesafe.php.model.values import NULL, Value

# Each runs its closure once for each item, and adds no item.
_FOR_EACH_ITEM = (
    *("each", "map", "flatmap", "mapwithkeys", "filter", "reject", "unique", "values", "keys", "pluck"),
    *("chunk", "groupby", "keyby", "sort", "sortby", "flatten", "take", "all", "toarray"),
)
ANSWERS_WHEN_EMPTY = {
    "isempty": Value("bool", True),
    "isnotempty": Value("bool", False),
    "count": Value("int", 0),
}


def null_that_ends(chain: Node, source: Source, value: Callable[[Node], Value]) -> Node | None:
    """The `$user` of `$user?->team()->save()`, if it is null."""
    while chain.type in METHOD_CALLS:
        link, chain = chain, unwrap(field(chain, "object"))
        receiver = chain if link.type.startswith("nullsafe") else given_to_helper("optional", chain, source)
        if receiver and value(receiver) == NULL:
            return receiver
    return None


def nothing_collected(chain: Node, source: Source, value: Callable[[Node], Value]) -> Node | None:
    """The `$ids` of `collect($ids)->unique()->each(...)`, if it holds nothing."""
    while chain.type in METHOD_CALLS and source.called(chain) in _FOR_EACH_ITEM:
        chain = unwrap(field(chain, "object"))
    items = given_to_helper("collect", chain, source)
    return items if items and value(items) in (NULL, Value("array", ())) else None


def given_to_helper(helper: str, call: Node, source: Source) -> Node | None:
    is_helper = call.type == "function_call_expression" and source.called(call) == helper
    return next(iter(arguments(call)), None) if is_helper else None
