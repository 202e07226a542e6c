"""Which argument of a call, a `new` or an attribute goes to which parameter."""

from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from queuesafe.php.body.context import Context
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import part, parts


def bind(
    call: Node, source: Source, parameters: Sequence[Parameter], skipped: int = 0
) -> Iterator[tuple[Parameter, Node]]:
    """Each `argument` node with its parameter. The first `skipped` arguments are not for these."""
    for place, given in places(call, source, skipped):
        if isinstance(place, str):
            receivers = [parameter for parameter in parameters if parameter.name == place]
        else:
            receivers = [*parameters[place:]] or [parameter for parameter in parameters if parameter.variadic]
        if receivers:
            yield receivers[0], given


def expression_for(
    parameter: Parameter,
    inside: Context,
    bound: Iterable[tuple[Parameter, Node]],
    call: Node,
    context: Context,
) -> tuple[Node | None, Context]:
    """Its argument, or else its default, which stands `inside` the function. None where `...` hides it."""
    if is_spread(call):
        return None, context
    if given := dict(bound).get(parameter):
        return None if parameter.variadic else parts(given)[-1], context
    return parameter.default, inside


def argument(call: Node, source: Source, position: int | None, name: str) -> Node | None:
    """The expression that is passed at a position, or by a name."""
    return next(
        (parts(given)[-1] for place, given in places(call, source) if place in (position, name)), None
    )


def places(call: Node, source: Source, skipped: int = 0) -> Iterator[tuple[int | str, Node]]:
    """Each `argument` node with its name, or else its position."""
    for position, given in enumerate(parts(part(call, "arguments"))[skipped:]):
        label = given.child_by_field_name("name")
        if parts(given):
            yield source.text(label) if label else position, given


def is_spread(call: Node) -> bool:
    """Whether `...$arguments` hides which parameters get a value."""
    return any(part(given, "variadic_unpacking") for given in parts(part(call, "arguments")))


def call_taking(node: Node) -> Node | None:
    """The call or `new` of which an expression is a whole argument."""
    given = node.parent
    return given.parent.parent if given and given.type == "argument" and given.parent else None


def parameter_named(variable: Node, method: Method) -> Parameter | None:
    return next((p for p in method.parameters if f"${p.name}" == method.source.text(variable)), None)
