"""The connection, queue and delay that a piece of code asks for."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.configuration import UNKNOWN, UNSET, Setting, evaluate, scalar
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import read_parameters
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import FUNCTIONS, ancestors, contains, enclosing, field, part, parts, unwrap
from queuesafe.queues.delays import longest, seconds

Option = Literal["connection", "queue", "delay"]
SETTERS: dict[str, Option] = {
    "onqueue": "queue",
    "allonqueue": "queue",
    "onconnection": "connection",
    "allonconnection": "connection",
    "delay": "delay",
}
_BRANCHES = ("if_statement", "switch_statement", "match_expression", "conditional_expression")


class Options(NamedTuple):
    """Each name that may be asked for. UNSET leaves the choice to whatever comes next."""

    connection: tuple[Setting, ...] = (UNSET,)
    queue: tuple[Setting, ...] = (UNSET,)
    delay: int | None = 0

    def over(self, weaker: "Options") -> "Options":
        return Options(
            _over(self.connection, weaker.connection),
            _over(self.queue, weaker.queue),
            longest([self.delay, weaker.delay]),
        )


def asked(
    revision: Revision, option: Option, nodes: list[Node], context: Context, always: bool = True
) -> Options:
    """The options of code that sets one of them to any of these expressions."""
    if option == "delay":
        return Options(delay=longest([seconds(revision, node, context) for node in nodes]))
    names = [name for node in nodes for name in _names(revision, node, context)]
    found = tuple(dict.fromkeys(names if always and names else [*names, UNSET]))
    return Options(queue=found) if option == "queue" else Options(connection=found)


def always_runs(node: Node, beside: Node | None = None) -> bool:
    """Whether no branch leads round a node, other than one that leads round `beside` too."""
    return not any(a.type in _BRANCHES and not (beside and contains(a, beside)) for a in ancestors(node))


def named_arguments(call: Node, source: Source, parameters: tuple[str, ...]) -> dict[str, Node]:
    found = {}
    for parameter, argument in zip(parameters, parts(part(call, "arguments")), strict=False):
        label = argument.child_by_field_name("name")
        if parts(argument):
            found[source.text(label) if label else parameter] = parts(argument)[-1]
    return found


def _names(revision: Revision, node: Node, context: Context) -> Iterator[Setting]:
    node = unwrap(node)
    if node.type == "conditional_expression" and len(parts(node)) == 3:
        choices = parts(node)[1:]
    elif node.type == "match_expression":
        choices = [parts(arm)[-1] for arm in parts(field(node, "body")) if parts(arm)]
    elif node.type == "throw_expression":
        choices = []
    elif default := _parameter_default(node, context.source):
        yield UNKNOWN
        choices = [default]
    else:
        value = evaluate(revision, node, context)
        # A notification names one for each channel.
        names = [*map(scalar, value.values())] if isinstance(value, dict) else [value]
        yield from (UNKNOWN if n.text == "" and n.variables else UNSET if n.text == "" else n for n in names)
        return
    yield from (name for choice in choices for name in _names(revision, choice, context))


def _parameter_default(node: Node, source: Source) -> Node | None:
    function = enclosing(node, *FUNCTIONS) if node.type == "variable_name" else None
    parameters = read_parameters(function, source, None) if function else []
    return next((p.default for p in parameters if f"${p.name}" == source.text(node)), None)


def _over(names: tuple[Setting, ...], weaker: tuple[Setting, ...]) -> tuple[Setting, ...]:
    return tuple(dict.fromkeys(n for name in names for n in (weaker if name == UNSET else (name,))))
