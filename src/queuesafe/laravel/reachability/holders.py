"""Which classes may keep a class in a property, or receive it as a stored argument."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from queuesafe.laravel.framework.actions import contract
from queuesafe.laravel.framework.events import fired_with
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import may_hold
from queuesafe.laravel.reachability.held_objects import (
    action_arguments,
    handovers,
    held,
    is_open,
    keeping,
    own_types,
)
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.reachability.listeners import handled, may_register, registrations
from queuesafe.laravel.reachability.narrowing import naming_files, stored_heirs
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.laravel.reachability.queued_classes import has_role
from queuesafe.php.access import written_names
from queuesafe.php.declarations import Class, Property
from queuesafe.php.references import references
from queuesafe.php.shape import Shape
from queuesafe.php.source import fold
from queuesafe.php.syntax import field
from queuesafe.php.values import values_of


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


def holders(revision: Revision, shape: Shape) -> Holders:
    found = Holders([], [])
    for type_ in own_types(revision, shape):
        for user in _users(revision, type_):
            found.receivers.extend(_as_argument(revision, shape, user.shape))
            if user.near:
                found.candidates.append(Candidate(user.shape, partial(_holding, revision, shape, user)))
        for file, spans in naming_files(revision, type_).sites:
            # A value of a parent's type may be of this class, but `new Parent` is not.
            named = (
                r for r in references(file, type_.name, spans) if type_ == shape.declared or r.kind == "type"
            )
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
    users = [_User(listener, []) for listener in listeners if listener]
    for declared in (declared for file in naming_files(revision, type_).classes for declared in file.classes):
        if members := _members_naming(type_, declared):
            names = _properties_near(declared, members)
            for holder in stored_heirs(revision, declared):
                near = (
                    p
                    for p in properties(revision, holder)
                    if p.name in names or _is_handed_on(p, declared, names)
                )
                users.append(_User(holder, [prop for prop in near if _admits(revision, prop, type_)]))
    return users


def _admits(revision: Revision, prop: Property, type_: Class) -> bool:
    """A type that is not open has to name the class, or one of its parents or interfaces."""
    values, shape = values_of(prop.type), revision.codebase.shape_of(type_)
    return is_open(revision, values) or (shape is not None and may_hold(revision, values, shape))


def _properties_near(declared: Class, members: set[int]) -> set[str]:
    """Those that the members declare or write. The constructor may keep what one of them returns."""
    names = {name for name, prop in declared.properties.items() if prop.declaration.start_byte in members}
    methods = [method for method in declared.methods.values() if method.declaration.start_byte in members]
    if methods and (constructor := declared.methods.get("__construct")):
        methods.append(constructor)
        names |= {parameter.name for parameter in constructor.parameters}
    return names | {
        name for method in methods for name, _ in written_names(method.source.raw(method.declaration))
    }


def _is_handed_on(prop: Property, declared: Class, near: set[str]) -> bool:
    """A parent or a trait may keep what the class passes it, without saying what that is."""
    return bool(near) and prop.type is None and prop.owner != declared and not prop.source.is_stub


def _members_naming(type_: Class, declared: Class) -> set[int]:
    """The starts of the members that name a class. A docblock's tag speaks of the member after it."""
    source, body = declared.source, field(declared.node, "body")
    starts = set()
    for at in (at for word in source.spellings(type_.name) for at in source.offsets(word, body)):
        member = body.first_named_child_for_byte(at)
        if member and member.type != "comment":
            starts.add(member.start_byte)
        elif member and re.search(rb"(?:var|param)\b", source.raw(member)):
            starts.add((member.next_named_sibling or member).start_byte)
    return starts


def _as_argument(revision: Revision, shape: Shape, receiver: Shape) -> Iterator[Link]:
    """The class as the event of a queued listener, or as an argument of a queued action."""
    if any(shape.is_a(event) for events in handled(revision, receiver).values() for event in events):
        yield Link("event", receiver)
    if may_hold(revision, action_arguments(revision, receiver), shape) and has_role(
        revision, receiver, "action"
    ):
        yield Link("argument", receiver)
