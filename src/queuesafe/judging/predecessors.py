"""The stored value that a new property takes the place of, as `$userId` does that of `$user`."""

from typing import NamedTuple

from queuesafe.judging.old_meaning import old_meaning
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import in_constructor
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.reachability.property_values import Assigned, assigned
from queuesafe.laravel.serialization.mechanism import key_name
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.worker.reads import OPTIONS
from queuesafe.php.index.class_names import name_parts
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import PROPERTY_FETCHES, descendants, field


class Predecessor(NamedTuple):
    slot: Slot
    # Whether only their place among the constructor's parameters links the two.
    by_position: bool

    @property
    def name(self) -> str:
        """A real payload's key has a name only if the source has it too."""
        return f"${self.slot.name}" if self.slot.name.isidentifier() else "an older property"


def predecessor(restoration: Restoration, arrival: Arrival) -> Predecessor | None:
    new = restoration.restorable
    if not new or arrival.earlier or (arrival.slot and arrival.slot.values):
        return None
    # A real payload that has a key which the class does not know is older, and so lacks what it leaves out.
    slots = [slot for slot in _abandoned(restoration, new) if not (arrival.slot and slot.prop)]
    if not slots:
        return None
    state = assigned(restoration.reader, new, arrival.prop)
    found = [Predecessor(slot, False) for slot in slots if _is_derived(restoration, new, slot, arrival)]
    found += [
        Predecessor(slot, False) for slot in slots if not found and _stood_there(restoration, slot, arrival)
    ]
    # A flag, or a property with a default of its own, is more often something new.
    is_placeholder = not (arrival.fallback and arrival.fallback.truth) and "bool" not in (
        arrival.prop.type or ()
    )
    if is_placeholder and not arrival.slot and state.parameter and state.parameter.required:
        position = _position(new, state)
        same = (slot for slot in slots if _position(restoration.old, restoration.assigned(slot)) == position)
        found += [Predecessor(slot, True) for slot in same if all(v.kind != "bool" for v in slot.values)]
    return next((each for each in found if _is_lost(restoration, each.slot)), None)


def _abandoned(restoration: Restoration, new: Shape) -> list[Slot]:
    """The stored values that the worker drops, or restores and neither fills nor looks at."""
    claimed = [arrival.earlier for arrival in restoration.arrivals]
    named = behaviour(restoration.reader, new).member_names
    unnamed = (a for a in restoration.arrivals if a.slot and a.prop.name not in named)
    idle = [a.slot for a in unnamed if a.slot and "promoted" not in a.prop.flags]
    slots = (slot for slot in (*restoration.dropped, *idle) if slot.values and slot not in claimed)
    return [s for s in slots if s.name not in OPTIONS and not (s.prop and s.prop.source.is_stub)]


def _stood_there(restoration: Restoration, slot: Slot, arrival: Arrival) -> bool:
    """Whether the old worker used the slot where it now reads the property."""
    if slot not in restoration.dropped:
        return False
    meaning = old_meaning(restoration, arrival)
    if not (meaning and meaning.computation):
        return False
    method, node = meaning.computation
    return any(
        method.source.text(field(f, "name")) == slot.name for f in descendants(node, *PROPERTY_FETCHES)
    )


def _is_derived(restoration: Restoration, new: Shape, slot: Slot, arrival: Arrival) -> bool:
    """By its name, as `$userIds` from `$users`, or by the constructor, as in `$this->id = $user->id`."""
    was, now = _words(key_name(slot.key)), _words(arrival.prop.name)
    if was and now and (was[: len(now)] == now or now[: len(was)] == was):
        return True
    parameter, code = restoration.assigned(slot).parameter, behaviour(restoration.reader, new)
    writes = code.writes(in_constructor(restoration.reader, new), arrival.prop) if parameter else []
    return any(
        parameter and method.source.text(variable) == f"${parameter.name}"
        for method, write in writes
        if write.other and write.other.type != "variable_name"
        for variable in descendants(write.other, "variable_name")
    )


def _words(name: str) -> list[str]:
    return [word.removesuffix("s") for word in name_parts(name)]


def _position(shape: Shape, state: Assigned) -> int | None:
    return shape.methods["__construct"].parameters.index(state.parameter) if state.parameter else None


def _is_lost(restoration: Restoration, slot: Slot) -> bool:
    """Read before, and no longer. A real payload may hold a key that no revision at hand declares."""
    now = (read for a in restoration.arrivals if a.slot == slot for read in restoration.reads(a))
    was_read = slot.prop is None or any(read.where for read in restoration.earlier_reads(slot.prop))
    return was_read and not any(read.where for read in now)
