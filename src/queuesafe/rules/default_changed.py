from collections.abc import Iterator
from functools import partial

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import (
    about,
    has_declared_default,
    is_stored_now,
    losses,
    null_never_worked,
    stored_values,
)
from queuesafe.judging.wording import already_queued, code, declaration, outcome, spelt
from queuesafe.laravel.framework.names import MAILABLE
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.serialization.type_fit import converted
from queuesafe.laravel.worker.reads import fails_when_unset
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.values import MIXED, NULL, Value

_VIEWS = ("view", "markdown", "textView")


def check(restoration: Restoration) -> Iterator[Problem]:
    lost = [loss.arrival for loss in losses(restoration)]
    for arrival in restoration.arrivals:
        slot = arrival.slot or arrival.earlier
        if not slot or not slot.prop or not slot.optional or arrival in lost or arrival.origin.required:
            continue
        if not slot.omitted:
            yield from _fills_a_guarded_gap(restoration, arrival, slot, slot.prop)
            continue
        if slot.name in _VIEWS and restoration.old.is_a(MAILABLE):
            continue  # Old payloads render the new view, as they would if `build()` named it.
        was, now = slot.omitted, arrival.fallback
        if _is_same(was, now, slot.prop, arrival.prop) or _is_scratch(restoration, arrival, slot):
            continue
        if now and (_backs(restoration.reader, was, now) or _backs(restoration.writer, now, was)):
            continue  # Whether the stored values still fit is a matter of the type.
        reads = _reads_that_differ(restoration, arrival, slot, was)
        if not reads or (was == NULL and null_never_worked(restoration, slot)):
            continue
        is_implicit = was == NULL and slot.prop.default is None
        presumed = is_implicit and not _is_known_to_be_null(restoration, arrival, slot)
        if not presumed or _may_be_null(restoration, slot):
            certain = not presumed and "unknown" not in (was.kind, now and now.kind)
            yield _describe(restoration, arrival, slot.prop, was, reads[0])._replace(certain=certain)


def _describe(restoration: Restoration, arrival: Arrival, old: Property, was: Value, read: Read) -> Problem:
    prop, now, before = arrival.prop, arrival.fallback, code(was, old)
    after = code(now, prop) if now else ""
    # Two long values may be cut short before they differ.
    change = "is gone" if not now else "has changed" if after == before else f"is now {after}"
    misreading = (
        "has another default"
        if after == before
        else f"takes that for {after}"
        if now
        else "has no default for it"
    )
    text = spelt(was, old)
    keep = f"keep {declaration(prop, text, was)}" if text else "keep the default"
    is_own = restoration.new and prop.owner == restoration.new.declared
    if not is_stored_now(restoration, arrival):
        keep += ", see that it is stored (a parent's private property is not),"
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration, old.owner)} leave out ${old.name} when it is {before}, its default, "
        f"and the default {change}.",
        outcome(prop, now) + (f" instead of {before}" if now and after != before else ""),
        f"{keep} and set any new value in {'the' if is_own else 'each'} constructor",
        f"New payloads leave out {old.owner.short}::${old.name} when it is {before}, "
        f"and an old worker {misreading}.",
        read,
    )


def _fills_a_guarded_gap(
    restoration: Restoration, arrival: Arrival, slot: Slot, old: Property
) -> Iterator[Problem]:
    """The old worker read a property that was not set as `?? 'a'`, and now a default says otherwise."""
    now = arrival.fallback
    if not now or not now.exact or not restoration.assigned(slot).values:
        return
    was = _meaning_of_null(restoration, slot)
    if was == NULL or not was.exact or _is_same(was, now, old, arrival.prop):
        return
    seen = partial(_seen, restoration.reader)
    reads = (read for read in restoration.reads(arrival) if not read.checked)
    for read in [r for r in reads if seen(r, now) == now != seen(r, was)][:1]:
        yield about(
            restoration,
            arrival,
            f"{already_queued(restoration, old.owner)} may have no ${old.name}, which the old worker "
            f"took for {code(was)}, and the default is now {code(now, arrival.prop)}.",
            f"{outcome(arrival.prop, now)} instead of {code(was)}",
            f"make {code(was)} the default, and set any new value in the constructor",
            f"New payloads may have no {old.owner.short}::${old.name}, "
            f"which an old worker takes for {code(now, arrival.prop)}.",
            read,
        )


