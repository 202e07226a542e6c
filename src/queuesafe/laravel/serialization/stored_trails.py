"""The trails on which every holder really stores the property that leads on."""

from functools import partial

from queuesafe.laravel.framework.names import SHOULD_QUEUE
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import may_hold
from queuesafe.laravel.reachability.held_objects import held, is_open
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.queued_classes import own_links
from queuesafe.laravel.reachability.trails import Graph
from queuesafe.laravel.serialization.stored_state import Slot, slot_for
from queuesafe.php.shape import Shape
from queuesafe.php.source import short


@remembered
def graph(revision: Revision) -> Graph:
    return Graph(revision, partial(_is_stored, revision))


@remembered
def trails(revision: Revision, shape: Shape) -> list[Trail]:
    return graph(revision).trails(shape)


def plainest_trails(revision: Revision, shape: Shape) -> list[Trail]:
    """Those through a property of a class that says that it is queued. They need no search for holders."""
    codebase = revision.codebase
    marked = codebase.mentions(shape.name, set(codebase.paths_with(short(SHOULD_QUEUE))))
    classes = (c for mention in marked if (file := codebase.file(mention.path)) for c in file.classes)
    links = (
        Link("property", holder, prop=prop)
        for holder in filter(None, map(codebase.shape_of, classes))
        for prop in holder.properties
        if not prop.source.is_stub and may_hold(revision, held(revision, holder, prop), shape)
    )
    stored = (link for link in links if _is_stored(revision, shape, link))
    return [Trail((link, end)) for link in stored for end in own_links(revision, link.holder) if end.state]


def _is_stored(revision: Revision, shape: Shape, link: Link) -> bool:
    slot = slot_of(revision, link)
    values = slot.values if slot else frozenset()
    # Where the values are all of other classes, the declared type was only wider than need be.
    vague = frozenset(value for value in values if not value.exact)
    return may_hold(revision, values, shape) or is_open(revision, vague) or (bool(vague) and not link.state)


def slot_of(revision: Revision, link: Link) -> Slot | None:
    return slot_for(revision, link.holder, link.prop) if link.prop else None
