"""The trails on which every holder really stores the property that leads on."""

from functools import partial

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import may_hold
from queuesafe.laravel.reachability.held_objects import is_open
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.trails import Graph
from queuesafe.laravel.serialization.stored_state import Slot, slot_for
from queuesafe.php.model.shape import Shape


@remembered
def graph(revision: Revision) -> Graph:
    return Graph(revision, partial(_is_stored, revision))


@remembered
def trails(revision: Revision, shape: Shape) -> list[Trail]:
    return graph(revision).trails(shape)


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
