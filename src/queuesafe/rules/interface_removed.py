from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.actions import contract, stored_parameters
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.declarations import Parameter, Property
from queuesafe.php.model.source import fold, short
from queuesafe.php.model.types import Type
from queuesafe.php.model.values import Value

# The parents that the framework needs of what is stored in these roles.
_FOR_LARAVEL = {names.MAILABLE: ("mailable",), names.MODEL: ("property", "notifiable")}


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new, reader = restoration.old, restoration.new, restoration.reader
    if not new or old.keys <= new.keys or new.damaged:
        return

    def refuses(type_: Type) -> bool:
        """Not for sure, if the class now has a parent that is out of sight."""
        return fit(Value("instance", new.name), type_, reader, True) == "refused"

    gone = (c for c in old.lineage if c.kind != "trait" and not new.is_a(c.name))
    lost = {c.key for c in gone if refuses(frozenset([c.name]))}
    found: dict[tuple[str, str], list[Trail]] = {}
    for trail in restoration.carrying if lost else ():
        for receiver, taker in _takers(restoration, trail.first):
            wanted = (
                name for each in sorted(taker.type or ()) for name in each.split("&") if fold(name) in lost
            )
            name = next(wanted, None)
            if name and taker.type and refuses(taker.type):
                found.setdefault((name, receiver), []).append(trail)
    for name, roles in _FOR_LARAVEL.items():
        if fold(name) in lost and (trails := [t for t in restoration.trails if t.first.role in roles]):
            found[name, "Laravel's worker"] = trails
    for (name, receiver), trails in found.items():
        own, supertype = old.declared.short, short(name)
        yield Problem(
            old.name,
            None,
            f"Payloads already in the queue hold a {own} for {receiver}, which takes a {supertype}, "
            f"and {own} no longer is one.",
            f"TypeError: {receiver} needs {name}, and gets {new.name}",
            f"let {own} stay a {supertype} until no queued, delayed or failed job holds it",
            f"{own} is now queued for {receiver}, and on an old worker it is no {supertype}.",
            read_at=place_of(new.declared),
            trails=trails,
        )


def _takers(restoration: Restoration, link: Link) -> Iterator[tuple[str, Parameter | Property]]:
    """The reader's parameters or property that get the stored object."""
    holder = load(restoration.reader, link.holder.name)
    if holder and link.prop:
        kept = (prop for prop in holder.properties if prop.name == link.prop.name)
        yield from ((f"{holder.declared.short}::${prop.name}", prop) for prop in kept)
    elif holder and link.role == "event":
        for name, events in handled(restoration.writer, link.holder).items():
            if (method := holder.methods.get(name)) and any(map(restoration.old.is_a, events)):
                yield from ((f"{holder.declared.short}::{method.name}()", p) for p in method.parameters[:1])
    elif holder and link.role == "argument" and (method := contract(holder)):
        yield from ((f"{holder.declared.short}::{method.name}()", p) for p in stored_parameters(method))


RULE = Rule(
    "interface-removed",
    "A stored object lost the interface or parent that its receiver takes",
    """A queued listener is stored with its event, and gets it even if the event no longer implements the
interface that it listens for. PHP then refuses the argument. The same goes for an action's argument, and for
an object in a typed property of a job.

A queued mail must stay a `Mailable`, and a stored model a `Model`.""",
    check,
)
