"""The channels of a notification. `via()` is not asked again, so the worker uses those that it once named."""

import re

from queuesafe.php.shape import Shape
from queuesafe.php.syntax import descendants

_BUILT_IN = ("tomail", "todatabase", "tobroadcast", "toarray")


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
    # A channel that is a class calls a method of its own choice, by custom `toSomething()`.
    via = shape.methods.get("via")
    if via and any(descendants(via.node, "class_constant_access_expression")):
        wanted += [n for n, m in shape.methods.items() if re.match("to[A-Z]", m.name) and n not in _BUILT_IN]
    return tuple(shape.methods[name].name for name in dict.fromkeys(wanted) if name in shape.methods)
