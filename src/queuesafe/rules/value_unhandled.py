from collections.abc import Iterator
from itertools import chain, islice

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about
from queuesafe.judging.wording import already_queued, code
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.given_values import given_values
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.laravel.worker.property_use import PropertyUse
from queuesafe.php.body.flow import Read
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import MIXED, NULL, Value, type_of


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    for arrival in restoration.arrivals:
        if new and (slot := arrival.slot) and not arrival.origin.converted:
            untested = _untested(restoration, new, arrival, slot)
            outdated = _outdated if arrival.prop.type else _null_no_longer_given
            values = [*outdated(restoration, new, arrival, slot), *untested]
            failing = (_failing(restoration, arrival, slot, value) for value in values)
            unguarded = [NULL] if _loses_its_null_check(restoration, arrival, slot) else []
            passed_over = (_passed_over(restoration, arrival, slot, v) for v in (*untested, *unguarded))
            yield from islice(filter(None, chain(failing, passed_over)), 1)


def _outdated(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot) -> list[Value]:
    """The stored values that the type admits only beside a newer kind, or that nothing stores any more."""
    reader, was, type_ = restoration.reader, slot.prop and slot.prop.type, arrival.prop.type or frozenset()
    if len(type_) < 2 and "mixed" not in type_:
        return []
    held = slot.values | ({slot.omitted} if slot.omitted and slot.omitted == arrival.fallback else set())
    state = assigned(reader, new, arrival.prop)
    is_widened = bool(was and type_ - was - {"null"})
    current = type_of(state.values) if state.always else type_
    # A union that stays may lose the guard or the conversion for a member that the calls no longer pass.
    may_narrow = (
        not is_widened and state.always and len(current) > 1 and restoration.is_read_otherwise(arrival)
    )
    if may_narrow and any(map(restoration.use(arrival, is_whole=False).throws_on, held)):
        current = type_of(given_values(reader, new, arrival.prop))
    return [
        value
        for value in sorted(held, key=repr)
        if value.kind != "inner" and fit(value, type_, reader, coerces=False) == "fits"
        if (is_widened and value != NULL) or fit(value, current, reader, coerces=False) == "refused"
    ]


def _null_no_longer_given(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot) -> list[Value]:
    """With no type to go by, only a call that gives null shows that a payload holds it."""
    if restoration.is_real or not slot.prop or not restoration.is_read_otherwise(arrival):
        return []
    if not restoration.use(arrival, is_whole=False).throws_on(NULL):
        return []
    was = given_values(restoration.writer, restoration.old, slot.prop)
    return [NULL] if NULL in was and NULL not in given_values(restoration.reader, new, arrival.prop) else []


def _untested(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot) -> list[Value]:
    """The values that the worker ceased to test for, or that calls ceased to give as it began to test."""
    is_edited = restoration.is_read_otherwise(arrival) or restoration.old.constant_texts != new.constant_texts
    if not slot.prop or not is_edited:
        return []
    if restoration.is_real:
        return [value for value in slot.values if value.exact or _is_admitted(restoration, arrival, value)]
    if not any(_may_be_compared(restoration, each) for each in slot.values):
        return []
    uses = restoration.earlier_use(slot.prop, is_whole=False), restoration.use(arrival, is_whole=False)
    was, now = (use.tested() for use in uses)
    lost = {*(was - now)}
    if now - was:
        still_given = given_values(restoration.reader, new, arrival.prop)
        lost |= given_values(restoration.writer, restoration.old, slot.prop) - still_given
    return sorted((value for value in lost if value.exact and not _is_gone(restoration, value)), key=repr)


def _is_admitted(restoration: Restoration, arrival: Arrival, value: Value) -> bool:
    """A value that the type refuses is a finding of its own."""
    type_ = arrival.prop.type or frozenset(["mixed"])
    return value.kind not in ("mixed", "inner") and fit(value, type_, restoration.reader, False) == "fits"


