"""Every way by which a class gets into a queued payload."""

from collections.abc import Callable
from typing import NamedTuple

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.holders import holder_links
from queuesafe.laravel.reachability.middleware_and_context import passenger_links
from queuesafe.laravel.reachability.queued_classes import Link, has_role, own_links
from queuesafe.php.shape import Shape


class Trail(NamedTuple):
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

    def spelt(self, subject: str) -> str:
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


def search(revision: Revision, shape: Shape, is_stored: Callable[[Shape, Link], bool]) -> list[Trail]:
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
                found += [Trail((*so_far, link))] if link.state or not so_far else []
            elif (*so_far[:1], link) not in seen and (link.state or not so_far) and is_stored(current, link):
                seen.add((*so_far[:1], link))
                waiting.append((link.holder, (*so_far, link)))
    return found
