"""The channels of a notification. `via()` is not asked again, so the worker uses those that it once named."""

import re

from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, PROPERTY_FETCHES, descendants, field

_COMPUTED = ("class_constant_access_expression", *CALLS, *PROPERTY_FETCHES)


def channels(shape: Shape) -> list[str]:
    """The strings in `via()`."""
    via = shape.methods.get("via")
    return (
        [via.source.text(node)[1:-1] for node in descendants(via.node, "string", "encapsed_string")]
        if via
        else []
    )


def delivery_methods(shape: Shape) -> tuple[str, ...]:
    wanted = [f"to{channel.lower()}" for channel in channels(shape)]
    if {"todatabase", "tobroadcast"} & (set(wanted) - shape.methods.keys()):
        wanted.append("toarray")
    # Where a channel is a class or is computed, any `toSomething()` may be for it, bar an idle `toArray()`.
    via = shape.methods.get("via")
    if via and any(descendants(field(via.node, "body"), *_COMPUTED)):
        wanted += [n for n, m in shape.methods.items() if re.match("to[A-Z]", m.name) and n != "toarray"]
    return tuple(shape.methods[name].name for name in dict.fromkeys(wanted) if name in shape.methods)
