"""What a payload holds or lacks that today's code still accepts, and no longer writes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.lifecycle import kind, lifecycle
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.laravel.reachability.outside_writes import outside_writes
from queuesafe.laravel.reachability.property_values import assigned, default_of
from queuesafe.laravel.serialization.given_values import given_values
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import Value, Values, type_of, values_of
from queuesafe.real_payloads.matching import Match
from queuesafe.real_payloads.restorations import OfState

# Laravel copies these into the envelope at dispatch, and never looks at the stored ones.
_OPTIONS = ("tries", "timeout", "backoff", "maxExceptions", "failOnTimeout", "retryUntil", "uniqueFor")


class Reliance(NamedTuple):
    """A support for an old format, without which a payload would not be restored."""

    kind: str
    class_name: str
    member: str | None = None


def is_version(slot: Slot) -> bool:
    is_constant = bool(slot.values) and all(value.kind == "int" and value.exact for value in slot.values)
    return is_constant and "version" in slot.name.lower()


@remembered
def written_values(revision: Revision, shape: Shape, prop: Property) -> Values | None:
    """All that a revision can store for a property. None where code elsewhere may have a hand in it."""
    if prop.name in _OPTIONS or any(prop.name in stub.properties for stub in shape.stubs):
        return None
    state, code = assigned(revision, shape, prop, False), behaviour(revision, shape)
    default = default_of(revision, prop)
    idle = frozenset([default] if default and not state.always else ())
    writers = {method for method, _ in code.writes(code.methods, prop)}
    if state.presumed:
        is_unused = not writers and "__construct" in shape.methods and not foreign(shape)
        return idle if is_unused else None
    if not state.values or outside_writes(revision, shape, prop):
        return None
    if writers.issubset(lifecycle(revision, shape).before):
        return ((state.parameter and _given_by_calls(revision, shape, prop)) or state.values) | idle
    # A job that queues a copy of itself stores what the worker counted up.
    return values_of(type_of(state.values | idle))


def _given_by_calls(revision: Revision, shape: Shape, prop: Property) -> Values | None:
    """If all can be seen. An object may be of any declared class, since `Date::use()` changes `now()`."""
    type_ = prop.type or frozenset()
    given = given_values(revision, shape, prop) if type_ else frozenset()
    if any(fit(value, type_, revision, coerces=False) != "fits" for value in given):
        return None
    has_object = any(value.kind in ("instance", "object") for value in given)
    return given | {value for value in values_of(type_) if has_object and value.class_name}


def is_kept_for_old_jobs(revision: Revision, shape: Shape, earlier: Iterable[Revision]) -> bool:
    """Whether nothing builds it, though `earlier` code did or it only keeps its parent's old name alive."""
    from queuesafe.history.builders import Needed, is_built

    declared = shape.declared
    parent = revision.codebase.find(declared.parent) if declared.parent else None
    is_bare = declared.methods.keys() <= {"__unserialize"} and not declared.properties
    is_shim = is_bare and parent and parent.concrete and revision.codebase.owns(parent)
    if not (is_shim or kind(shape) == "job") or is_built(revision, Needed(shape)):
        return False
    versions = ((each, each.codebase.shape(shape.name)) for each in earlier)
    return bool(is_shim) or any(was and is_built(each, Needed(was)) for each, was in versions)


def old_values(now: Match) -> Iterator[tuple[str, Property]]:
    """The properties that hold what the revision does not store there, each with what is old about it."""
    current = {slot.key: slot for slot in now.stored.slots}
    for slot in (*now.own, *now.strange):
        own = current.get(slot.key)
        if own and own.prop and (what := _what_is_old(now, own, *slot.values)):
            yield what, own.prop


def reliances(now: Match, restoration: OfState) -> Iterator[Reliance]:
    current = {slot.key for slot in now.stored.slots}
    lacking = {slot.prop for slot in now.lacking}
    for arrival in restoration.arrivals:
        prop, slot = arrival.prop, arrival.slot
        if slot and slot.values and slot.key not in current and restoration.restored.mechanism == "custom":
            yield Reliance("key mapping", prop.owner.name, prop.name)
        elif not slot and prop in lacking and restoration.reads(arrival):
            yield Reliance("default" if prop.default else "guard", prop.owner.name, prop.name)
    arrivals = {arrival.prop: arrival for arrival in restoration.arrivals}
    for what, prop in old_values(now):
        if what != "value" or (prop in arrivals and restoration.reads(arrivals[prop])):
            yield Reliance(what, prop.owner.name, prop.name)


def _what_is_old(now: Match, current: Slot, held: Value) -> str | None:
    assert current.prop
    written = written_values(now.revision, now.shape, current.prop)
    if is_version(current):
        return None if held in current.values else "version"
    if written is None or any(value.kind in ("mixed", "unknown") for value in written):
        return None
    if fit(held, type_of(written), now.revision, coerces=False) == "refused":
        return "type" if assigned(now.revision, now.shape, current.prop, False).always else "value"
    alike = [value for value in written if value.kind == held.kind or (value.class_name and held.class_name)]
    is_fixed = held.kind != "array" and alike and all(value.exact for value in alike)
    return "value" if is_fixed and held not in alike else None
