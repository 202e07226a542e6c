"""Every way by which a class gets into a queued payload."""

from collections.abc import Callable
from typing import NamedTuple

from queuesafe.laravel.holders import holder_links
from queuesafe.laravel.links import Link, has_role, own_links
from queuesafe.laravel.passengers import passenger_links
from queuesafe.laravel.revision import Revision, remembered
from queuesafe.laravel.sites import may_hold
from queuesafe.laravel.store import Slot, store
from queuesafe.php.shape import Shape
from queuesafe.php.values import MIXED, Value


class Route(NamedTuple):
    """From the class outwards to what is queued."""

    links: tuple[Link, ...]

    @property
    def root(self) -> Shape:
        return self.links[-1].holder

    @property
    def first(self) -> Link:
        return self.links[0]

    @property
    def doubt(self) -> str:
        return self.links[-1].doubt

    def trail(self, subject: str) -> str:
        """`SendInvoice -> $invoice -> Money::$currency`; empty for the queued class itself."""
        steps = [f"${link.prop.name}" for link in reversed(self.links) if link.prop]
        last = self.links[-1]
        if last.role in (
            "event",
            "argument",
            "middleware",
            "channel",
            "context",
            "notifiable",
            "closure",
            "callback",
        ):
            steps.insert(0, f"({last.role})")
        is_own = len(self.links) == 1 and subject.partition("::")[0] == self.root.declared.short
        return " -> ".join([self.root.declared.short, *steps, subject]) if steps and not is_own else ""


def direct_links(revision: Revision, shape: Shape) -> list[Link]:
    """Those that can name a method. They are much cheaper to find than a class's holders."""
    return own_links(revision, shape) + passenger_links(revision, shape)


@remembered
def routes(revision: Revision, shape: Shape) -> list[Route]:
    # Most classes lead to no queue at all, which shows without working out what their holders store.
    possible = _search(revision, shape, lambda *_: True)
    if not any(route.first.prop for route in possible):
        return possible

    def is_stored(held: Shape, link: Link) -> bool:
        slot = slot_of(revision, link)
        values = slot.values if slot else frozenset()
        # Where the values are all of other classes, the declared type was only wider than need be.
        return may_hold(revision, values, held) or any(_is_open(revision, value) for value in values)

    return _search(revision, shape, is_stored)


def _is_open(revision: Revision, value: Value) -> bool:
    """Whether only a call site can tell what is in it."""
    declared = revision.codebase.find(value.class_name) if value.class_name else None
    return not value.exact and not (declared and revision.codebase.owns(declared))


def slot_of(revision: Revision, link: Link) -> Slot | None:
    stored = store(revision, link.holder)
    slot = next((slot for slot in stored.slots if slot.prop == link.prop), None)
    # A property that opaque code may well store.
    return slot._replace(values=frozenset([MIXED])) if slot and stored.opaque and not slot.values else slot


def _search(revision: Revision, shape: Shape, is_stored: Callable[[Shape, Link], bool]) -> list[Route]:
    """Breadth first, so that each holder is reached by a shortest way."""
    found = []
    waiting: list[tuple[Shape, tuple[Link, ...]]] = [(shape, ())]
    # A holder is visited once for each first link, since those differ in the values that they store.
    seen: set[tuple[Link, ...]] = set()
    for current, so_far in waiting:
        # That a closure also refers to a job adds nothing to its being queued.
        direct = own_links if has_role(revision, current, "job") else direct_links
        for link in (*direct(revision, current), *holder_links(revision, current)):
            if link.prop is None:
                found += [Route((*so_far, link))] if link.state or not so_far else []
            elif (*so_far[:1], link) not in seen and (link.state or not so_far) and is_stored(current, link):
                seen.add((*so_far[:1], link))
                waiting.append((link.holder, (*so_far, link)))
    return found
