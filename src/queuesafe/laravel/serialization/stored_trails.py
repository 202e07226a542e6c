"""The trails on which every holder really stores the property that leads on, and how they hold a model."""

from functools import partial

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import may_hold
from queuesafe.laravel.reachability.held_objects import is_open
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.trails import Graph
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.restored_state import restore, restore_hook
from queuesafe.laravel.serialization.stored_state import Slot, slot_for, stored_state
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import once


@remembered
def graph(revision: Revision) -> Graph:
    return Graph(revision, partial(_is_stored, revision))


def trails(revision: Revision, shape: Shape) -> list[Trail]:
    revision.searches.stored.add(shape)
    return once(revision.remembered, (trails, shape), lambda: graph(revision).trails(shape))


def links_of(revision: Revision, shape: Shape) -> tuple[Link, ...]:
    """The first link of each trail on which a class's properties are stored."""
    return tuple(link for link in graph(revision).first_links(shape) if link.state)


def _is_stored(revision: Revision, shape: Shape, link: Link) -> bool:
    slot = slot_of(revision, link)
    values = slot.values if slot else frozenset()
    # Where the values are all of other classes, the declared type was only wider than need be.
    vague = frozenset(value for value in values if not value.exact)
    return may_hold(revision, values, shape) or is_open(revision, vague) or (bool(vague) and not link.state)


def slot_of(revision: Revision, link: Link) -> Slot | None:
    return slot_for(revision, link.holder, link.prop) if link.prop else None


def holds_identifier(trail: Trail) -> bool:
    """Whether a model is stored as a ModelIdentifier. In an array or a plain object it is stored whole."""
    link = trail.first
    if link.prop is None:
        return link.role in ("name", "notifiable", "argument") or (link.role == "closure" and link.state)
    is_direct = not {"array", names.COLLECTION} & (link.prop.type or set())
    return link.state and is_direct and link.holder.is_a(names.SERIALIZES_MODELS)


def holds_whole(trail: Trail) -> bool:
    return trail.first.state and not holds_identifier(trail)


def is_still_held(writer: Revision, reader: Revision, trail: Trail) -> bool:
    """Not if the job, or a property on the way, is no longer restored."""
    return all(
        is_restored(writer, reader, link) if link.prop else load(reader, link.holder.name)
        for link in trail.links
    )


@remembered
def is_restored(writer: Revision, reader: Revision, link: Link) -> bool:
    holder = load(reader, link.holder.name)
    if holder is None:
        return False
    if holder.lineage == link.holder.lineage and not restore_hook(holder):
        return True
    restored = restore(reader, holder, stored_state(writer, link.holder).slots)
    return restored.opaque or any(a.slot and a.slot.prop == link.prop for a in restored.arrivals)
