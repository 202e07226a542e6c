"""Which remedy answers which rule. The hook asks too, so each remedy is imported only when it is needed."""

from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.judging.findings import Case
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.model.shape import Shape

_FOR_NEW_PROPERTIES = ("constructor-only-default", "property-missing", "wrong-default")
# The last three are how a rename shows in a readonly class, and in one with its own `__unserialize`.
_FOR_KEYS = (
    *("property-renamed", "visibility-changed", "private-state-lost"),
    *("property-not-restorable", "serialization-changed", "key-mapping-removed"),
)
_FOR_CONVERSIONS = (*_FOR_NEW_PROPERTIES, "type-changed", "default-changed", "value-lost", *_FOR_KEYS)
RULES = frozenset([*_FOR_CONVERSIONS, "class-removed"])
NO_REMEDY = "no single edit is known to be right for it"


def remedy(case: Case) -> Patch:
    rule, restoration, problem = case.rule, case.restoration, case.problem
    if not problem.certain:
        raise LeftAlone("the source does not settle what old payloads hold")
    if rule == "class-removed":
        from queuesafe.fix.alias import keep_name

        return keep_name(restoration, problem)
    shape, arrival = restoration.restorable, problem.arrival
    if shape is None:
        raise LeftAlone(NO_REMEDY)
    if arrival and rule in _FOR_CONVERSIONS and (patch := _conversion(restoration, shape, arrival)):
        return patch
    if arrival and rule in _FOR_NEW_PROPERTIES:
        from queuesafe.fix.new_property import fill

        return fill(restoration, shape, arrival)
    if arrival and rule == "default-changed":
        from queuesafe.fix.defaults import restore_default

        return restore_default(restoration, shape, arrival)
    for arrival in restoration.arrivals if rule in _FOR_KEYS else ():
        if arrival.earlier and arrival.earlier.name == problem.member:
            from queuesafe.fix.keys import map_key

            return map_key(restoration, shape, arrival)
    raise LeftAlone(NO_REMEDY)


def _conversion(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch | None:
    """Only where exactly one stored value is shown to be the property in another form."""
    slots = [arrival.slot] if arrival.slot else restoration.dropped
    if not slots or arrival.origin.converted:
        return None
    if (
        arrival.slot
        and arrival.slot.prop
        and arrival.prop.type
        and arrival.slot.prop.type == arrival.prop.type
    ):
        return None
    from queuesafe.fix.conversion import converted
    from queuesafe.fix.enums import from_enum, to_enum
    from queuesafe.fix.models import from_model, to_model

    ways = (from_model, to_model, to_enum, from_enum)
    found = [c for slot in slots for way in ways if (c := way(restoration, shape, arrival, slot))]
    return converted(restoration, shape, arrival, found[0]) if len(found) == 1 else None