def _is_scratch(restoration: Restoration, arrival: Arrival, slot: Slot) -> bool:
    """A property that only the worker fills loses its default: new jobs are in the same state as old ones."""
    new = restoration.restorable
    if has_declared_default(arrival) or restoration.assigned(slot).values or not new:
        return False
    return not assigned(restoration.reader, new, arrival.prop).values


def _is_same(was: Value, now: Value | None, old: Property, new: Property) -> bool:
    """A number that only follows the property's type, from 1 to 1.0 or '1' or back, is the same number."""
    return converted(was, new.type) == now or (
        now is not None and was.kind == "float" and converted(now, old.type) == was
    )


def _backs(revision: Revision, scalar: Value, case: Value) -> bool:
    return case.kind == "case" and revision.evaluator.named.case_property(case, "value") == scalar


def _reads_that_differ(restoration: Restoration, arrival: Arrival, slot: Slot, was: Value) -> list[Read]:
    """The reads that give another result than the left-out value did."""
    now, reads = arrival.fallback, restoration.reads(arrival)
    if was == NULL or now in (None, NULL):
        reads = [read for read in reads if not read.checked]  # The check before it is what may differ.
    seen = partial(_seen, restoration.reader)
    if now is None:
        return [r for r in reads if fails_when_unset(r) or (was != NULL and seen(r, NULL) != seen(r, was))]
    if was.kind == now.kind == "array" and {*was.items} < {*now.items}:
        reads = [read for read in reads if not _needs_one_key(read)]
    meanings = {was, _meaning_of_null(restoration, slot)} if was == NULL else {was}
    return [read for read in reads if seen(read, now) not in {seen(read, value) for value in meanings}]


def _needs_one_key(read: Read) -> bool:
    """Then a default that only gains keys gives it all that it got before."""
    is_element = (read.access.node.parent or read.access.node).type == "subscript_expression"
    return is_element and read.access.kind in ("use", "update")


def _meaning_of_null(restoration: Restoration, slot: Slot) -> Value:
    """Where the old code always read `?? 'a'`, null meant 'a'."""
    earlier = (read for read in restoration.earlier_reads(slot.prop) if not read.checked)
    meanings = {_seen(restoration.writer, read, NULL) for read in earlier}
    return meanings.pop() if len(meanings) == 1 else NULL


def _seen(revision: Revision, read: Read, value: Value) -> Value:
    """What a read makes of a value."""
    access = read.access
    if access.truth_only and value.truth is False:
        return Value("bool", False)
    if value == NULL and access.kind == "append":
        return Value("array", ())
    if value == NULL and access.other and access.kind in ("guarded", "fill"):
        return revision.evaluator.value(access.other, read.context)
    return value


def _is_known_to_be_null(restoration: Restoration, arrival: Arrival, slot: Slot) -> bool:
    """An untyped argument may be null in principle. That is certain only where some code expects it."""
    state = restoration.assigned(slot)
    expected = "null" in (arrival.prop.type or ()) or not state.always or NULL in state.values
    return expected or NULL in stored_values(restoration, slot)


def _may_be_null(restoration: Restoration, slot: Slot) -> bool:
    used = any(
        read.access.kind == "use" and not read.checked for read in restoration.earlier_reads(slot.prop)
    )
    return MIXED in stored_values(restoration, slot) and not used


RULE = Rule(
    "default-changed",
    "The declared default of a stored property was changed or removed",
    """From Laravel 9.4, SerializesModels leaves out every property that holds its declared default, even
if the constructor assigned that value. An untyped property with no default counts as defaulting to null.
The worker fills the gap from the class as it is today, so old jobs silently take a new default, and crash
if a typed property no longer has one.

Defaults are compared by value, through constants in other files. An array may gain keys if the worker
only reads it key by key, without `??`. Options such as `$tries` are frozen in the payload's envelope, and
matter only if the job's own code reads them.""",
    check,
)
