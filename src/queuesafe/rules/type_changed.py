from collections.abc import Iterator

from queuesafe.judging.misfits import Misfit, worst_misfit
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, Rule
from queuesafe.judging.state import about
from queuesafe.judging.wording import already_queued, code
from queuesafe.laravel.reachability.held_objects import own_types
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.spelling import show
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import Value, type_of


def check(restoration: Restoration) -> Iterator[Problem]:
    for arrival in restoration.arrivals:
        slot, shape = arrival.slot, restoration.restorable
        is_stored = slot and (slot.values or slot.omitted) and not arrival.origin.converted
        if slot and shape and is_stored and (misfit := worst_misfit(restoration, shape, arrival, slot)):
            yield _describe(restoration, arrival, slot, misfit)
    new = restoration.new
    if new and any(c.key not in new.keys for c in own_types(restoration.writer, restoration.old)[1:]):
        yield from _check_holders(restoration, new)


def _describe(restoration: Restoration, arrival: Arrival, slot: Slot, misfit: Misfit) -> Problem:
    prop, value, expected = arrival.prop, misfit.value, spell(misfit.expected, type_of([misfit.value]))
    held = code(value) if value.exact else f"`{spell(type_of([value]), misfit.expected)}`"
    held = "a value of any type" if value.kind == "mixed" else held
    wider = "mixed" if value.kind == "mixed" else spell(misfit.expected | type_of([value]))
    if not prop.type:
        worker = f"it treats {held} as `{expected}`"
    elif misfit.how == "unknown":
        worker = f"it fails on any stored value that is not `{expected}`"
    elif misfit.how == "converted":
        worker = f"it converts the value to `{expected}`, which fails or loses its meaning"
    else:
        given = value.class_name or value.kind
        worker = f"Cannot assign {given} to property {prop.host.name}::${prop.name} of type {expected}"
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration)} may hold {held} in ${slot.name}, which is now `{expected}`.",
        worker,
        f"admit the old values (`{wider}`) and convert them on the worker",
        f"New payloads may hold {held} in {restoration.old.declared.short}::${slot.name}, "
        f"where an old worker expects `{expected}`.",
        None if prop.type else restoration.reads(arrival)[0],
    )._replace(certain=misfit.how != "unknown", fatal=bool(prop.type))


def _check_holders(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """A class that lost a parent or an interface may no longer suit an unchanged property that holds it."""
    old, value = restoration.old.declared, Value("instance", new.name)
    for trail in restoration.trails:
        held_by, holder = trail.first.prop, load(restoration.reader, trail.first.holder.name)
        if not held_by or not held_by.type or not holder:
            continue
        unchanged = any(
            (p.name, p.type) == (held_by.name, held_by.type) for p in properties(restoration.reader, holder)
        )
        fitted = fit(Value("instance", old.name), held_by.type, restoration.writer, coerces=False) == "fits"
        if unchanged and fitted and fit(value, held_by.type, restoration.reader, coerces=False) == "refused":
            target = f"{holder.declared.short}::${held_by.name}"
            yield Problem(
                old.name,
                None,
                f"Payloads already in the queue hold {old.short} in {target}, "
                f"and it is no longer a `{spell(held_by.type)}`.",
                f"Cannot assign {show(value)} to property {target} of type {spell(held_by.type)}",
                f"keep {old.short} a `{spell(held_by.type)}`, or let {target} admit it",
                f"New payloads may hold {old.short} in {target}, which an old worker refuses.",
                Place(old.source, old.name_node),
                None,
                trails=[other for other in restoration.trails if other.first == trail.first],
            )


RULE = Rule(
    "type-changed",
    "A property's type no longer admits the stored values",
    """Restoring assigns the stored value to the property, and PHP checks its type. PHP's own serialization is
strict. SerializesModels converts scalars, which is harmless only where a number stays the same number or
becomes its own digits. An untyped property has the type that its constructor gives it.

Where the old property could hold anything, and no call in this repository says what it did hold, the
finding is `unverified`.""",
    check,
)
