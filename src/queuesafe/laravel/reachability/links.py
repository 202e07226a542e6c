"""The steps by which a class gets into a payload, and a whole trail of them."""

from typing import NamedTuple

from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape


class Link(NamedTuple):
    """One step from a class towards the queue. Only a link through a property goes on from its holder."""

    # job, listener, action, mailable, notification, broadcast, event, closure, property, and so on.
    role: str
    holder: Shape
    # Whether the object's properties are stored, or its name alone.
    state: bool = True
    # The methods that the worker calls because the payload says so.
    methods: tuple[str, ...] = ()
    prop: Property | None = None
    # Why the source cannot settle that it is stored, if it cannot.
    doubt: str = ""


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
