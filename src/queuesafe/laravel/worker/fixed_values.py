"""The properties that every payload restores to one value, so that a branch on them can be followed."""

from collections.abc import Callable

from queuesafe.laravel.framework.lifecycle import lifecycle
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.declarations import Property
from queuesafe.php.shape import Shape
from queuesafe.php.values import NULL, Value, Values


def known_values(
    reader: Revision, shape: Shape, arrivals: list[Arrival], may_hold: Callable[[Slot, Property], Values]
) -> dict[str, Value]:
    code, later = behaviour(reader, shape), lifecycle(reader, shape).after
    known = {}
    for prop, slot, fallback, origin, _, _ in arrivals:
        values = set(may_hold(slot, prop) if slot else ())
        if not slot or slot.optional:
            values.add(fallback or NULL)  # To a guard, a property that is not set is null.
        value = values.pop() if len(values) == 1 and not origin.converted else None
        if value and value.exact and not code.writes(later, prop):
            known[f"$this->{prop.name}"] = value
    return known
