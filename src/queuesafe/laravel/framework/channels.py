"""The channels that a notification may be sent on, and the methods that they call."""

import re
from functools import partial

from queuesafe.laravel.framework.configuration import UNSET
from queuesafe.laravel.framework.possible_names import possible_names, worked_out
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.alternatives import nearby_alternatives
from queuesafe.php.body.context import context_of
from queuesafe.php.body.locals import drawn_from
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants, returned

_LARAVELS_OWN = r"Illuminate\\Notifications\\Channels\\(\w+)Channel"


@remembered
def channels(revision: Revision, shape: Shape) -> frozenset[str | None]:
    """As `via()` spells them. None stands for those that cannot be worked out."""
    via = shape.methods.get("via")
    if not via or via.source.is_stub:
        return frozenset()
    context, alternatives = context_of(via, shape.declared), partial(nearby_alternatives, revision.declared)
    given = (possible_names(revision, shape, each, context, alternatives) for each in returned(via.node))
    names = [name for each in given for name in each if name != UNSET]
    found = {name.text for name in names} | {None for name in names if name.variables}
    # As in `collect(['mail', 'database'])->filter(...)->all()`.
    for node, (inside, _) in worked_out(revision, shape).items() if None in found else ():
        strings = (s for each in drawn_from(node, inside.source) for s in descendants(each, "string_content"))
        found.update(map(inside.source.text, strings))
    return frozenset(found)


def drivers(revision: Revision, shape: Shape) -> set[str]:
    """The channels that have a short name, such as `mail`, in lower case."""
    names = (re.sub(_LARAVELS_OWN, r"\1", name) for name in channels(revision, shape) if name)
    return {name.lower() for name in names if "\\" not in name}


def delivery_methods(revision: Revision, shape: Shape) -> tuple[str, ...]:
    given, wanted = channels(revision, shape), {f"to{name}" for name in drivers(revision, shape)}
    if {"todatabase", "tobroadcast"} & (wanted - shape.methods.keys()):
        wanted.add("toarray")
    # Any `toSomething()` may be for a channel that is a class, or that is not known.
    if any(name is None or "\\" in re.sub(_LARAVELS_OWN, "", name) for name in given):
        wanted.update(n for n, m in shape.methods.items() if re.match("to[A-Z]", m.name) and n != "toarray")
    # `make:notification` writes an empty one, which mostly stays unused.
    if None in given and "todatabase" not in shape.methods and _fills_its_array(revision, shape):
        wanted.add("toarray")
    return tuple(method.name for name, method in shape.methods.items() if name in wanted)


def _fills_its_array(revision: Revision, shape: Shape) -> bool:
    method, value = shape.methods.get("toarray"), revision.evaluator.value
    results = [value(result, context_of(method)) for result in returned(method.node)] if method else []
    return any(result.truth is not False for result in results)
