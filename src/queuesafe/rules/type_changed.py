from collections.abc import Iterator

from queuesafe.judging.misfits import Misfit, worst_misfit
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about
from queuesafe.judging.wording import already_queued, code, refusal
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import type_of


def check(restoration: Restoration) -> Iterator[Problem]:
    for arrival in restoration.arrivals:
        slot, shape = arrival.slot, restoration.restorable
        is_stored = slot and (slot.values or slot.omitted) and not arrival.origin.converted
        if slot and shape and is_stored and (misfit := worst_misfit(restoration, shape, arrival, slot)):
            yield _describe(restoration, arrival, slot, misfit)


def _describe(restoration: Restoration, arrival: Arrival, slot: Slot, misfit: Misfit) -> Problem:
    prop, value, expected = arrival.prop, misfit.value, spell(misfit.expected, type_of([misfit.value]))
    held = code(value) if value.exact else f"`{spell(type_of([value]), misfit.expected)}`"
    held = "a value of any type" if value.kind == "mixed" else held
    wider = "mixed" if value.kind == "mixed" else spell(misfit.expected | type_of([value]))
    now = f"is now `{expected}`"
    remedy = f"admit the old values (`{wider}`) and convert them on the worker"
    if not misfit.expected:
        now = "the constructor now fills with something else"
        worker = f"it takes {held} for the new kind of value"
        remedy = f"have the worker handle {held} as before, if ${prop.name} holds one"
    elif not prop.type:
        worker = f"it treats {held} as `{expected}`"
    elif misfit.how == "unknown":
        worker = f"it fails on any stored value that is not `{expected}`"
    elif misfit.how == "converted":
        worker = f"it converts the value to `{expected}`, which fails or loses its meaning"
    else:
        worker = refusal(prop, value)
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration)} may hold {held} in ${slot.name}, which {now}.",
        worker,
        remedy,
        f"New payloads may hold {held} in {restoration.old.declared.short}::${slot.name}, "
        f"where an old worker expects {f'`{expected}`' if misfit.expected else 'something else'}.",
        None if prop.type else restoration.reads(arrival)[0],
    )._replace(certain=misfit.how != "unknown" and bool(misfit.expected), fatal=bool(prop.type))


RULE = Rule(
    "type-changed",
    "A property's type no longer admits the stored values",
    """Restoring assigns the stored value to the property, and PHP checks its type. PHP's own serialization is
strict. SerializesModels converts scalars and Stringables. That is harmless only where a number stays the same
number or becomes its own digits, or where the same calls still give the same object.

An untyped property has the type that its constructor, its docblock or its callers give it. So an untyped id
that becomes a model is a finding, and a new type that only declares what was always stored is not.

Where the old property could hold anything, and no call in this repository says what it did hold, the
finding is `unverified`.""",
    check,
)
