"""The value of a local variable, by the writes that can reach a place."""

from tree_sitter import Node

from queuesafe.php.body.access import Access
from queuesafe.php.body.context import Context, Evaluate
from queuesafe.php.body.locals import local_named, reaching_writes, surely_precedes
from queuesafe.php.model.operators import (
    binary,
    with_items,
)
from queuesafe.php.model.syntax import (
    LOOPS,
    enclosing,
    operator,
    parts,
)
from queuesafe.php.model.values import MIXED, NO_ENTRIES, Value, array_of, either


def local_value(name: str, place: Node, context: Context, value: Evaluate) -> Value | None:
    variable = local_named(name, place, context.source)
    last, others = reaching_writes(variable, place)
    held = MIXED if variable.parameter and not last else None
    for write in filter(None, [last, *others]):
        written = _after(write, held, context, value)
        # If the only assignment has not run, the code fails on an undefined variable.
        if write == last or surely_precedes(write, place) or (held is None and write.kind == "assign"):
            held = written
        else:
            held = either(held or MIXED, written)
            is_in_loop = write.kind == "append" and _key_of(write) is None and enclosing(write.node, *LOOPS)
            held = array_of(held.entries.items, is_open=True) if is_in_loop and held.entries else held
    return None if held == MIXED else held


def _after(write: Access, held: Value | None, context: Context, value: Evaluate) -> Value:
    if write.other is None:
        return MIXED
    given, around = value(write.other, context), write.node.parent or write.node
    if write.kind == "assign":
        return given
    if write.kind != "append":
        return (held and binary(operator(around).removesuffix("="), held, given)) or MIXED
    key, entries = _key_of(write), held.entries if held else NO_ENTRIES
    # `$a['b']['c'] = 1` says only that there is a key `b`.
    is_nested = around.type == (around.parent or around).type == "subscript_expression"
    return (
        with_items(entries, [(key and value(key, context), MIXED if is_nested else given)])
        if entries
        else MIXED
    )


def _key_of(write: Access) -> Node | None:
    """None for `$a[] =` and `array_push()`."""
    around = write.node.parent
    return next(iter(parts(around)[1:]), None) if around and around.type == "subscript_expression" else None
