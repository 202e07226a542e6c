"""Which classes may keep a class in a property, or receive it as a stored argument."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from queuesafe.laravel.framework.actions import contract
from queuesafe.laravel.framework.names import fired_with
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import built_with, may_hold
from queuesafe.laravel.reachability.held_objects import (
    action_arguments,
    bearing_on,
    handovers,
    has_open_type,
    held,
    keeping,
    own_types,
    spans_of,
)
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.reachability.listeners import handled, may_register, registrations
from queuesafe.laravel.reachability.narrowing import naming_files, stored_heirs
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.laravel.reachability.queued_classes import has_role
from queuesafe.php.body.members import names_class
from queuesafe.php.body.references import Reference, references
from queuesafe.php.model.declarations import Class, Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import field
from queuesafe.php.model.values import values_of


class Candidate(NamedTuple):
    """Most lead to no queue at all, so the links are worked out only for one that does."""

    holder: Shape
    links: Callable[[], Iterable[Link]]


class Holders(NamedTuple):
    # The queued listeners and actions that receive it.
    receivers: list[Link]
    candidates: list[Candidate]


class _User(NamedTuple):
    """A class whose members name a type, with the properties that may hold it."""

    shape: Shape
    near: list[Property]
    # Whether it is a queued listener or an action, which may get the type as an argument.
    receives: bool


def holders(revision: Revision, shape: Shape) -> Holders:
    found = Holders([], [])
    for type_ in own_types(revision, shape):
        for user in _users(revision, type_):
            if user.receives:
                found.receivers.extend(_as_argument(revision, shape, user.shape))
            if user.near:
                found.candidates.append(Candidate(user.shape, partial(_holding, revision, shape, user)))
        # A value of a parent's type may be of this class, but `new Parent` is not.
        named = (r for r in _handed_on(revision, type_) if type_ == shape.declared or r.kind == "type")
        for handover in (h for reference in named for h in handovers(revision, shape, reference)):
            if not contract(handover.holder):
                found.candidates.append(Candidate(handover.holder, partial(keeping, revision, handover)))
            elif has_role(revision, handover.holder, "action"):
                found.receivers.append(Link("argument", handover.holder, handover.state))
    for name, prop in fired_with(shape):
        if event := revision.codebase.shape(name):
            links = [Link("property", event, prop=event.declared.properties[prop])]
            found.candidates.append(Candidate(event, partial(list, links)))
    return found


@remembered
def _handed_on(revision: Revision, type_: Class) -> list[Reference]:
    """The references whose value may get to a constructor, whichever of its heirs it is."""
    sites = naming_files(revision, type_).sites
    found = (reference for file, spans in sites for reference in references(file, type_.name, spans))
    return [reference for reference in found if reference.kind != "type" or any(built_with(reference))]


def _holding(revision: Revision, shape: Shape, user: _User) -> Iterator[Link]:
    for prop in user.near:
        if may_hold(revision, held(revision, user.shape, prop), shape):
            yield Link("property", user.shape, prop=prop)


@remembered
def _users(revision: Revision, type_: Class) -> list[_User]:
    codebase = revision.codebase
    files = codebase.files_naming(type_.name, may_register)
    registered = (r for file in files for r in registrations(revision, file.source.path))
    listeners = (codebase.shape(r.listener) for r in registered if fold(r.event) == type_.key)
    near: dict[Shape, dict[Property, None]] = {listener: {} for listener in listeners if listener}
    for declared in (declared for file in naming_files(revision, type_).classes for declared in file.classes):
        names_it = cache(partial(names_class, declared.source, name=type_.name))
        if names_it(field(declared.node, "body").byte_range):
            for holder in stored_heirs(revision, declared):
                found = near.setdefault(holder, {})
                for member, props in _by_member(revision, holder).get(declared, {}).items():
                    if any(map(names_it, spans_of(revision, member))):
                        found |= dict.fromkeys(prop for prop in props if _admits(revision, prop, type_))
    users = (_User(h, [*props], bool(handled(revision, h) or contract(h))) for h, props in near.items())
    return [user for user in users if user.near or user.receives]


@remembered
def _by_member(revision: Revision, holder: Shape) -> dict[Class, dict[Property | Method, list[Property]]]:
    """For each member of a class and its supertypes, the properties that it bears on."""
    found: dict[Class, dict[Property | Method, list[Property]]] = {}
    for prop in (prop for prop in properties(revision, holder) if not prop.source.is_stub):
        for member in bearing_on(revision, holder, prop):
            found.setdefault(member.owner, {}).setdefault(member, []).append(prop)
    return found


def _admits(revision: Revision, prop: Property, type_: Class) -> bool:
    """A type that is not open has to name the class, or one of its parents or interfaces."""
    shape = revision.codebase.shape_of(type_)
    return has_open_type(revision, prop) or bool(shape and may_hold(revision, values_of(prop.type), shape))


def _as_argument(revision: Revision, shape: Shape, receiver: Shape) -> Iterator[Link]:
    """The class as the event of a queued listener, or as an argument of a queued action."""
    if any(shape.is_a(event) for events in handled(revision, receiver).values() for event in events):
        yield Link("event", receiver)
    if may_hold(revision, action_arguments(revision, receiver), shape) and has_role(
        revision, receiver, "action"
    ):
        yield Link("argument", receiver)
