from collections.abc import Iterator

from queuesafe.laravel.dispatch import dispatched
from queuesafe.laravel.fit import converted
from queuesafe.laravel.reads import fails_when_unset
from queuesafe.laravel.restoration import Restoration
from queuesafe.laravel.restore import Arrival
from queuesafe.laravel.revision import Revision
from queuesafe.laravel.store import Slot
from queuesafe.php.constants import Context
from queuesafe.php.declarations import Property
from queuesafe.php.flow import Read
from queuesafe.php.values import MIXED, NULL, Value
from queuesafe.rules.common.rule import Problem, Rule
from queuesafe.rules.common.state import about, losses, null_never_worked, stored_values
from queuesafe.rules.common.wording import already_queued, code, declaration, outcome


def check(restoration: Restoration) -> Iterator[Problem]:
    lost = [loss.arrival for loss in losses(restoration)]
    for arrival in restoration.arrivals:
        slot, prop, now = arrival.slot or arrival.earlier, arrival.prop, arrival.fallback
        if not slot or not slot.prop or slot.omitted is None or arrival in lost or arrival.origin.required:
            continue
        was = slot.omitted
        if _is_same(was, now, slot.prop, prop) or not (
            reads := _reads_that_differ(restoration, arrival, slot, was)
        ):
            continue
        if (was == NULL and null_never_worked(restoration, slot)) or _is_scratch(restoration, arrival, slot):
            continue
        presumed = (
            was == NULL and slot.prop.default is None and not _is_known_to_be_null(restoration, arrival, slot)
        )
        if presumed and not _may_be_null(restoration, slot):
            continue
        old_default = code(was, slot.prop)
        change = f"is now {code(now, prop)}" if now else "is gone"
        restore = declaration(prop, old_default.strip("`"))
        yield about(
            restoration,
            arrival,
            f"{already_queued(restoration, slot.prop.owner)} leave out ${slot.name} when it is {old_default}, "
            f"its default, and the default {change}.",
            outcome(prop, now) + (f" instead of {old_default}" if now else ""),
            f"keep the default ({restore}) and set any new value in the constructor",
            f"New payloads leave out {slot.prop.owner.short}::${slot.name} when it is {old_default}, "
            f"and an old worker {f'takes that for {code(now, prop)}' if now else 'has no default for it'}.",
            reads[0],
        )._replace(certain=not presumed and "unknown" not in (was.kind, now and now.kind))


def _is_scratch(restoration: Restoration, arrival: Arrival, slot: Slot) -> bool:
    """A property that only the worker fills loses its default: new jobs are in the same state as old ones."""
    new = restoration.restorable
    if arrival.fallback or restoration.dispatched(slot).values or not new:
        return False
    return not dispatched(restoration.reader, new, arrival.prop).values


def _is_same(was: Value, now: Value | None, old: Property, new: Property) -> bool:
    """A number that only follows the property's type, from 1 to 1.0 or '1' or back, is the same number."""
    return converted(was, new.type) == now or (
        now is not None and was.kind == "float" and converted(now, old.type) == was
    )


def _reads_that_differ(restoration: Restoration, arrival: Arrival, slot: Slot, was: Value) -> list[Read]:
    """The reads that give another result than the left-out value did."""
    now, reads = arrival.fallback, restoration.reads(arrival)
    if was == NULL or now in (None, NULL):
        reads = [read for read in reads if not read.checked]  # The check before it is what may differ.
    meanings = {was}
    if (
        was == NULL
        and len(
            old := {
                _seen(restoration.writer, r, was)
                for r in restoration.earlier_reads(slot.prop)
                if not r.checked
            }
        )
        == 1
    ):
        meanings |= {value for value in old if value}  # An old `?? 'a'` made null mean 'a'.
    reader = restoration.reader
    if now is None:
        return [
            r
            for r in reads
            if fails_when_unset(r) or (was != NULL and _seen(reader, r, NULL) != _seen(reader, r, was))
        ]
    return [r for r in reads if _seen(reader, r, now) not in {_seen(reader, r, value) for value in meanings}]


def _seen(revision: Revision, read: Read, value: Value) -> Value:
    """What a read makes of a value."""
    access = read.access
    if access.truth_only and value.truth is False:
        return Value("bool", False)
    if value == NULL and access.kind == "append":
        return Value("array", ())
    if value == NULL and access.other and access.kind in ("guarded", "fill"):
        return revision.constants.value(access.other, Context(read.source, read.method and read.method.host))
    return value


def _is_known_to_be_null(restoration: Restoration, arrival: Arrival, slot: Slot) -> bool:
    """An untyped argument may be null in principle. That is certain only where some code expects it."""
    state = restoration.dispatched(slot)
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
    """From Laravel 9.4, SerializesModels leaves out every property that holds its declared default, even if the
constructor assigned that value. An untyped property with no default counts as defaulting to null. The worker
fills the gap from the class as it is today, so old jobs silently take a new default, and crash if a typed
property no longer has one.

Defaults are compared by value, through constants in other files. Options such as `$tries` are frozen in the
payload's envelope, and matter only if the job's own code reads them.""",
    check,
)
