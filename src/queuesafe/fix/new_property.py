"""Chooses the remedy for a property that old payloads lack, by the best evidence of what they meant."""

from queuesafe.fix.defaults import declare_constructors_default, declare_old_value
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.judging.old_meaning import OldMeaning, old_meaning
from queuesafe.judging.predecessors import predecessor
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.model.shape import Shape


def fill(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    prop, meaning = arrival.prop, old_meaning(restoration, arrival)
    state = assigned(restoration.reader, shape, prop)
    if meaning and meaning.value:
        _require_no_rename(restoration, arrival, any_type=False)
        return declare_old_value(restoration, shape, prop, meaning.value, meaning.expression)
    is_argument = state.parameter is not None or not state.always or prop.default is not None
    if meaning and (is_argument or state.usual):
        raise LeftAlone(_computed(meaning, prop.name))
    if state.usual:
        _require_no_rename(restoration, arrival, any_type=True)
        default = state.parameter and state.parameter.default
        if not (default and default.type == "object_creation_expression"):
            return declare_constructors_default(restoration, shape, arrival)
    elif is_argument:
        raise LeftAlone(f"nothing in an old payload says what ${prop.name} should be")
    from queuesafe.fix.derived import derive

    return derive(restoration, shape, arrival)


def _computed(meaning: OldMeaning, name: str) -> str:
    if meaning.computation is None:
        return f"no one value of ${name} does what the old code did in each place where it is now read"
    method, node = meaning.computation
    shown = " ".join(method.source.text(node).split())[:80]
    return f"the old code computed `{shown}` where ${name} is now read, so no default is right"


def _require_no_rename(restoration: Restoration, arrival: Arrival, any_type: bool) -> None:
    """A default would turn a lost value from a loud failure into a silent one."""
    prop, claimed = arrival.prop, [other.earlier for other in restoration.arrivals]
    if found := predecessor(restoration, arrival):
        raise LeftAlone(f"${found.slot.name} is gone, and ${prop.name} may be its new name")
    for slot in (slot for slot in restoration.dropped if slot.prop and slot not in claimed):
        assert slot.prop
        is_alike = slot.prop.type == prop.type or (any_type and restoration.earlier_reads(slot.prop))
        if is_alike and restoration.assigned(slot).parameter:
            raise LeftAlone(f"${slot.name} is gone, and ${prop.name} may be its new name")
