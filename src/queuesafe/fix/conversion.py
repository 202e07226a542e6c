"""Turns what an old payload holds into what the property now takes, in `__unserialize`."""

from typing import NamedTuple

from queuesafe.fix.family import family
from queuesafe.fix.keys import Move, key_of, require_free_key
from queuesafe.fix.layout import when
from queuesafe.fix.patch import LeftAlone, Patch, applied
from queuesafe.fix.restoring import before_restoring, home
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.state import null_never_worked, stored_values
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.values import NULL


class Conversion(NamedTuple):
    """In both pieces of PHP, `{}` stands for the stored value."""

    slot: Slot
    # Tells an old value from a new one, and from none.
    is_old: str
    code: str
    summary: str
    # Whether the code relies on SerializesModels.
    needs_models: bool = False


def may_be_null(restoration: Restoration, slot: Slot) -> bool:
    return NULL in stored_values(restoration, slot) and not null_never_worked(restoration, slot)


def converted(restoration: Restoration, shape: Shape, arrival: Arrival, conversion: Conversion) -> Patch:
    prop, slot = arrival.prop, conversion.slot
    assert slot.prop
    key = key_of(restoration, shape, prop)
    if conversion.needs_models and not arrival.by_models:
        raise LeftAlone(f"${prop.name} is no longer restored by SerializesModels")
    if may_be_null(restoration, slot) and prop.type and prop.type.isdisjoint(("null", "mixed")):
        raise LeftAlone(f"old payloads may hold null in ${slot.name}, which ${prop.name} does not take")
    # A key that is mapped already has its new name by the time that this runs.
    is_same_key = slot == arrival.slot
    if not is_same_key:
        require_free_key(restoration, shape, Move(slot.key, key, slot.prop, prop))
    for relative in family(restoration.reader, home(restoration, shape, prop)):
        if any(p.name == prop.name and p.node != prop.node for p in relative.properties):
            raise LeftAlone(f"{relative.declared.short} has a ${prop.name} of its own")

    def statements(array: str) -> list[str]:
        old, new = (spell_string(each) for each in (key if is_same_key else slot.key, key))
        is_old = conversion.is_old.format(f"{array}[{old}] ?? null")
        assignment = f"{array}[{new}] = {conversion.code.format(f'{array}[{old}]')};"
        moves_null = not is_same_key and may_be_null(restoration, slot)
        return when(f"array_key_exists({old}, {array})" if moves_null else is_old, [assignment])

    edits = before_restoring(restoration, shape, prop, statements)
    return Patch(applied(edits), f"turned {conversion.summary} for ${prop.name}, in `__unserialize`")
