"""The trails on which every holder really stores the property that leads on."""

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import may_hold
from queuesafe.laravel.reachability.queued_classes import Link
from queuesafe.laravel.reachability.trails import Trail, search
from queuesafe.laravel.serialization.stored_state import Slot, stored_state
from queuesafe.php.shape import Shape
from queuesafe.php.values import MIXED, Value


@remembered
def trails(revision: Revision, shape: Shape) -> list[Trail]:
    # Most classes lead to no queue at all, which shows without working out what their holders store.
    possible = search(revision, shape, lambda *_: True)
    if not any(trail.first.prop for trail in possible):
        return possible

    def is_stored(held: Shape, link: Link) -> bool:
        slot = slot_of(revision, link)
        values = slot.values if slot else frozenset()
        # Where the values are all of other classes, the declared type was only wider than need be.
        return may_hold(revision, values, held) or any(_is_open(revision, value) for value in values)

    return search(revision, shape, is_stored)


def _is_open(revision: Revision, value: Value) -> bool:
    """Whether only a call site can tell what is in it."""
    declared = revision.codebase.find(value.class_name) if value.class_name else None
    return not value.exact and not (declared and revision.codebase.owns(declared))


def slot_of(revision: Revision, link: Link) -> Slot | None:
    stored = stored_state(revision, link.holder)
    slot = next((slot for slot in stored.slots if slot.prop == link.prop), None)
    # A property that opaque code may well store.
    return slot._replace(values=frozenset([MIXED])) if slot and stored.opaque and not slot.values else slot
