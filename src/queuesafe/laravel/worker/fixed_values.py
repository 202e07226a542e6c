"""The properties that every payload restores to one value, so that a branch on them can be followed."""

from collections.abc import Callable

from queuesafe.laravel.framework.lifecycle import on_worker
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.context import Context
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import arguments
from queuesafe.php.model.values import NULL, Value, Values


def known_values(
    reader: Revision, shape: Shape, arrivals: list[Arrival], may_hold: Callable[[Slot, Property], Values]
) -> dict[str, Value]:
    code, later = behaviour(reader, shape), on_worker(reader, shape)
    known = {}
    for prop, slot, fallback, origin, _, _ in arrivals:
        values = set(may_hold(slot, prop) if slot else ())
        if not slot or slot.optional:
            values.add(fallback or NULL)  # To a guard, a property that is not set is null.
        value = values.pop() if len(values) == 1 and not origin.converted else None
        # That a nullable property is not null decides a branch too.
        is_set = value and value.kind not in ("mixed", "unknown", "inner") and "null" in (prop.type or ())
        if value and (value.exact or is_set) and not code.writes(later, prop):
            known[f"$this->{prop.name}"] = value
    return known | _absent_keys(reader, shape, arrivals)


def _absent_keys(reader: Revision, shape: Shape, arrivals: list[Arrival]) -> dict[str, Value]:
    """`array_key_exists('total', $values)` in `__unserialize` is false where no payload has that key."""
    hook = shape.methods.get("__unserialize")
    if hook is None or hook.source.is_stub or not hook.parameters:
        return {}
    absent = {key for a in arrivals if not a.slot and not a.origin.fallback for key in a.origin.keys}
    source, found = hook.source, {}
    for call in (word.parent for word in source.nodes_named("array_key_exists", hook.node) if word.parent):
        key, *array = arguments(call) or [call]
        is_payload = [source.text(node) for node in array] == [f"${hook.parameters[0].name}"]
        if is_payload and reader.evaluator.text(key, Context(source, hook.host, shape.declared)) in absent:
            found[source.code(call)] = Value("bool", False)
    return found
