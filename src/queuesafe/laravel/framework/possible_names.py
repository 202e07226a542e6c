"""Each name that an expression may give, be it a queue's, a connection's or a channel's."""

from collections.abc import Callable, Container, Hashable, Iterator

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.configuration import REST, UNKNOWN, UNSET, Setting, evaluate, scalar
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.alternatives import Alternative
from queuesafe.php.body.context import Context
from queuesafe.php.model.source import once
from queuesafe.php.model.syntax import unwrap


def worked_out(revision: Revision, purpose: Hashable) -> dict[Node, tuple[Context, bool]]:
    """The expressions read for a purpose so far, and whether each is an alternative. History watches them."""
    return once(revision.codebase.remembered, (worked_out, purpose), dict)


def possible_names(
    revision: Revision,
    purpose: Hashable,
    start: Node,
    context: Context,
    alternatives: Callable[[Node, Context], list[Alternative]],
    keys: Container[object] | None = None,
) -> Iterator[Setting]:
    """An array gives each of its items, or those with one of some `keys`."""
    seen: set[tuple[Node | None, ...]] = set()

    def names_in(node: Node, context: Context) -> Iterator[Setting]:
        worked_out(revision, purpose)[node] = context, bool(seen)
        value = evaluate(revision, node, context)
        items = value.items() if isinstance(value, dict) else [(REST, value)]
        names = [scalar(item) for key, item in items if keys is None or key in keys or key == REST]
        is_open = any(name.text is None for name in names) and len(seen) < limits.VALUE_DEPTH
        if not (is_open and (choices := alternatives(unwrap(node), context))):
            yield from (n if n.text != "" else UNKNOWN if n.variables else UNSET for n in names)
            return
        seen.add((node, *context.calls))
        for choice, inside in choices:
            if (choice, *inside.calls) not in seen:
                yield from names_in(choice, inside) if choice else [UNKNOWN]

    return names_in(start, context)
