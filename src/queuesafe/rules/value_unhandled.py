from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about
from queuesafe.judging.wording import already_queued
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import NULL, Value, type_of


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    for arrival in restoration.arrivals:
        slot, type_ = arrival.slot, arrival.prop.type
        if new and slot and type_ and (len(type_) > 1 or "mixed" in type_) and not arrival.origin.converted:
            problems = (
                _failing(restoration, new, arrival, v) for v in _outdated(restoration, new, arrival, slot)
            )
            yield from list(filter(None, problems))[:1]


def _outdated(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot) -> list[Value]:
    """The stored values that the type admits only beside a newer kind, or that nothing stores any more."""
    was, type_ = slot.prop and slot.prop.type, arrival.prop.type or frozenset()
    held = slot.values | ({slot.omitted} if slot.omitted and slot.omitted == arrival.fallback else set())
    state = assigned(restoration.reader, new, arrival.prop)
    is_widened = bool(was and type_ - was - {"null"})
    current = type_of(state.values) if state.always else type_
    return [
        value
        for value in sorted(held, key=repr)
        if value.kind != "inner" and fit(value, type_, restoration.reader, coerces=False) == "fits"
        if (is_widened and value != NULL) or fit(value, current, restoration.reader, False) == "refused"
    ]


def _failing(restoration: Restoration, new: Shape, arrival: Arrival, value: Value) -> Problem | None:
    from queuesafe.laravel.worker.value_reads import failure, reached_by

    reader, writer, prop, old = restoration.reader, restoration.writer, arrival.prop, arrival.slot
    reads = reached_by(reader, new, prop, value, restoration.reads(arrival))
    read, error = next(((r, error) for r in reads if (error := failure(reader, r, value))), (None, None))
    if not read or not error:
        return None
    if old and old.prop and (writer is not reader):
        earlier = reached_by(writer, restoration.old, old.prop, value, restoration.earlier_reads(old.prop))
        if any(failure(writer, each, value) for each in earlier):
            return None  # Such a job never worked.
    held = f"`{spell(type_of([value]))}`"
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration)} may hold {held} in ${prop.name}. Its type admits that, "
        "but the worker does not handle it.",
        error,
        f"check for {held} before {read.where} uses ${prop.name}, and convert it",
        f"New payloads may hold {held} in {restoration.old.declared.short}::${prop.name}, "
        "which an old worker does not handle.",
        read,
    )


RULE = Rule(
    "value-unhandled",
    "A type admits the old values, but the worker does not handle them",
    """Widening `string` to `Format|string` lets old payloads be restored, and they still hold strings.
Reading `->value` from one fails, as does passing it to a parameter that takes only a `Format`.

A read is safe behind `instanceof`, `is_string()` and their like, or once the value has been converted.""",
    check,
)
