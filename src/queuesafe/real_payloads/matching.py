"""A real object's keys, as the slots of a class that may have written them."""

from typing import NamedTuple

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.property_values import assigned, default_of
from queuesafe.laravel.serialization.mechanism import key_name, undecided_by
from queuesafe.laravel.serialization.restored_state import restore
from queuesafe.laravel.serialization.stored_state import Slot, Stored, stored_state
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.values import NULL, type_of
from queuesafe.real_payloads.parts import StoredObject

# Keys that some versions of the framework add, and that its stubs leave out.
_FRAMEWORK = ("debounceOwner", "uniqueLockOwner", "group", "fakeBatch", "assertionableRenderStrings")
_FULL_STUBS = ("Illuminate\\Mail\\", "Illuminate\\Notifications\\", "Illuminate\\Auth\\")


class Match(NamedTuple):
    revision: Revision
    shape: Shape
    uses_models: bool
    stored: Stored
    # The payload's keys that the class writes, those that it only accepts, and the rest.
    own: list[Slot]
    mapped: list[Slot]
    strange: list[Slot]
    # The class's keys that the payload lacks: those that it may leave out, and those that it always writes.
    left_out: list[Slot]
    lacking: list[Slot]
    same_format: bool

    @property
    def exact(self) -> bool:
        """Whether this class can have written the payload."""
        return self.same_format and (self.stored.opaque or not (self.mapped or self.strange or self.lacking))

    @property
    def slots(self) -> list[Slot]:
        return [*self.own, *self.mapped, *self.strange, *self.left_out]

    def as_restored(self) -> "Match":
        """Takes a lacking key to mean whatever this revision's worker makes of it."""
        defaults = [(slot, slot.prop and default_of(self.revision, slot.prop)) for slot in self.lacking]
        meant = [slot._replace(omitted=default, unset=default is None) for slot, default in defaults]
        return self._replace(left_out=self.left_out + meant, lacking=[])

    def without_nulls(self) -> "Match":
        """Takes a property that has no default to be newer than the payload, instead of null in it."""
        kept = [s for s in self.left_out if s.omitted != NULL or not s.prop or s.prop.default is not None]
        return self._replace(left_out=kept)


def key_text(key: bytes | int) -> str:
    return decode(key) if isinstance(key, bytes) else str(key)


def match(revision: Revision, shape: Shape, state: StoredObject, given: list[Slot]) -> Match:
    """Where a class out of sight may bring SerializesModels, the payload often shows whether it does."""
    found = _match(revision, shape, state, given, False)
    if found.exact or not undecided_by(shape):
        return found
    other = _match(revision, shape, state, given, True)
    return other if other.exact or state.identifiers else found


def _match(
    revision: Revision, shape: Shape, state: StoredObject, given: list[Slot], uses_models: bool
) -> Match:
    stored = stored_state(revision, shape, uses_models)
    by_key = {slot.key: slot for slot in stored.slots if slot.key}
    if not by_key.keys() >= {slot.key for slot in given}:
        by_prop = {slot.prop: slot for slot in stored.slots if slot.key}
        arrivals = restore(revision, shape, given, uses_models).arrivals
        taken = {a.slot.key: by_prop[a.prop] for a in arrivals if a.slot and a.prop in by_prop}
        by_key = taken | by_key
    own: list[Slot] = []
    mapped: list[Slot] = []
    strange: list[Slot] = []
    for slot in given:
        declared = by_key.get(slot.key)
        if declared and _admits(revision, declared, slot):
            known = declared._replace(key=slot.key, values=slot.values, omitted=None, unset=False)
            (own if declared.key == slot.key else mapped).append(known)
        else:
            (own if not declared and _is_inherited(shape, slot) else strange).append(slot)
    present = {slot.key for slot in given} | {by_key[s.key].key for s in given if s.key in by_key}
    moved = {key_name(slot.key) for slot in strange if slot.key not in by_key}
    absent = [slot for slot in stored.slots if slot.key not in present and slot.name not in moved]
    optional = [_optional(revision, shape, slot) for slot in absent]
    left_out = [slot._replace(values=frozenset()) for slot in optional if slot]
    lacking = [s._replace(values=frozenset()) for s, kept in zip(absent, optional, strict=True) if not kept]
    same_format = state.custom == (stored.mechanism == "serializable")
    if not same_format:
        stored = stored._replace(mechanism="serializable" if state.custom else "native")
    if state.custom:
        left_out, lacking = [], []
    return Match(revision, shape, uses_models, stored, own, mapped, strange, left_out, lacking, same_format)


def _admits(revision: Revision, declared: Slot, given: Slot) -> bool:
    prop, [value] = declared.prop, given.values
    if given.identifies_models and not declared.identifies_models:
        return False
    if prop is None or prop.source.is_stub or not (prop.type or declared.values):
        return True
    expected = prop.type or type_of([*declared.values, *filter(None, [declared.omitted])])
    return fit(value, expected, revision, coerces=False) != "refused"


def _is_inherited(shape: Shape, slot: Slot) -> bool:
    """Whether a key that the class does not declare may come from code that is out of sight."""
    if key_name(slot.key) in _FRAMEWORK and shape.stubs:
        return True
    is_own = any(prop.name == slot.name for prop in shape.properties)
    return not is_own and bool(shape.unknown or hidden_parents(shape))


def hidden_parents(shape: Shape) -> list[str]:
    """The parents that are out of sight, or whose stubs do not list all their properties."""
    stubbed = {c.name for c in shape.stubs if not c.name.startswith(_FULL_STUBS)}
    return [c.parent for c in shape.lineage if c.parent and c.parent in (*shape.unknown, *stubbed)]


def _optional(revision: Revision, shape: Shape, slot: Slot) -> Slot | None:
    """The slot, if the class can leave it out. A docblock that rules the default out may be wrong."""
    if slot.optional or not slot.key or not slot.values or (slot.prop and slot.prop.source.is_stub):
        return slot
    default = default_of(revision, slot.prop) if slot.prop and slot.identifies_models else None
    if not (slot.prop and default and platform(revision, shape.declared.source.path).may_omit_defaults):
        return None
    possible = assigned(revision, shape, slot.prop, False).values
    return slot._replace(omitted=default) if any(value.covers(default) for value in possible) else None