def _loses_its_null_check(restoration: Restoration, arrival: Arrival, slot: Slot) -> bool:
    if not slot.prop or not slot.values & {NULL, MIXED} or not restoration.is_read_otherwise(arrival):
        return False
    was, now = restoration.earlier_use(slot.prop, is_whole=False), restoration.use(arrival, is_whole=False)
    return _tests_for(was, NULL) and not _tests_for(now, NULL)


def _tests_for(use: PropertyUse, value: Value) -> bool:
    reads = use.reached(value)
    if value == NULL:
        return any(read.access.kind in ("guarded", "fill", "test") for read in reads)
    return any(value in use.told_apart(read.access.node, read.context) for read in reads)


def _may_be_compared(restoration: Restoration, value: Value) -> bool:
    """Not an array, or an object other than an enum's case."""
    shape = load(restoration.writer, value.class_name) if value.class_name else None
    return value.kind != "array" and (not shape or shape.declared.kind == "enum")


def _is_gone(restoration: Restoration, value: Value) -> bool:
    """An enum's case that is gone is a finding of its own, and never gets to the `match`."""
    enum = load(restoration.reader, value.class_name or "") if value.kind == "case" else None
    return value.kind == "case" and not (enum and value.case[1] in enum.declared.cases)


def _failing(restoration: Restoration, arrival: Arrival, slot: Slot, value: Value) -> Problem | None:
    from queuesafe.judging.old_values import fails_on

    is_older = restoration.writer is not restoration.reader
    trouble = fails_on(restoration, arrival, value, slot.prop if is_older else None)
    if not trouble or not _may_be_stored(restoration, slot, value):
        return None
    return _describe(restoration, arrival, value, *trouble)


def _passed_over(restoration: Restoration, arrival: Arrival, slot: Slot, value: Value) -> Problem | None:
    """The old worker tested for a value that only old jobs hold, and the new one does not."""
    from queuesafe.judging.old_values import is_still_given

    if not slot.prop or value.kind not in ("string", "int", "case", "null"):
        return None
    was_given = restoration.is_real or value in given_values(restoration.writer, restoration.old, slot.prop)
    if not was_given or is_still_given(restoration, arrival, value):
        return None
    was, now = restoration.earlier_use(slot.prop), restoration.use(arrival)
    if not (reads := now.reached(value)) or not _tests_for(was, value) or _tests_for(now, value):
        return None
    worker = "no error, but it no longer tests for that value, as the old worker did"
    return _describe(restoration, arrival, value, reads[0], worker, certain=False)


def _describe(
    restoration: Restoration, arrival: Arrival, value: Value, read: Read, worker: str, certain: bool
) -> Problem:
    prop, held = arrival.prop, code(value) if value.exact else f"`{spell(type_of([value]))}`"
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration)} may hold {held} in ${prop.name}. Its type admits that, "
        "but the worker does not handle it.",
        worker,
        f"check for {held} before {read.where} uses ${prop.name}, and handle it as before",
        f"New payloads may hold {held} in {restoration.old.declared.short}::${prop.name}, "
        "which an old worker does not handle.",
        read,
    )._replace(certain=certain)


def _may_be_stored(restoration: Restoration, slot: Slot, value: Value) -> bool:
    """Not where the calls show that they give only other values."""
    if restoration.is_real or not slot.prop or not restoration.assigned(slot).always:
        return True
    given = given_values(restoration.writer, restoration.old, slot.prop)
    # An object of a declared class may be of any subclass.
    is_object = value.class_name and any(each.kind == "object" for each in given)
    return bool(is_object) or any(each.covers(value) or value.covers(each) for each in given)


RULE = Rule(
    "value-unhandled",
    "A type admits the old values, but the worker does not handle them",
    """Widening `string` to `Format|string` lets old payloads be restored, and they still hold strings.
Reading `->value` from one fails, as does passing it to a parameter that takes only a `Format`.

A read is safe behind `instanceof`, `is_string()` and their like, or once the value has been converted.

A `match` that loses the arm for a value which waiting jobs may hold is a finding too, also in an
enum's own method. So is a constant array that loses its key, or `Format::from()` its case. If calls
pass 'all' where they passed 'full', and an `if` or a `switch` no longer tests for 'full', it is
`unverified`. So is a `??` that moves from the worker to the constructor.""",
    check,
)
